//! The LLVM inside Zig, reached through `zig clang`.

mod clang;
mod explain;
mod target;

pub(crate) use clang::{Disassembler, LlvmError, parse};
pub(crate) use explain::explain;
pub(crate) use target::{Backend, Target};
