//! Taint tracking: follows undefined values to where they matter.
//!
//! Compilers compute values that they then discard, and correct kernels copy padding, so merely
//! getting an undefined value is no fault. It is a fault to branch on the value, use it as an
//! address or store it in global memory. The report points to where the value came from. Under the
//! `nan` check, NaNs and infinities are followed in the same way.

mod accumulators;
mod engines;
mod floats;
mod matrix;
mod memory;
mod stack;
mod state;
mod steps;
mod taint;

pub(super) use state::Values;
