//! The edits to a staged Zig file. None adds or removes a line.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use camino::Utf8PathBuf;

use super::options::zig_string;
use crate::files::relative;
use crate::reserved::{INITIAL_VALUES, PROBE_MODULE, ROOT_MODULE};
use crate::source::{Export, LinkedVariable, SourceFile};

/// Whether the copy calls the probe.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Probes {
    With,
    Without,
    /// Without, and with nothing that only a GPU has.
    ForHost,
}

/// A kernel that `is_foreign` stays in its own file's module: it is not exported here.
pub(super) fn rewrite<'a>(
    file: &'a SourceFile,
    modules: &BTreeMap<String, Utf8PathBuf>,
    is_foreign: impl Fn(&Export) -> bool,
    probes: Probes,
    keeps_tests: bool,
) -> Cow<'a, [u8]> {
    let mut edits = Vec::new();
    for export in &file.scan.exports {
        match export {
            Export::Function { keyword, function }
                if file.scan.functions[*function].says_kernel() && is_foreign(export) =>
            {
                edits.push((keyword.clone(), " ".repeat(keyword.len())));
            }
            Export::Builtin(span) if is_foreign(export) => {
                edits.push((span.clone(), call("exportUnlessKernel")))
            }
            _ if probes == Probes::Without => {}
            Export::Builtin(span) => edits.push((span.clone(), call("exportAndReport"))),
            Export::Function { function, .. } => {
                let function = &file.scan.functions[*function];
                let (name, end) = (zig_string(&function.name), function.body.end);
                edits.push((
                    end..end,
                    format!(
                        " comptime {{ {}({name}, @TypeOf(&@This().@{name})); }}",
                        call("report")
                    ),
                ));
            }
        }
    }

    if probes != Probes::Without {
        edits.extend(file.scan.variables.iter().flat_map(variable_edits));
        // Zig names a type by its file's path in its module, and two modules can both have a
        // `root.zig`. As parts of ours, no two files have one name.
        let folder = file.path.parent().unwrap_or(&file.path);
        edits.extend(file.scan.references.iter().filter_map(|(name, span)| {
            Some((span.clone(), zig_string(&relative(modules.get(name)?, folder))))
        }));
    }

    apply(file, edits, keeps_tests)
}

pub(super) fn for_host(file: &SourceFile, keeps_tests: bool) -> Cow<'_, [u8]> {
    let replacements = file.scan.host.replacements.iter();
    let padded = replacements.map(|(span, text)| (span.clone(), format!("{text:0$}", span.len())));
    apply(file, padded.collect(), keeps_tests)
}

/// Adds the edits that every copy gets.
fn apply(
    file: &SourceFile,
    mut edits: Vec<(Range<usize>, String)>,
    keeps_tests: bool,
) -> Cow<'_, [u8]> {
    let line_ends = |span: &Range<usize>| {
        "\n".repeat(file.bytes[span.clone()].iter().filter(|&&byte| byte == b'\n').count())
    };
    for span in &file.scan.root_imports {
        edits.push((span.clone(), format!("\"{ROOT_MODULE}\"{}).kernel_file", line_ends(span))));
    }
    if !keeps_tests {
        let tests = &file.scan.host.tests;
        // A test can hold a struct with tests of its own.
        let is_within_test = |span: &Range<usize>| {
            tests.iter().any(|test| test.start < span.start && span.start < test.end)
        };
        edits.extend(tests.iter().map(|test| (test.clone(), line_ends(test))));
        edits.retain(|(span, _)| !is_within_test(span));
    }

    edits.sort_by_key(|(span, _)| (span.start, span.end));
    let mut bytes = Cow::Borrowed(&file.bytes[..]);
    for (span, replacement) in edits.into_iter().rev() {
        bytes.to_mut().splice(span, replacement.into_bytes());
    }
    bytes
}

fn call(function: &str) -> String {
    format!("@import(\"{PROBE_MODULE}\").{function}")
}

fn variable_edits(variable: &LinkedVariable) -> Vec<(Range<usize>, String)> {
    let (name, end) = (zig_string(&variable.name), variable.end..variable.end);
    let pointer = format!("@TypeOf(&@This().@{name})");
    let report_extern =
        format!(" comptime {{ {}({name}, {pointer}, @This()); }}", call("reportExtern"));
    match &variable.export {
        None if !variable.says_constant => Vec::new(),
        None => vec![(end, report_extern)],
        // Zig folds the reads of a `const`, which the host could then not change. So the value moves
        // to a constant of its own, and the code reads an `extern` one. A pass joins them again.
        Some(keyword) if variable.says_constant => {
            let symbol = zig_string(&INITIAL_VALUES.name(&variable.name));
            let initial = format!("@{symbol}");
            let align = format!(
                "@typeInfo(@TypeOf(&{initial})).pointer.attrs.@\"align\" orelse @alignOf(@TypeOf({initial}))"
            );
            let rest = format!(
                " pub extern const @{name}: @TypeOf({initial}) align({align}) addrspace(.constant); \
                 comptime {{ @export(&{initial}, .{{ .name = {symbol} }}); }}{report_extern}"
            );
            vec![
                (keyword.clone(), " ".repeat(keyword.len())),
                (variable.name_span.clone(), initial),
                (end, rest),
            ]
        }
        Some(_) => vec![(end, format!(" comptime {{ {}({name}, {pointer}); }}", call("report")))],
    }
}
