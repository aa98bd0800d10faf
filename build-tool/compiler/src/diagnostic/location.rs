//! A place in a source file, and how it is shown.

use std::ops::Range;

use camino::{Utf8Path, Utf8PathBuf};

/// A span within one line of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file, as an absolute path.
    pub path: Utf8PathBuf,
    /// The line number, counting from 1.
    pub line: usize,
    /// The column of the caret, in bytes, counting from 1.
    pub column: usize,
    /// The text of the line.
    pub text: String,
    /// The bytes of `text` to underline.
    pub span: Range<usize>,
    /// Where the line starts in the file.
    pub line_start: usize,
}

impl Location {
    /// The place of `span` in a file that holds `source`, cut at the end of its first line.
    pub fn new(path: &Utf8Path, source: &[u8], span: Range<usize>) -> Self {
        let before = &source[..span.start.min(source.len())];
        let line_start =
            before.iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
        let text = source[line_start..].split(|&byte| byte == b'\n').next().unwrap_or_default();
        Self {
            path: path.to_owned(),
            line: 1 + before.iter().filter(|&&byte| byte == b'\n').count(),
            column: before.len() - line_start + 1,
            text: String::from_utf8_lossy(text).trim_end_matches('\r').to_owned(),
            span: before.len() - line_start..span.end.saturating_sub(line_start),
            line_start,
        }
    }

    /// The place at a line and a column, both from 1.
    pub fn at(path: &Utf8Path, source: &[u8], line: usize, column: usize) -> Self {
        let lines = source.split_inclusive(|&byte| byte == b'\n');
        let offset = lines.take(line.saturating_sub(1)).map(<[u8]>::len).sum::<usize>()
            + column.saturating_sub(1);
        Self::new(path, source, offset..offset + 1)
    }

    pub(super) fn label(&self, base: Option<&Utf8Path>) -> String {
        let path = base.and_then(|base| self.path.strip_prefix(base).ok()).unwrap_or(&self.path);
        format!("{path}:{}:{}", self.line, self.column)
    }

    pub(crate) fn underline(&self) -> String {
        let caret = self.column - 1;
        let before =
            self.text.char_indices().map(|(index, _)| index).take_while(|&index| index < caret);
        let after = self
            .text
            .char_indices()
            .filter(|(index, _)| (caret + 1..self.span.end).contains(index));
        let before = before.map(|index| if index < self.span.start { ' ' } else { '~' });
        before.chain(['^']).chain(after.map(|_| '~')).collect()
    }
}
