//! Why a text could not be read.

/// Text that is not IR, or not of a form that this crate knows.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}, in `{excerpt}`")]
pub struct ParseError {
    /// The line, from 1.
    pub line: usize,
    /// What is wrong there.
    pub message: String,
    /// The start of that line.
    pub excerpt: String,
}

impl ParseError {
    /// `offset` is a position in `text`, in bytes.
    pub(crate) fn new(text: &str, offset: usize, message: String) -> Self {
        let before = &text[..offset];
        let start = before.rfind('\n').map_or(0, |end| end + 1);
        let line = text[start..].lines().next().unwrap_or_default();
        let excerpt = line.trim().chars().take(200).collect();
        Self { line: before.matches('\n').count() + 1, message, excerpt }
    }
}
