//! What compiles, but is probably a mistake.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::sync::Arc;

use super::directive_warnings;
use super::file::SourceFile;
use super::function_site::FunctionSite;
use super::scan::Export;
use crate::diagnostic::{Diagnostic, Severity};

/// `files` are all that a build has read.
pub(super) fn of(files: &[Arc<SourceFile>]) -> Vec<Diagnostic> {
    let scans = || files.iter().map(|file| &file.scan);
    let has_builtin =
        scans().flat_map(|scan| &scan.exports).any(|export| matches!(export, Export::Builtin(_)));
    let says_field = scans().any(|scan| scan.says_field);
    let repeated = OnceCell::new();
    // A name that appears again, or that `@field` can reach, may be given to `@export`.
    let may_be_exported = |name: &[u8]| {
        has_builtin && (says_field || repeated.get_or_init(|| repeated_words(files)).contains(name))
    };

    let mut warnings = Vec::new();
    for file in files {
        warnings.extend(repeated_arrays(file));
        warnings.extend(directive_warnings::of(file));
        warnings.extend(exports_that_are_no_kernels(file));
        warnings.extend(kernels_that_are_not_exported(file, may_be_exported));
    }
    warnings
}

fn repeated_words(files: &[Arc<SourceFile>]) -> HashSet<&[u8]> {
    let mut seen = HashSet::new();
    files.iter().flat_map(|file| file.words()).filter(|word| !seen.insert(*word)).collect()
}

fn repeated_arrays(file: &SourceFile) -> impl Iterator<Item = Diagnostic> {
    file.scan.repeated_arrays.iter().map(|[second, first]| {
        let line = file.location(first.clone()).line;
        let message = format!("this `SharedArray` is the same memory as the one on line {line}");
        Diagnostic::new(Severity::Warning, message).at(file.location(second.clone())).help(
            "for two arrays, write `DistinctArray(T, n, opaque {})`; for one, name it once with `const`",
        )
    })
}

fn exports_that_are_no_kernels(file: &SourceFile) -> impl Iterator<Item = Diagnostic> {
    let plain = file
        .scan
        .exported_functions()
        .filter(|function| matches!(function.convention.as_deref(), None | Some("c")));
    plain.map(|function| {
        no_launcher(file, function, "`callconv(.kernel)`").help(
            "write that before the return type, or remove `export` if the function is a \
                helper",
        )
    })
}

fn kernels_that_are_not_exported(
    file: &SourceFile,
    may_be_exported: impl Fn(&[u8]) -> bool,
) -> Vec<Diagnostic> {
    // A kernel inside a function is a template, which need not be used.
    let is_forgotten = |function: &&FunctionSite| {
        function.says_kernel()
            && !function.is_exported
            && !file.scan.is_in_function(function.name_span.start)
            && !may_be_exported(&file.bytes[function.name_span.clone()])
    };
    let forgotten = file.scan.functions.iter().filter(is_forgotten);
    forgotten
        .map(|function| no_launcher(file, function, "`export`").help("write `export fn`, or return its struct from a function and pass that to `cuda.instantiate`"))
        .collect()
}

fn no_launcher(file: &SourceFile, function: &FunctionSite, lack: &str) -> Diagnostic {
    let message = format!("`{}` lacks {lack}, so it gets no launcher", function.name);
    Diagnostic::new(Severity::Warning, message).at(file.location(function.name_span.clone()))
}
