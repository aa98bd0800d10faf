//! Reads a file's interface. The types come from the probe, the names and the place of each declaration
//! from the debug metadata, and the doc comments from the source at that place.

mod constants;
mod directives;
mod expression;
mod generics;
mod globals;
mod lower;
mod names;
mod offer;
mod origin;
mod printed;
mod safety;

use std::collections::HashMap;

use generics::Member;
use lower::{Lowering, Refusal};
use names::Names;
use origin::Origins;
use zigkernel_llvm_ir::{Module, NodeId, Nodes};

use crate::debug_info;
use crate::diagnostic::{Diagnostic, Error, Location, Result};
use crate::interface::{Interface, Kernel, Param};
use crate::probe::{Item, Report};
use crate::source::{Doc, FunctionSite, SourceFile};
use crate::stage::Stage;
use crate::symbol_rules::check_symbol;

/// Where a kernel's function is written.
struct Declaration<'a> {
    subprogram: NodeId,
    file: &'a SourceFile,
    site: &'a FunctionSite,
}

pub(crate) fn read(reports: &[Report], module: &Module, stage: &Stage<'_>) -> Result<Interface> {
    if stage.settings.is_offer {
        return offer::read(reports, stage);
    }
    let main = &stage.sources.main;
    let subprograms: HashMap<_, _> = module
        .functions
        .iter()
        .filter_map(|f| Some((f.symbol.0.as_str()?, f.attachments.debug?)))
        .collect();
    let kernels = reports.iter().filter(|report| report.is_kernel());
    let declared = kernels.map(|report| {
        let declaration = subprograms
            .get(&*report.defined_as)
            .and_then(|&id| declaration(id, &module.nodes, stage));
        Ok((report, declaration.ok_or_else(|| kernel_not_found(report, main))?.unambiguous()?))
    });
    let mut declared = Error::gather(declared)?;
    declared.sort_by_key(|(report, declaration)| {
        (&declaration.file.path, declaration.site.name_span.start, &report.symbol)
    });

    let mut interface = Interface { doc: main.scan.doc.clone(), ..Interface::default() };
    if declared.is_empty() && stage.settings.device_tests.is_none() {
        return Ok(interface);
    }

    Error::gather(stage.sources.files.values().map(|file| directives::reject_misplaced(file)))?;
    let (names, origins) = (parameter_names(&module.nodes), Origins::new(stage));
    interface.globals = globals::read(reports, module, stage, &origins, &mut interface.types)?;
    let kernels = declared
        .iter()
        .map(|(report, declaration)| kernel(report, declaration, &names, &origins, &mut interface));
    interface.kernels = Error::gather(kernels)?;
    let members = declared.iter().enumerate().filter_map(
        |(kernel, &(report, Declaration { file, site, .. }))| {
            let Item::Kernel { instance: Some(instance), .. } = &report.item else { return None };
            Some(Member { kernel, report, instance, file, site })
        },
    );
    interface.generics = generics::read(members.collect(), &origins, &mut interface)?;
    interface.constants = constants::read(reports, stage, &origins, &mut interface.types)?;
    Ok(interface)
}

fn declaration<'a>(
    subprogram: NodeId,
    nodes: &Nodes,
    stage: &Stage<'a>,
) -> Option<Declaration<'a>> {
    let file = stage.original(&debug_info::path_of(nodes, subprogram)?)?;
    let name = nodes.string(subprogram, "name")?;
    let line_start =
        Location::at(&file.path, &file.bytes, nodes.number(subprogram, "line")?, 1).line_start;
    let site = file
        .scan
        .functions
        .iter()
        .find(|site| site.name == name && site.body.start >= line_start)?;
    Some(Declaration { subprogram, file, site })
}

impl Declaration<'_> {
    /// The metadata gives only a line, and one function must never get another's `@safe`.
    fn unambiguous(self) -> Result<Self> {
        let is_twin = |other: &FunctionSite| {
            let between = self.file.bytes.get(self.site.body.start..other.name_span.start);
            other.name == self.site.name && between.is_some_and(|bytes| !bytes.contains(&b'\n'))
        };
        if self.file.scan.functions.iter().any(is_twin) {
            let error = Diagnostic::error(format!(
                "two functions on this line are called `{}`",
                self.site.name
            ));
            return Err(error
                .at(self.location())
                .help("put each function on its own lines")
                .into());
        }
        Ok(self)
    }
    fn location(&self) -> Location {
        self.file.location(self.site.name_span.clone())
    }
}

fn kernel_not_found(report: &Report, main: &SourceFile) -> Diagnostic {
    Diagnostic::error(format!(
        "cannot find the function of the kernel `{}` in the files of {}",
        report.symbol, main.path
    ))
    .help("write it as a `fn` in one of your own files")
}

/// By subprogram and position from 1.
fn parameter_names(nodes: &Nodes) -> HashMap<(NodeId, usize), String> {
    let named = |variable| {
        let position = nodes.number(variable, "arg")?;
        Some(((nodes.link(variable, "scope")?, position), nodes.string(variable, "name")?))
    };
    nodes.of_kind("DILocalVariable").into_iter().filter_map(named).collect()
}

/// Adds the types that the kernel takes to `interface`.
fn kernel(
    report: &Report,
    declaration: &Declaration<'_>,
    names: &HashMap<(NodeId, usize), String>,
    origins: &Origins<'_>,
    interface: &mut Interface,
) -> Result<Kernel> {
    let (Declaration { subprogram, file, site }, symbol) = (declaration, &report.symbol);
    check_symbol("kernel", symbol).map_err(|error| error.at(declaration.location()))?;
    let Item::Kernel { returns_value: false, params, .. } = &report.item else {
        return Err(Diagnostic::error(format!("the kernel `{symbol}` returns a value"))
            .at(declaration.location())
            .help("return `void`, and write the result through a pointer")
            .into());
    };

    let place = origins.declaration(&file.scan, symbol);
    let mut lowering = Lowering::new(&report.types, origins, &mut interface.types);
    let params = params.iter().enumerate().map(|(index, &ty)| {
        let (doc, span) =
            site.params.get(index).cloned().unwrap_or((Doc::default(), site.name_span.clone()));
        let name = names.get(&(*subprogram, index + 1)).cloned();
        let place = place.member(name.as_deref().unwrap_or(&format!("arg{index}")));
        let passing = lowering.parameter(ty, &place).map_err(|Refusal { cause, fix }| {
            let message = format!("`{symbol}` cannot take this parameter: {cause}");
            Diagnostic::error(message).at(file.location(span)).help(fix)
        })?;
        Ok(Param {
            name,
            doc: doc.prose(),
            zig_type: origins.plain(&report.types[ty].name),
            passing,
        })
    });
    let params = Error::gather(params)?;

    let constants = Vec::from_iter(
        site.constants.iter().zip(&report.constants).map(|((name, _), value)| (&**name, &**value)),
    );
    let declared = &Vec::from_iter(file.scan.outline.constant_names());
    let names = Names { params: &params, types: &interface.types, constants: &constants, declared };
    let contract = directives::contract(site, file, names, &interface.globals)?;
    Ok(Kernel { symbol: symbol.clone(), doc: site.doc.prose(), params, contract })
}
