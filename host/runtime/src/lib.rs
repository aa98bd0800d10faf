//! Write GPU kernels in Zig, call them from Rust like functions.
//!
//! `zigkernel-build` compiles a package's kernels from its build script, and [`include_kernels!`]
//! brings in a launcher for each. This crate is what they run on. Contexts, streams and buffers are
//! [`cudarc`]'s own, so the launchers fit into any program that uses it.

mod argument;
mod boolean;
mod buffer;
mod context;
mod driver;
mod error;
mod launch;
mod limits;
mod module;

pub use boolean::Bool;
pub use buffer::{Buffer, BufferMut};
pub use context::{context, is_emulated};
pub use error::Error;
pub use launch::{Dim3, Launch};
pub use {cudarc, half};

/// Declares a module of launchers for each of the package's kernel files.
///
/// Write `mod kernels { zigkernel::include_kernels!(); }`, and `kernels/blas.zig` becomes
/// `kernels::blas`. The package's build script must call `zigkernel_build::build()`.
#[macro_export]
macro_rules! include_kernels {
    () => {
        include!(env!(
            "ZIGKERNEL_BINDINGS",
            "this package's kernels have not been built; call `zigkernel_build::build()` in its build.rs"
        ));
    };
}

/// What generated code calls. It changes with the generator, and is not for programs.
#[doc(hidden)]
pub mod __private {
    pub use crate::argument::Argument;
    pub use crate::module::{Code, Image, Loaded};
}
