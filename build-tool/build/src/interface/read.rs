//! Joins what is known of each kernel: types from the probe, names and the declaration's place from
//! the debug metadata, and doc comments from the source at that place.

use std::collections::HashMap;

use super::types::{Refusal, passing};
use super::{Interface, Kernel, Param};
use crate::bindings::method_name;
use crate::diagnostic::{Diagnostic, Error, Location, Result};
use crate::ir::{Id, Metadata, Module};
use crate::probe::Report;
use crate::source::{FunctionSite, SourceFile};
use crate::stage::Stage;

/// Where a kernel's function is written.
struct Declaration<'a> {
    subprogram: Id,
    file: &'a SourceFile,
    site: &'a FunctionSite,
}

pub(crate) fn read(reports: &[Report], module: &Module, stage: &Stage<'_>) -> Result<Interface> {
    let main = &stage.sources.main;
    let subprograms: HashMap<_, _> =
        module.functions.iter().filter_map(|f| Some((f.name(), f.debug?))).collect();
    let declared = reports.iter().map(|report| {
        let declaration = subprograms
            .get(&report.symbol)
            .and_then(|&id| declaration(id, &module.metadata, stage));
        Ok((report, declaration.ok_or_else(|| lost(report, main))?))
    });
    let mut declared = Error::gather(declared)?;
    declared.sort_by_key(|(report, declaration)| {
        (&declaration.file.path, declaration.site.name_span.start, &report.symbol)
    });

    let names = parameter_names(&module.metadata);
    let mut methods = HashMap::new();
    let kernels = declared.iter().map(|(report, declaration)| {
        check_name(&report.symbol, &mut methods)
            .map_err(|error| error.at(declaration.location()))?;
        kernel(report, declaration, &names, stage)
    });
    Ok(Interface { doc: main.scan.doc.clone(), kernels: Error::gather(kernels)? })
}

fn declaration<'a>(
    subprogram: Id,
    metadata: &Metadata,
    stage: &Stage<'a>,
) -> Option<Declaration<'a>> {
    let file = stage.original(&metadata.path(metadata.file_of(subprogram)?)?)?;
    let name = metadata.string(subprogram, "name")?;
    let line_start =
        Location::at(&file.path, &file.bytes, metadata.number(subprogram, "line")?, 1).line_start;
    let site = file
        .scan
        .functions
        .iter()
        .find(|site| site.name == name && site.body.start >= line_start)?;
    Some(Declaration { subprogram, file, site })
}

impl Declaration<'_> {
    fn location(&self) -> Location {
        self.file.location(self.site.name_span.clone())
    }
}

fn lost(report: &Report, main: &SourceFile) -> Diagnostic {
    Diagnostic::error(format!("Zig dropped the kernel `{}` of {}", report.symbol, main.path))
        .help("a kernel keeps only one of its exported names; for another, write a second kernel that calls a shared function")
}

/// By subprogram and position from 1.
fn parameter_names(metadata: &Metadata) -> HashMap<(Id, usize), String> {
    let named = |variable| {
        let position = metadata.number(variable, "arg")?;
        Some(((metadata.link(variable, "scope")?, position), metadata.string(variable, "name")?))
    };
    metadata.of_kind("DILocalVariable").into_iter().filter_map(named).collect()
}

fn check_name<'a>(
    symbol: &'a str,
    methods: &mut HashMap<String, &'a str>,
) -> std::result::Result<(), Diagnostic> {
    let is_identifier = symbol.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !symbol.starts_with(|c: char| c.is_ascii_digit())
        && !matches!(symbol, "" | "_" | "WARP_SZ");
    if !is_identifier {
        return Err(Diagnostic::error(format!(
            "PTX does not allow a kernel to be called `{symbol}`"
        ))
        .help("use ASCII letters, digits and `_`, start with a letter, and avoid `WARP_SZ`"));
    }
    match methods.insert(method_name(symbol), symbol) {
        Some(other) => {
            let message = format!(
                "the kernels `{other}` and `{symbol}` would both be `{}` in Rust",
                method_name(symbol)
            );
            Err(Diagnostic::error(message).help("rename one of them"))
        }
        None => Ok(()),
    }
}

fn kernel(
    report: &Report,
    declaration: &Declaration<'_>,
    names: &HashMap<(Id, usize), String>,
    stage: &Stage<'_>,
) -> Result<Kernel> {
    let Declaration { subprogram, file, site } = *declaration;
    if report.returns_value {
        let error = Diagnostic::error(format!("the kernel `{}` returns a value", report.symbol));
        return Err(error
            .at(declaration.location())
            .help("return `void`, and write the result through a pointer")
            .into());
    }
    let params = report.params.iter().enumerate().map(|(index, ty)| {
        let (doc, span) =
            site.params.get(index).cloned().unwrap_or((String::new(), site.name_span.clone()));
        let passing = passing(ty).map_err(|Refusal { cause, fix }| {
            let message = format!(
                "`{}` cannot take this parameter: {}",
                report.symbol,
                stage.unstaged(&cause)
            );
            Diagnostic::error(message).at(file.location(span)).help(fix)
        })?;
        let name = names.get(&(subprogram, index + 1)).cloned();
        Ok(Param { name, doc, zig_type: stage.unstaged(&ty.name), passing })
    });
    Ok(Kernel {
        symbol: report.symbol.clone(),
        doc: site.doc.clone(),
        params: Error::gather(params)?,
    })
}
