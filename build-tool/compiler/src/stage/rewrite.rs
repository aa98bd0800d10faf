//! The edits to a staged Zig file. None adds or removes a line.

use std::borrow::Cow;
use std::ops::Range;

use camino::Utf8Path;

use super::options::zig_string;
use crate::files::{normalize, relative};
use crate::reserved::{INITIAL_VALUES, PROBE_MODULE, ROOT_MODULE};
use crate::settings::Settings;
use crate::source::{Export, FunctionSite, Import, LinkedVariable, SourceFile, Sources};

type Edit = (Range<usize>, String);

/// Whether the copy calls the probe.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Probes {
    With,
    Without,
    /// No probe calls, and nothing that only a GPU has.
    ForHost,
}

pub(super) struct Rewrite<'a> {
    pub(super) file: &'a SourceFile,
    pub(super) sources: &'a Sources,
    pub(super) settings: &'a Settings,
    pub(super) probes: Probes,
}

impl<'a> Rewrite<'a> {
    pub(super) fn text(&self, keeps_tests: bool) -> Cow<'a, [u8]> {
        let scan = &self.file.scan;
        let mut edits = Vec::from_iter(scan.references.iter().filter_map(|(reference, span)| {
            Some((span.clone(), zig_string(&self.import(reference)?)))
        }));
        if self.probes == Probes::ForHost {
            let replacements = scan.host.replacements.iter();
            edits.extend(
                replacements.map(|(span, text)| (span.clone(), format!("{text:0$}", span.len()))),
            );
            return apply(self.file, edits, keeps_tests);
        }
        edits.extend(scan.exports.iter().flat_map(|export| self.export_edits(export)));
        if self.probes == Probes::With {
            edits.extend(scan.variables.iter().flat_map(variable_edits));
            edits.extend(
                scan.outline
                    .host_constants()
                    .map(|constant| report("reportConstant", &constant.name, constant.end)),
            );
        }
        if self.settings.is_offer && self.settings.folders.library_of(&self.file.path).is_none() {
            let types = scan
                .outline
                .public_types()
                .filter(|entry| !scan.is_in_function(entry.name_span.start));
            edits.extend(types.map(|entry| report("reportType", &entry.name, entry.end)));
        }
        apply(self.file, edits, keeps_tests)
    }

    /// What the copy must import in place of `reference`, if anything else.
    fn import(&self, reference: &str) -> Option<String> {
        let (folders, folder) = (&self.settings.folders, self.file.path.parent()?);
        let path_to =
            |target: &Utf8Path| relative(&folders.placed(target), &folders.placed(folder));
        match Import::of(&self.file.path, reference, self.settings).ok()? {
            // Zig names a type by its file's path in its module, and two modules can both have a
            // `root.zig`. Imported as parts of our root module, all files have distinct names.
            Import::Module { root, .. } if self.probes == Probes::With => Some(path_to(&root)),
            Import::Module { name, .. } | Import::Options { name } => {
                (name != reference).then_some(name)
            }
            Import::BuiltIn => None,
            Import::Other => {
                let target = normalize(&folder.join(reference));
                (folders.library_of(&target) != folders.library_of(folder))
                    .then(|| path_to(&target))
            }
        }
    }

    fn export_edits(&self, export: &Export) -> Vec<Edit> {
        let is_foreign = self.sources.is_foreign(self.file, export);
        match export {
            Export::Function { keyword, function } => {
                let function = &self.file.scan.functions[*function];
                if function.says_kernel() && (is_foreign || self.is_hidden(function)) {
                    return vec![(keyword.clone(), " ".repeat(keyword.len()))];
                }
                let (name, end) = (zig_string(&function.name), function.body.end);
                let report = format!(
                    " comptime {{ {}({name}, @TypeOf(&@This().@{name})); }}",
                    call("report")
                );
                if self.probes == Probes::With { vec![(end..end, report)] } else { Vec::new() }
            }
            Export::Builtin(span) if is_foreign => vec![(span.clone(), call("exportUnlessKernel"))],
            Export::Builtin(span) if self.probes == Probes::With => {
                vec![(span.clone(), call("exportAndReport"))]
            }
            Export::Instantiate(span) if is_foreign => {
                vec![
                    (span.start..span.start, format!("{}(", call("unlessInstantiate"))),
                    (span.end..span.end, ")".to_owned()),
                ]
            }
            Export::Builtin(_) | Export::Instantiate(_) => Vec::new(),
        }
    }

    /// Whether this is a named module, and the main file has a kernel of the same name.
    fn is_hidden(&self, kernel: &FunctionSite) -> bool {
        let (main, mut folders) =
            (&self.sources.main, self.sources.modules.values().filter_map(|root| root.parent()));
        self.file.path != main.path
            && folders.any(|folder| self.file.path.starts_with(folder))
            && main.scan.exported_functions().any(|own| own.name == kernel.name)
    }
}

/// Passes the declaration `name`, which ends at `end`, to a function of the probe.
fn report(function: &str, name: &str, end: usize) -> Edit {
    let name = zig_string(name);
    (end..end, format!(" comptime {{ {}({name}, @This().@{name}, @This()); }}", call(function)))
}

/// Adds the edits that every copy gets.
fn apply(file: &SourceFile, mut edits: Vec<Edit>, keeps_tests: bool) -> Cow<'_, [u8]> {
    let line_ends = |span: &Range<usize>| {
        "\n".repeat(file.bytes[span.clone()].iter().filter(|&&byte| byte == b'\n').count())
    };
    for span in &file.scan.root_imports {
        edits.push((span.clone(), format!("\"{ROOT_MODULE}\"{}).kernel_file", line_ends(span))));
    }
    for function in file.scan.functions.iter().filter(|function| !function.constants.is_empty()) {
        edits.push((function.opening..function.opening, note_of_constants(function)));
    }
    for span in &file.scan.discards {
        edits.push((span.clone(), format!("{{}}{}", line_ends(span))));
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

/// What goes first in the body of a kernel whose directives name constants.
pub(crate) fn note_of_constants(kernel: &FunctionSite) -> String {
    let names = Vec::from_iter(kernel.constants.iter().map(|(name, _)| &**name));
    format!(" {}(comptime .{{ {} }});", call("noteConstants"), names.join(", "))
}

fn call(function: &str) -> String {
    format!("@import(\"{PROBE_MODULE}\").{function}")
}

fn variable_edits(variable: &LinkedVariable) -> Vec<Edit> {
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
