//! The parser and the printer against forms from LLVM's Language Reference.

mod edits;
mod forms;
mod generated;

/// LLVM prints this file back the same, which `tests/it/passes.rs` of the repository checks.
const SAMPLE: &str = include_str!("sample.ll");
