//! Changes to a text that leave the rest of it as it was.

use std::ops::Range;

/// A byte range in a text.
pub type Span = Range<usize>;

/// Replacements, each given by its place in the original text.
#[derive(Clone, Debug, Default)]
pub struct Edits(Vec<(Span, String)>);

impl Edits {
    /// Puts `text` in the place of `span`.
    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.0.push((span, text.into()));
    }

    /// Puts `text` before the byte at `offset`, and after what has been inserted there already.
    pub fn insert(&mut self, offset: usize, text: impl Into<String>) {
        self.replace(offset..offset, text);
    }

    /// Whether it changes nothing.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns `text` with the edits applied, or `None` if two edits overlap or one lies outside `text`.
    pub fn apply(mut self, text: &str) -> Option<String> {
        self.0.sort_by_key(|(span, _)| (span.start, span.end));
        let (mut edited, mut done) = (String::with_capacity(text.len()), 0);
        for (span, replacement) in self.0 {
            edited += text.get(done..span.start)?;
            edited += &replacement;
            done = span.start + text.get(span)?.len();
        }
        Some(edited + &text[done..])
    }
}
