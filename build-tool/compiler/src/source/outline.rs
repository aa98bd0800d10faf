//! The named things in a file and how they nest, for finding the doc comment of a type or a field.

use std::ops::Range;

use super::token::Kind;
use super::tokens::{Doc, Tokens, unquote};

#[derive(Debug, Default)]
pub(crate) struct Outline(Vec<Entry>);

/// A `const`, a `var`, a function, a field or an enum's tag.
#[derive(Debug)]
pub(crate) struct Entry {
    pub(crate) name: String,
    is_const: bool,
    /// Whether it is a `pub const` with a capital, and no `@compileError`.
    may_be_public_type: bool,
    pub(crate) name_span: Range<usize>,
    doc: String,
    /// Where that is written, unless this is a function.
    pub(crate) comment: Doc,
    /// The number of brackets around it.
    depth: usize,
    /// Where its declaration ends.
    pub(crate) end: usize,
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

    /// The doc comments of all but the functions, each with whether it is on a constant at the top of the file.
    pub(crate) fn other_docs(&self) -> impl Iterator<Item = (&Doc, bool)> {
        self.0.iter().map(|entry| (&entry.comment, entry.is_const && entry.depth == 0))
    }

    /// The constants marked `@host`.
    pub(crate) fn host_constants(&self) -> impl Iterator<Item = &Entry> {
        let says_host =
            |entry: &Entry| entry.comment.directives().any(|directive| directive.word == "host");
        self.0.iter().filter(move |entry| entry.is_const && entry.depth == 0 && says_host(entry))
    }

    pub(crate) fn constant_names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|entry| entry.is_const).map(|entry| &*entry.name)
    }

    /// From the name to the end of each `const` that is called `name`.
    pub(super) fn constants_named(&self, name: &str) -> impl Iterator<Item = Range<usize>> {
        let named = self.0.iter().filter(move |entry| entry.is_const && entry.name == name);
        named.map(|entry| entry.name_span.start..entry.end)
    }

    pub(crate) fn public_types(&self) -> impl Iterator<Item = &Entry> {
        self.0.iter().filter(|entry| entry.may_be_public_type)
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
        is_const: previous == b"const",
        may_be_public_type: previous == b"const"
            && tokens.bytes(first) == b"pub"
            && tokens.bytes(index)[0].is_ascii_uppercase()
            && tokens.bytes(index + 2) != b"@compileError",
        doc: comment.prose(),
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
