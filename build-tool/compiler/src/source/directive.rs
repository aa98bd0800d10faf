//! The lines of a doc comment that are directives, such as `@requires`, and their words.

use std::ops::Range;

use super::tokens::Doc;

/// A misspelling of one of these directives is an error.
const DISTINCT: [&str; 5] = ["requires", "safe", "launch_bounds", "shared_bytes", "cooperative"];

/// These directives are too close to ordinary words for a misspelling to be an error.
const SHORT: [&str; 4] = ["grid", "block", "cluster", "host"];

/// A line that is a directive, or nearly one.
pub(crate) struct Directive<'a> {
    pub(crate) name: &'static str,
    /// As it was written, without the `@`.
    pub(crate) word: &'a str,
    pub(crate) word_span: Range<usize>,
    pub(crate) rest: &'a str,
    pub(crate) rest_start: usize,
}

impl Doc {
    pub(crate) fn directives(&self) -> impl Iterator<Item = Directive<'_>> {
        self.0.iter().filter_map(Directive::of)
    }

    /// The doc comment without its directives.
    pub(crate) fn prose(&self) -> String {
        Self(self.0.iter().filter(|line| Directive::of(line).is_none()).cloned().collect()).text()
    }
}

impl<'a> Directive<'a> {
    pub(crate) fn of((line, start): &'a (String, usize)) -> Option<Self> {
        let after = line.trim_start().strip_prefix('@')?;
        let word = after.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-').next()?;
        let lower = word.to_lowercase();
        let is_near = |name: &&str| {
            strsim::damerau_levenshtein(&lower, name) <= if name.len() > 4 { 2 } else { 1 }
        };
        // `@launch bounds` has only its first half in the word.
        let halved = (word == "launch").then_some("launch_bounds");
        let name = DISTINCT
            .into_iter()
            .find(is_near)
            .or(SHORT.into_iter().find(|name| *name == lower))
            .or(halved)?;
        let (word_start, rest) =
            (start + line.len() - after.len(), after[word.len()..].trim_start());
        let word_span = word_start - 1..word_start + word.len();
        let rest_start = start + line.len() - rest.len();
        let rest = rest.split("//").next()?.trim_end();
        Some(Self { name, word, word_span, rest, rest_start })
    }

    /// The spans of the words and operators in `rest`. `a.b[0]` and `@sizeOf(T)` are each one word.
    pub(crate) fn tokens(&self) -> Vec<Range<usize>> {
        let (text, mut tokens, mut start) = (self.rest, Vec::new(), 0);
        while let Some(first) = text[start..].chars().next() {
            let run = |from: usize, class: fn(char) -> bool| {
                text[from..].find(|c| !class(c)).map_or(text.len(), |len| from + len)
            };
            let is_word = |c: char| c.is_alphanumeric() || "_.[]".contains(c);
            let size_of =
                text[start..].starts_with(SIZE_OF).then(|| run(start + SIZE_OF.len(), is_word));
            let size_of =
                size_of.filter(|&end| text[end..].starts_with(')')).map_or(0, |end| end + 1);
            let end = run(start, is_word)
                .max(run(start, |c| "<>=!&|".contains(c)))
                .max(size_of)
                .max(start + first.len_utf8());
            if !first.is_whitespace() {
                tokens.push(start..end);
            }
            start = end;
        }
        tokens
    }
}

const SIZE_OF: &str = "@sizeOf(";

/// The declaration that a word starts with, if the word is Zig for a name, its fields or its size.
pub(crate) fn first_name(word: &str) -> Option<&str> {
    let path = word.strip_prefix(SIZE_OF).and_then(|inner| inner.strip_suffix(')')).unwrap_or(word);
    let is_name = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let is_index =
        |index: &str| index.strip_suffix(']').is_some_and(|digits| digits.parse::<u32>().is_ok());
    let is_segment = |segment: &str| {
        let mut pieces = segment.split('[');
        pieces.next().is_some_and(is_name) && pieces.all(is_index)
    };
    path.split('.').all(is_segment).then(|| path.split(['.', '[']).next())?
}
