//! The named things in a file and how they nest, for finding the doc comment of a type or a field.

use std::ops::Range;

use super::token::Kind;
use super::tokens::{Doc, Tokens, unquote};

#[derive(Debug, Default)]
pub(crate) struct Outline(Vec<Entry>);

/// A `const`, a `var`, a function, a field or an enum's tag.
#[derive(Debug)]
struct Entry {
    name: String,
    name_span: Range<usize>,
    doc: String,
    /// Where that is written, unless this is a function.
    comment: Doc,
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

    /// The doc comments of all but the functions.
    pub(crate) fn other_docs(&self) -> impl Iterator<Item = &Doc> {
        self.0.iter().map(|entry| &entry.comment)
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
    let comment = tokens.doc_before(first);
    Some(Entry {
        name: unquote(&tokens.text(index)),
        name_span: tokens.list[index].span.clone(),
        doc: comment.text(),
        comment: if previous == b"fn" { Doc::default() } else { comment },
        depth,
        end: tokens.list[tokens.partner(last).unwrap_or(last)].span.end,
    })
}

impl<'a> Scope<'a> {
    /// The outermost declaration of `name` in this one.
    pub(crate) fn find(self, name: &str) -> Option<Self> {
        let named = self.entries.iter().enumerate().filter(|(_, entry)| entry.name == name);
        Some(self.enter(named.min_by_key(|(_, entry)| entry.depth)?.0))
    }

    /// The names of the outermost declarations in this one that declare all of `members`.
    pub(crate) fn holders_of(self, members: &[&str]) -> Vec<&'a str> {
        let depth = self.entries.iter().map(|entry| entry.depth).min();
        let holds = |&(index, entry): &(usize, &Entry)| {
            Some(entry.depth) == depth
                && members.iter().all(|member| self.enter(index).find(member).is_some())
        };
        self.entries.iter().enumerate().filter(holds).map(|(_, entry)| &*entry.name).collect()
    }

    fn enter(self, index: usize) -> Self {
        let (entry, after) = (&self.entries[index], &self.entries[index + 1..]);
        let inside = after.partition_point(|inner| inner.name_span.start < entry.end);
        Self { entries: &after[..inside], doc: &entry.doc, name_span: &entry.name_span }
    }
}
