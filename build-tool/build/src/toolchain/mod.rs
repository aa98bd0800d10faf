//! The compilers: finding them, and installing the pinned ones.

mod environment;
mod install;
mod nvidia;
mod pins;
mod programs;
mod small_std;
mod zig;

pub use nvidia::Nvidia;
pub(crate) use zig::VARIABLE as ZIG_VARIABLE;
