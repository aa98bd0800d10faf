//! LLVM's textual IR as typed values: parse it, edit it, and print it again.
//!
//! What LLVM has printed is printed back the same, but for its comments. The types follow LLVM's
//! Language Reference, which says what each part means.
//!
//! ```
//! use zigkernel_llvm_ir::{Module, Symbol};
//!
//! let mut module = Module::parse(
//!     "define void @k() {
//!        call void @sum_keys(ptr @keys)
//!        ret void
//!      }",
//! )?;
//! module.replace_symbol(&Symbol::new("keys"), &Symbol::new("values"));
//! assert!(module.to_string().contains("call void @sum_keys(ptr @values)"));
//! # Ok::<(), zigkernel_llvm_ir::ParseError>(())
//! ```

mod attribute;
mod builder;
mod code;
mod edit;
mod error;
mod intrinsic;
mod keyword;
mod layout;
mod lex;
mod literal;
mod metadata;
mod module;
mod name;
mod operands;
mod parse;
mod print;
mod tokens;
mod types;
mod walk;

pub use attribute::{Attribute, Attributes};
pub use builder::Builder;
pub use code::*;
pub use error::ParseError;
pub use intrinsic::Intrinsic;
pub use keyword::{BinaryOp, CastOp, Flag, Flags, FloatType, Linkage, Ordering, UpdateOp};
pub use layout::Layout;
pub use metadata::{Node, Nodes};
pub use module::{Alias, Block, Definitions, Function, Global, Module, Parameter};
pub use name::{Local, Name, NodeId, Symbol, TypeName};
pub use tokens::{Piece, Tokens};
pub use types::{AddressSpace, Type};
pub use walk::{Part, Walk};

/// A hash of this crate's sources, for the keys of caches.
pub const FINGERPRINT: &str = env!("ZIGKERNEL_FINGERPRINT");
