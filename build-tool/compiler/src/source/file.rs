//! One file's bytes, and what a scan finds in them.

use std::ops::Range;

use camino::Utf8PathBuf;

use super::scan::Scan;
use super::token;
use crate::diagnostic::Location;
use crate::key::Key;

pub struct SourceFile {
    pub path: Utf8PathBuf,
    pub bytes: Vec<u8>,
    pub key: Key,
    /// Empty unless it is a Zig file.
    pub scan: Scan,
}

impl SourceFile {
    pub fn location(&self, span: Range<usize>) -> Location {
        Location::new(&self.path, &self.bytes, span)
    }

    /// Its names, keywords and numbers.
    pub(super) fn words(&self) -> impl Iterator<Item = &[u8]> {
        let tokens = if self.path.extension() == Some("zig") {
            token::tokenize(&self.bytes)
        } else {
            Vec::new()
        };
        tokens
            .into_iter()
            .filter(|token| token.kind == token::Kind::Word)
            .map(|token| &self.bytes[token.span])
    }
}
