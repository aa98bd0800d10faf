//! Takes `@requires`, `@safe` and `@launch_bounds` out of a kernel's doc comments.

use std::ops::Range;

use super::expression::{self, Mistake};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::interface::Bounds;
use crate::interface::{
    Buffer, Condition, Contract, Data, Extent, Global, Param, Passing, Term, Test, Types,
};
use crate::source::{Doc, SourceFile};

const NAMES: [&str; 3] = ["requires", "safe", "launch_bounds"];

/// A line of a doc comment that is a directive, or nearly one.
struct Directive<'a> {
    name: &'static str,
    /// As it was written, without the `@`.
    word: &'a str,
    word_span: Range<usize>,
    rest: &'a str,
    rest_start: usize,
}

/// What a kernel can reach.
#[derive(Clone, Copy)]
pub(super) struct Reach<'a> {
    pub(super) params: &'a [Param],
    pub(super) globals: &'a [Global],
    pub(super) types: &'a Types,
}

pub(super) fn prose(doc: &Doc) -> String {
    Doc(doc.0.iter().filter(|line| directive(line).is_none()).cloned().collect()).text()
}

/// A directive on an alias of a kernel, say, would otherwise check nothing and look as if it did.
pub(super) fn refuse_strays(file: &SourceFile) -> Result<()> {
    let strays = file.scan.outline.other_docs().flat_map(|doc| &doc.0).filter_map(directive);
    let refuse = |stray: Directive<'_>| {
        let error = Diagnostic::error(format!("this `@{}` is not on a function", stray.name));
        Err(error
            .at(file.location(stray.word_span))
            .help("move it to the kernel's own `fn`")
            .into())
    };
    Error::gather::<()>(strays.filter(|stray| stray.word == stray.name).map(refuse)).map(drop)
}

/// The line after a `@requires`, if it looks like the rest of it.
fn wrapped_line(doc: &Doc) -> Option<Mistake> {
    let goes_on = |line: &str| {
        let first = line.split_whitespace().next().unwrap_or_default();
        matches!(first, "and" | "or")
            || !first.is_empty() && first.chars().all(|c| "+-*/%<>=!&|".contains(c))
    };
    let is_wrapped = |pair: &&[(String, usize)]| {
        directive(&pair[0]).is_some_and(|first| first.name == "requires") && goes_on(&pair[1].0)
    };
    let (line, start) = &doc.0.windows(2).find(is_wrapped)?[1];
    let error = Diagnostic::error("a `@requires` ends with its line, so this would not be checked");
    Some((*start..start + line.len(), error.help("join the lines or start another `@requires`; if it is prose, put an empty line before it")))
}

pub(super) fn contract<'d>(
    docs: impl Iterator<Item = &'d Doc> + Clone,
    file: &SourceFile,
    reach: Reach<'_>,
) -> Result<Contract> {
    let directives: Vec<_> = docs.clone().flat_map(|doc| &doc.0).filter_map(directive).collect();
    let mut contract = Contract::default();
    let located = |(span, error): Mistake| Error::from(error.at(file.location(span)));
    Error::gather(
        directives
            .iter()
            .map(|directive| directive.apply(&mut contract, reach.params).map_err(located)),
    )?;

    Error::gather::<()>(docs.filter_map(wrapped_line).map(|mistake| Err(located(mistake))))?;

    if let Some(safe) = directives.iter().find(|directive| directive.name == "safe") {
        let obstacles = obstacles_to_safety(&contract, reach);
        Error::gather::<()>(
            obstacles.into_iter().map(|error| Err(located((safe.word_span.clone(), error)))),
        )?;
    }
    contract.requires.splice(..0, reach.params.iter().enumerate().flat_map(range_of));
    Ok(contract)
}

fn directive((line, start): &(String, usize)) -> Option<Directive<'_>> {
    let after = line.trim_start().strip_prefix('@')?;
    let word = after.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-').next()?;
    let is_near = |name: &&str| {
        strsim::damerau_levenshtein(&word.to_lowercase(), name)
            <= if name.len() > 4 { 2 } else { 1 }
    };
    // `@launch bounds` has only its first half in the word.
    let name = NAMES.into_iter().find(is_near).or((word == "launch").then_some("launch_bounds"))?;
    let (word_start, rest) = (start + line.len() - after.len(), after[word.len()..].trim_start());
    let word_span = word_start - 1..word_start + word.len();
    let rest_start = start + line.len() - rest.len();
    let rest = rest.split("//").next()?.trim_end();
    Some(Directive { name, word, word_span, rest, rest_start })
}

impl Directive<'_> {
    fn apply(&self, contract: &mut Contract, params: &[Param]) -> std::result::Result<(), Mistake> {
        let in_file = |(span, error): Mistake| {
            (self.rest_start + span.start..self.rest_start + span.end, error)
        };
        let about_word = |cause: String, fix: String| {
            Err((self.word_span.clone(), Diagnostic::error(cause).help(fix)))
        };
        match self.name {
            name if name != self.word => {
                return about_word(
                    format!("`@{}` is not a directive", self.word),
                    format!(
                        "did you mean `@{name}`? If this is prose, start the line with another word"
                    ),
                );
            }
            "requires" => contract.require(expression::parse(self.rest, params).map_err(in_file)?),
            "safe" if !self.rest.is_empty() => {
                return about_word(
                    "`@safe` takes nothing after it".into(),
                    "put the reason on a line of its own".into(),
                );
            }
            "safe" => contract.is_safe = true,
            _ if contract.bounds.is_some() => {
                return about_word(
                    "this kernel has `@launch_bounds` already".into(),
                    "remove one of them".into(),
                );
            }
            _ => {
                let invalid = || {
                    let help = "write `@launch_bounds THREADS` or `@launch_bounds THREADS, BLOCKS`, with 1 to 1024 threads and 1 to 32 blocks";
                    in_file((
                        0..self.rest.len(),
                        Diagnostic::error("these are not launch bounds").help(help),
                    ))
                };
                contract.bounds = Some(bounds(self.rest).ok_or_else(invalid)?);
            }
        }
        Ok(())
    }
}

fn bounds(text: &str) -> Option<Bounds> {
    let number = |text: &str, most| {
        expression::literal(text.trim())
            .filter(|value| (1..=most).contains(value))
            .map(|value| value as u32)
    };
    Some(match text.split_once(',') {
        Some((threads, blocks)) => {
            Bounds { threads: number(threads, 1024)?, blocks: Some(number(blocks, 32)?) }
        }
        None => Bounds { threads: number(text, 1024)?, blocks: None },
    })
}

/// What a launch must check of an integer that Rust passes as a wider one.
fn range_of((index, param): (usize, &Param)) -> Vec<Condition> {
    let Passing::Value(Data::Int { signed, bits }) = param.passing else { return Vec::new() };
    if bits >= 8 && bits.is_power_of_two() {
        return Vec::new();
    }
    let bound = |relation: &str, limit: i128| Condition {
        text: format!("{} {relation} {limit}", param.label()),
        test: Test::Compare {
            sides: [
                (param.label().to_owned(), Term::Param(index)),
                (limit.to_string(), Term::Literal(limit)),
            ],
            relation: relation.to_owned(),
        },
    };
    let most = i128::MAX >> (127 - (bits - u32::from(signed)));
    signed.then(|| bound(">=", -most - 1)).into_iter().chain([bound("<=", most)]).collect()
}

fn obstacles_to_safety(contract: &Contract, reach: Reach<'_>) -> Vec<Diagnostic> {
    let refuse =
        |cause: String| Diagnostic::error(format!("this kernel cannot be `@safe`: {cause}"));
    let params = reach.params.iter().enumerate().filter_map(|(index, param)| {
        // The kernel cannot use a parameter that has no name.
        let name = param.name.as_ref()?;
        match param.passing {
            ref passing if reach.types.hides_pointer(passing.data()) => Some(
                refuse(format!("`{name}` hides a pointer, which no launch can check"))
                    .help("pass the pointer as a parameter of its own, or remove `@safe`"),
            ),
            Passing::Buffer(Buffer { has_sentinel: true, .. }) => Some(
                refuse(format!("no launch can check the sentinel of `{name}`"))
                    .help("use a plain slice, or remove `@safe`"),
            ),
            Passing::Buffer(Buffer { extent: Extent::Unknown, .. })
                if !contract.mentions(&Term::Len(index)) =>
            {
                Some(refuse(format!("nothing says how long `{name}` must be")).help(format!(
                    "add a line such as `@requires {name}.len >= n`, or make it a slice"
                )))
            }
            _ => None,
        }
    });
    let globals =
        reach.globals.iter().filter(|global| reach.types.hides_pointer(&global.data)).map(
            |global| {
                refuse(format!(
                    "the global `{}` hides a pointer, which safe code could set",
                    global.symbol
                ))
                .help("move the kernel to another file, or remove `@safe`")
            },
        );
    params.chain(globals).collect()
}
