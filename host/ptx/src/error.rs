//! Parse errors, and the parser's limits.

/// How long a module's text may be.
pub const MAX_BYTES: usize = 64 << 20;

/// How deep scopes, vectors and initial values may nest.
pub const MAX_NESTING: u32 = 64;

/// Text that is not PTX.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ParseError {
    /// The line, from 1.
    pub line: u32,
    /// What is wrong there.
    pub message: String,
}
