//! Write GPU kernels in Zig, call them from Rust like functions.
//!
//! `zigkernel-build` compiles a package's kernels from its build script, and [`include_kernels!`]
//! brings in a launcher for each. This crate is what they run on. Contexts, streams and buffers are
//! [`cudarc`]'s own, so the launchers fit into any program that uses it.

mod bf16;
mod bit_field;
mod boolean;
mod buffer;
mod call;
mod capture;
mod context;
mod contract;
mod cubin;
mod driver;
mod element;
mod error;
mod global;
mod guard;
mod image;
mod kernel;
mod launch;
mod module;
mod padding;
mod profile;
mod raw;
mod reinterpreted;
#[cfg_attr(not(any(debug_assertions, feature = "reload")), path = "reload/absent.rs")]
mod reload;
mod residency;
mod shape;
mod tuner;
mod turns;
mod view;

pub use bf16::StandsFor;
pub use boolean::Bool;
pub use buffer::{Buffer, BufferFor, BufferMut, BufferMutFor};
pub use context::{context, is_emulated};
pub use element::Element;
pub use error::Error;
pub use global::Global;
pub use launch::{Dim3, Launch};
pub use padding::Padding;
pub use profile::profile;
pub use raw::{RawBuffer, RawPointer, RawSlice};
pub use reinterpreted::Reinterpreted;
pub use tuner::Tuner;
pub use view::{Tensor, TensorMap, TensorMapMut, View, ViewMut};
pub use zigkernel_profile::{Counts, KernelProfile, Profile};
pub use {cudarc, float8, half};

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

/// Wraps `unsafe` for generated code, whose soundness the generator ensures. Written here, it does not count
/// against a program's `#![forbid(unsafe_code)]`, so the macro accepts only the forms that the generator
/// writes.
#[doc(hidden)]
#[macro_export]
macro_rules! __trusted {
    (DeviceRepr for $Type:ident) => {
        unsafe impl $crate::cudarc::driver::DeviceRepr for $Type {}
    };
    (ValidAsZeroBits for $Type:ident) => {
        unsafe impl $crate::cudarc::driver::ValidAsZeroBits for $Type {}
    };
    ($call:ident.launch($arguments:ident)) => {{
        let (call, arguments): (&$crate::__private::Call<'_>, &mut [*mut ::core::ffi::c_void]) =
            (&$call, $arguments);
        unsafe { call.launch(arguments) }
    }};
    ($globals:ident.0.global($index:literal)) => {{
        let module: &$crate::__private::Loaded = $globals.0;
        unsafe { module.global($index) }
    }};
}

/// Internals for generated code; programs should not use them. Vendored launchers call them too, so items
/// may only be added.
#[doc(hidden)]
pub mod __private {
    pub use crate::bf16::GeneratedBf16;
    pub use crate::bit_field::{BitField, extract, fits, insert, require_fit};
    pub use crate::call::{Call, Lease, by_value};
    pub use crate::contract::{Int, int};
    pub use crate::cubin::Cubin;
    pub use crate::driver::installed::{
        Installed as InstalledDriver, installed as installed_driver,
    };
    pub use crate::error::no_instance;
    pub use crate::image::{Image, best as best_image, jit_log};
    pub use crate::module::{Code, Loaded};
    pub use crate::view::{ElementKind, Tile, TileLease, ViewLease};
}
