//! Directives that do not do what they seem to. These are only warnings, since a doc comment can
//! hold any prose.

use std::ops::Range;

use super::constants::is_shape;
use super::directive::Directive;
use super::file::SourceFile;
use super::function_site::FunctionSite;
use super::tokens::Doc;
use crate::diagnostic::{Diagnostic, Severity};

pub(super) fn of(file: &SourceFile) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    let mut warn = |span: Range<usize>, message: String, fix: String| {
        warnings
            .push(Diagnostic::new(Severity::Warning, message).at(file.location(span)).help(fix));
    };
    for function in &file.scan.functions {
        let directives = function.docs().flat_map(Doc::directives);
        if function.convention.is_none() {
            for Directive { name, word_span, .. } in
                directives.filter(|each| each.word == each.name)
            {
                let message = format!(
                    "this `@{name}` has no effect, since `{}` is not a kernel",
                    function.name
                );
                warn(word_span, message, "move it to the kernel's own `fn`".to_owned());
            }
            continue;
        }
        for line in function.docs().flat_map(|doc| &doc.0) {
            if let Some((span, meant)) = misspelt_shape(line) {
                let message = "this is not a directive, so it has no effect".to_owned();
                warn(span, message, format!("did you mean `@{meant}`?"));
            }
        }
        for directive in directives {
            for span in directive.tokens() {
                let (word, start) = (&directive.rest[span.clone()], directive.rest_start);
                let name = word.split('.').next().unwrap_or(word);
                if is_shape(word, directive.name) && hides_declaration(file, function, name, word) {
                    let message = format!(
                        "`{word}` is the launch's value here, and does not refer to your \
                            own `{name}`"
                    );
                    warn(
                        start + span.start..start + span.end,
                        message,
                        format!("rename your `{name}`"),
                    );
                }
            }
        }
    }
    warnings
}

/// The place of a word such as `@blocks` or `@shared`, and the directive that it is near to.
fn misspelt_shape(line: &(String, usize)) -> Option<(Range<usize>, &'static str)> {
    let (text, start) = line;
    let after = text.trim_start().strip_prefix('@').filter(|_| Directive::of(line).is_none())?;
    let word = after.split_whitespace().next()?;
    let is_near =
        |stem: &str| word.starts_with(stem) || strsim::damerau_levenshtein(word, stem) <= 1;
    let meant = ["grid", "block", "cluster", "shared_bytes"]
        .into_iter()
        .find(|name| is_near(name.trim_end_matches("_bytes")))?;
    let word_start = start + text.len() - after.len();
    Some((word_start - 1..word_start + word.len(), meant))
}

/// Whether `word`, which starts with `name`, could also mean a constant or a parameter's field.
fn hides_declaration(file: &SourceFile, kernel: &FunctionSite, name: &str, word: &str) -> bool {
    let text = |span: &Range<usize>| String::from_utf8_lossy(&file.bytes[span.clone()]);
    // After `@block block.x`, both meanings have one value.
    let mut directives = kernel.docs().flat_map(Doc::directives);
    if directives.any(|each| each.name == name && each.rest.contains(word)) {
        return false;
    }
    // `const block = cuda.block;` has no braces.
    let mut constants = file.scan.outline.constants_named(name);
    if constants.any(|span| name == word || text(&span).contains('{')) {
        return true;
    }
    // By Zig's convention, the name of a struct has a capital.
    let is_struct = |ty: &str| {
        (ty.contains("struct") || ty.contains(char::is_uppercase))
            && !ty.trim_start().starts_with(['[', '*', '?'])
    };
    let functions = kernel.enclosing(&file.scan.functions).chain([kernel]);
    functions.flat_map(|function| &function.params).any(|(_, span)| {
        text(span)
            .split_once(':')
            .is_some_and(|(own, ty)| own.split_whitespace().last() == Some(name) && is_struct(ty))
    })
}
