//! `Display` for each part of the IR, in LLVM's own layout.

mod instruction;
mod layout;
mod module;
mod name;
mod value;
