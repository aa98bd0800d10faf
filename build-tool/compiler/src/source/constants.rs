//! Finds the constants that a kernel's directives name, so that staging can ask Zig for their values.

use std::ops::Range;

use super::directive::first_name;
use super::function_site::FunctionSite;
use super::outline::Outline;
use super::tokens::Tokens;

/// What a directive can know of the launch.
pub(crate) const SHAPE_WORDS: [&str; 7] =
    ["grid.x", "grid.y", "grid.z", "block.x", "block.y", "block.z", "shared_bytes"];

/// Whether `word` means the launch's shape in this directive. It then hides a constant, and a parameter's field.
pub(crate) fn is_shape(word: &str, directive: &str) -> bool {
    SHAPE_WORDS.contains(&word)
        && match directive {
            "requires" => true,
            "shared_bytes" => word != "shared_bytes",
            "grid" => word.starts_with("block."),
            _ => false,
        }
}

/// Each constant as it is written, with its first location. The reader later rejects any word that
/// the file does not declare.
pub(super) fn named_by(
    kernel: &FunctionSite,
    all: &[FunctionSite],
    outline: &Outline,
) -> Vec<(String, Range<usize>)> {
    if kernel.convention.is_none() {
        return Vec::new();
    }
    let is_declared = |name: &str| {
        outline.file("").find(name).is_some() || is_parameter_around(kernel, all, name)
    };
    let mut constants = Vec::<(String, Range<usize>)>::new();
    for directive in
        kernel.docs().flat_map(|doc| doc.directives()).filter(|each| each.word == each.name)
    {
        for span in directive.tokens() {
            let word = &directive.rest[span.clone()];
            let Some(name) = first_name(word) else { continue };
            let is_call = directive.rest[span.end..].trim_start().starts_with('(');
            let is_own = kernel.param_names.iter().any(|own| own == name);
            let is_known = word.starts_with('@') || is_declared(name);
            if is_known
                && !(is_call || is_shape(word, directive.name) || is_own)
                && constants.iter().all(|(earlier, _)| earlier != word)
            {
                constants.push((
                    word.to_owned(),
                    directive.rest_start + span.start..directive.rest_start + span.end,
                ));
            }
        }
    }
    constants
}

fn is_parameter_around(kernel: &FunctionSite, all: &[FunctionSite], name: &str) -> bool {
    kernel.enclosing(all).any(|outer| outer.param_names.iter().any(|param| param == name))
}

/// Each `_ = name;` around a kernel whose directive has that name. Zig refuses it once the probe uses the name.
pub(super) fn discards(all: &[FunctionSite], tokens: &Tokens<'_>) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    for index in (0..tokens.list.len())
        .filter(|&index| [0, 1, 3].map(|offset| tokens.bytes(index + offset)) == [b"_", b"=", b";"])
    {
        let (name, span) = (
            tokens.text(index + 2),
            tokens.list[index].span.start..tokens.list[index + 3].span.end,
        );
        let names_it = |kernel: &FunctionSite| {
            kernel.constants.iter().any(|(word, _)| first_name(word) == Some(&name))
                && kernel.enclosing(all).any(|outer| outer.body.contains(&span.start))
        };
        if all.iter().any(names_it) {
            spans.push(span);
        }
    }
    spans
}
