//! The named things in a file and how they nest, for finding the doc comment of a type or a field.

use std::ops::Range;

use super::token::Kind;
use super::tokens::{Tokens, unquote};

#[derive(Debug, Default)]
pub(crate) struct Outline(Vec<Entry>);

/// A `const`, a `var`, a function, a field or an enum's tag.
#[derive(Debug)]
struct Entry {
    name: String,
    name_span: Range<usize>,
    doc: String,
    /// The number of brackets around it.
    depth: usize,
    /// Where its declaration ends.
    end: usize,
}

/// A file, or one declaration in it.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    /// What is declared inside it.
    entries: &'a [Entry],
    pub(crate) doc: &'a str,
    pub(crate) name_span: &'a Range<usize>,
}

impl Outline {
    pub(super) fn of(tokens: &Tokens<'_>) -> Self {
        let (mut entries, mut brackets) = (Vec::new(), Vec::new());
        for index in 0..tokens.list.len() {
            match tokens.bytes(index) {
                bracket @ (b"(" | b"[" | b"{") => brackets.push(bracket),
                b")" | b"]" | b"}" => _ = brackets.pop(),
                _ if brackets.last().is_none_or(|bracket| bracket == b"{") => {
                    entries.extend(entry(tokens, index, brackets.len()));
                }
                _ => {}
            }
        }
        Self(entries)
    }

    pub(crate) fn file<'a>(&'a self, doc: &'a str) -> Scope<'a> {
        Scope { entries: &self.0, doc, name_span: &(0..0) }
    }
}

/// The declaration of which the token at `index` is the name.
fn entry(tokens: &Tokens<'_>, index: usize, depth: usize) -> Option<Entry> {
    tokens.kind(index).filter(|&kind| kind == Kind::Word)?;
    let before = index.checked_sub(1);
    let follows_doc =
        before.is_some_and(|before| matches!(tokens.kind(before), Some(Kind::Doc | Kind::FileDoc)));
    let previous = before.filter(|_| !follows_doc).map_or(&b";"[..], |before| tokens.bytes(before));
    let (first, closers): (_, &[&[u8]]) = match (previous, tokens.bytes(index + 1)) {
        (b"const" | b"var", b":" | b"=") => (tokens.first_modifier(index - 1), &[b";"]),
        (b"fn", b"(") => (tokens.first_modifier(index - 1), &[b";", b"{"]),
        (b"{" | b"," | b";" | b"}", b":" | b"," | b"=" | b"}") => (index, &[b",", b";"]),
        _ => return None,
    };
    let is_last =
        |&next: &usize| tokens.bytes(next) == b"}" || closers.contains(&tokens.bytes(next));
    let last = tokens.siblings(index).find(is_last).unwrap_or(tokens.list.len() - 1);
    Some(Entry {
        name: unquote(&tokens.text(index)),
        name_span: tokens.list[index].span.clone(),
        doc: tokens.doc_before(first).text(),
        depth,
        end: tokens.list[tokens.partner(last).unwrap_or(last)].span.end,
    })
}

impl<'a> Scope<'a> {
    /// The outermost declaration of `name` in this one.
    pub(crate) fn find(self, name: &str) -> Option<Self> {
        let named = self.entries.iter().enumerate().filter(|(_, entry)| entry.name == name);
        let (index, entry) = named.min_by_key(|(_, entry)| entry.depth)?;
        let after = &self.entries[index + 1..];
        let inside = after.partition_point(|inner| inner.name_span.start < entry.end);
        Some(Self { entries: &after[..inside], doc: &entry.doc, name_span: &entry.name_span })
    }
}
