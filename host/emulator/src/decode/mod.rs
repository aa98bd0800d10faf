//! Decodes PTX text into a [`Program`](crate::program::Program), refusing what a driver would
//! refuse.

mod allocate;
mod decoder;
mod directives;
mod draft;
mod error;
mod function;
mod fuse;
mod headers;
mod hoist;
mod instruction;
mod isa;
mod lanewise;
mod layout;
mod literal;
mod load;
mod missing;
mod names;
mod operands;
mod order;
mod scope;
mod shortcuts;
mod special;
mod stack;
mod summary;
mod variables;

pub(crate) use error::LoadError;
pub(crate) use load::load;
pub use missing::{MissingInstruction, missing_instructions};
pub(crate) use scope::Request;
