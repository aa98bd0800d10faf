//! Syntax that has no type of its own here, kept so that it can be printed back.

use crate::name::{Local, NodeId, Symbol};
use crate::types::AddressSpace;

/// A run of tokens. The names in it are still typed, so module-wide edits apply to them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tokens(pub Vec<Piece>);

/// One of some [`Tokens`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    /// `@name`
    Symbol(Symbol),
    /// `%name`
    Local(Local),
    /// `!7`
    Node(NodeId),
    /// `addrspace(3)`
    AddressSpace(AddressSpace),
    /// The space between two tokens.
    Space,
    /// Any other token, as it was written.
    Verbatim(String),
}
