//! The passes, which fix and check the code on its way from Zig to PTX.
//!
//! `table.rs` lists them in their order. Each has a file here, and a folder in `fixtures` with a
//! small input, its output, and a kernel that needs the pass.

mod context;
mod error;
#[cfg(test)]
mod fixtures;
mod ir;
mod nondeterminism;
mod parameters;
mod pass;
mod ptx;
mod table;

pub(crate) use context::Context;
pub(crate) use error::PassError;
pub use pass::Step;
pub(crate) use pass::{IrPass, PtxPass};
pub(crate) use table::{
    BETWEEN_OPTIMISATIONS, EMIT, ON_OPTIMISED_IR, ON_PTX, ON_ZIGS_IR, OPTIMISE, OPTIMISE_AGAIN, ZIG,
};
pub use table::{LAST_BEFORE_LLVM, all, check_name};
