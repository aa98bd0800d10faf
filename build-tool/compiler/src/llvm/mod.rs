//! The LLVM inside Zig, reached through `zig clang`.

mod clang;
mod culprit;
mod explain;
mod target;

pub(crate) use clang::{Disassembler, LlvmError, parse};
pub(crate) use explain::{Failure, WAY_ROUND};
pub(crate) use target::{Job, Optimiser, Target};
