//! The compilers: finding them, and installing the pinned ones.

mod environment;
mod install;
mod nvidia;
mod pins;
mod programs;
mod small_std;
mod std_for_tests;
mod zig;

pub use nvidia::Nvidia;
pub(crate) use nvidia::PTXAS_VARIABLE;
pub(crate) use zig::VARIABLE as ZIG_VARIABLE;
