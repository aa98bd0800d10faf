//! A file's tokens, with its brackets paired and its doc comments at hand.

use std::borrow::Cow;
use std::ops::Range;

use super::token::{Kind, Token, tokenize, unescape};

/// A doc comment: the text of each line, and where that text starts in the file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Doc(pub(crate) Vec<(String, usize)>);

impl Doc {
    pub(crate) fn text(&self) -> String {
        self.0.iter().map(|(line, _)| &**line).collect::<Vec<_>>().join("\n")
    }
}

/// The value of `"text"`, `@"name"` or `name`.
pub(super) fn unquote(text: &str) -> String {
    let inside = text.trim_start_matches('@').strip_prefix('"');
    inside.map_or_else(
        || text.to_owned(),
        |inside| unescape(inside.strip_suffix('"').unwrap_or(inside)),
    )
}

pub(super) struct Tokens<'a> {
    source: &'a [u8],
    pub(super) list: Vec<Token>,
    /// For an opening bracket, the one that closes it.
    partners: Vec<Option<usize>>,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(source: &'a [u8]) -> Self {
        let list = tokenize(source);
        let (mut partners, mut open) = (vec![None; list.len()], Vec::new());
        for (index, token) in list.iter().enumerate() {
            match &source[token.span.clone()] {
                b"(" | b"[" | b"{" => open.push(index),
                b")" | b"]" | b"}" => _ = open.pop().map(|opening| partners[opening] = Some(index)),
                _ => {}
            }
        }
        Self { source, list, partners }
    }

    pub(super) fn kind(&self, index: usize) -> Option<Kind> {
        self.list.get(index).map(|token| token.kind)
    }

    pub(super) fn bytes(&self, index: usize) -> &'a [u8] {
        self.list.get(index).map_or(&[], |token| &self.source[token.span.clone()])
    }

    pub(super) fn text(&self, index: usize) -> Cow<'a, str> {
        String::from_utf8_lossy(self.bytes(index))
    }

    pub(super) fn partner(&self, index: usize) -> Option<usize> {
        *self.partners.get(index)?
    }

    /// The tokens from `start` on, stepping over whatever is in brackets.
    pub(super) fn siblings(&self, start: usize) -> impl Iterator<Item = usize> {
        let next = |&index: &usize| Some(self.partner(index).unwrap_or(index) + 1);
        std::iter::successors(Some(start), next).take_while(|&index| index < self.list.len())
    }

    pub(super) fn parameters(&self, open: usize, close: usize) -> Vec<(Doc, Range<usize>)> {
        let commas = self
            .siblings(open + 1)
            .take_while(|&index| index < close)
            .filter(|&index| self.bytes(index) == b",");
        let bounds: Vec<_> = [open].into_iter().chain(commas).chain([close]).collect();
        let parameter = |bounds: &[usize]| {
            let first =
                (bounds[0] + 1..bounds[1]).find(|&index| self.kind(index) != Some(Kind::Doc))?;
            Some((
                self.doc_before(first),
                self.list[first].span.start..self.list[bounds[1] - 1].span.end,
            ))
        };
        bounds.windows(2).filter_map(parameter).collect()
    }

    pub(super) fn doc_before(&self, index: usize) -> Doc {
        let lines =
            (0..index).rev().take_while(|&before| self.kind(before) == Some(Kind::Doc)).count();
        self.doc(index - lines..index)
    }

    pub(super) fn doc(&self, lines: Range<usize>) -> Doc {
        let line = |index: usize| {
            let marker = if self.bytes(index).get(3) == Some(&b' ') { 4 } else { 3 };
            let text = String::from_utf8_lossy(&self.bytes(index)[marker..]);
            (text.trim_end().to_owned(), self.list[index].span.start + marker)
        };
        Doc(lines.map(line).collect())
    }

    /// The first of the modifiers that stand before a declaration's keyword, or else the keyword.
    pub(super) fn first_modifier(&self, keyword: usize) -> usize {
        let is_modifier = |&index: &usize| {
            matches!(
                self.bytes(index),
                b"pub" | b"export" | b"extern" | b"inline" | b"noinline" | b"threadlocal"
            )
        };
        (0..keyword).rev().take_while(is_modifier).last().unwrap_or(keyword)
    }
}
