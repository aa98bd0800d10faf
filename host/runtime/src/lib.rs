//! Write GPU kernels in Zig, call them from Rust like functions.
//!
//! `zigkernel-build` compiles a package's kernels from its build script, and [`include_kernels!`]
//! brings in a launcher for each. This crate is what they run on. Contexts, streams and buffers are
//! [`cudarc`]'s own, so the launchers fit into any program that uses it.

mod bit_field;
mod boolean;
mod buffer;
mod call;
mod context;
mod contract;
mod driver;
mod error;
mod global;
mod image;
mod kernel;
mod launch;
mod module;
mod padding;
mod raw;
#[cfg_attr(not(any(debug_assertions, feature = "reload")), path = "reload/absent.rs")]
mod reload;

pub use boolean::Bool;
pub use buffer::{Buffer, BufferMut};
pub use context::{context, is_emulated};
pub use error::Error;
pub use global::Global;
pub use launch::{Dim3, Launch};
pub use padding::Padding;
pub use raw::{RawBuffer, RawPointer, RawSlice};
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

/// `unsafe` for generated code, whose reasons are the generator's. Written here, it does not count
/// against a program's `#![forbid(unsafe_code)]`.
#[doc(hidden)]
#[macro_export]
macro_rules! __trusted {
    ($Marker:ident for $Type:ident) => {
        unsafe impl $crate::cudarc::driver::$Marker for $Type {}
    };
    ($call:expr) => {
        unsafe { $call }
    };
}

/// What generated code calls, and programs should not. Vendored launchers call it too, so it may only grow.
#[doc(hidden)]
pub mod __private {
    pub use crate::bit_field::{BitField, extract, fits, insert, require_fit};
    pub use crate::call::{Call, Lease, by_value};
    pub use crate::contract::{Int, int};
    pub use crate::image::{Image, jit_log};
    pub use crate::module::{Code, Loaded};
}
