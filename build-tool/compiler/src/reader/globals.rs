//! The variables that the host can read and write.

use zigkernel_llvm_ir::{Module, Symbol};

use super::lower::{Lowering, Refusal};
use super::origin::Origins;
use crate::debug_info;
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::interface::{Global, Types};
use crate::probe::{Item, Report};
use crate::reserved::INITIAL_VALUES;
use crate::source::SourceFile;
use crate::stage::Stage;
use crate::symbol_rules::check_symbol;

pub(super) fn read<'s>(
    reports: &[Report],
    module: &Module,
    stage: &Stage<'s>,
    origins: &Origins<'s>,
    types: &mut Types,
) -> Result<Vec<Global>> {
    let globals = reports.iter().filter_map(|Report { symbol, item, types: table, .. }| {
        let Item::Global { ty, align, is_const, is_extern } = *item else { return None };
        let (file, name) = declaration(symbol, module, stage);
        let place = origins.declaration(&file.scan, &name);
        let lower = || {
            check_symbol("global", symbol)?;
            if is_const && !is_extern {
                return Err(Diagnostic::error(format!("Zig replaces reads of `{symbol}` with its compile-time value, so the host could not change it"))
                    .help("use `export var`, or for constant memory `export const` with `addrspace(.constant)`; `@export` can take only a `var`"));
            }
            let data = Lowering::new(table, origins, types).in_memory(ty, &place).map_err(|Refusal { cause, fix }| {
                Diagnostic::error(format!("the host cannot share the global `{symbol}`: {cause}")).help(fix)
            })?;
            if !types.zero_is_valid(&data) && !has_initial_value(symbol, module) {
                return Err(Diagnostic::error(format!("`{symbol}` would start as zero, which is not a tag of its enum"))
                    .help("`export` it with a value, or give the enum a tag that is 0"));
            }
            Ok(Global { symbol: symbol.clone(), doc: place.doc(), data, align, is_constant_memory: is_extern })
        };
        Some({ lower }().map_err(|error| match place.source {
            Some(source) => error.at(file.location(source.name_span.clone())).into(),
            None => error.into(),
        }))
    });
    let mut globals = Error::gather(globals)?;
    globals.sort_by(|a, b| a.symbol.cmp(&b.symbol));

    // Several files may declare one `extern const`.
    globals.dedup_by(|a, b| (&a.symbol, &a.data) == (&b.symbol, &b.data));
    match globals.windows(2).find(|pair| pair[0].symbol == pair[1].symbol) {
        Some(pair) => Err(Diagnostic::error(format!(
            "{} reaches two declarations of `{}`, with different types",
            stage.sources.main.path, pair[0].symbol
        ))
        .help("declare it once, and import it")
        .into()),
        None => Ok(globals),
    }
}

fn has_initial_value(name: &str, module: &Module) -> bool {
    let symbols = [Symbol::new(name), INITIAL_VALUES.symbol(name)];
    symbols.iter().filter_map(|symbol| module.global(symbol)).any(|global| global.has_value())
}

/// The file and the name of the variable, which `@export` may have given another symbol.
fn declaration<'s>(symbol: &str, module: &Module, stage: &Stage<'s>) -> (&'s SourceFile, String) {
    let mut files = stage.sources.files.values();
    let declared =
        files.find(|file| file.scan.variables.iter().any(|variable| variable.name == symbol));
    let exported = || {
        let nodes = &module.nodes;
        let variable =
            nodes.link(module.global(&Symbol::new(symbol))?.attachments.debug?, "var")?;
        let file = stage.original(&debug_info::path_of(nodes, variable)?)?;
        Some((file, nodes.string(variable, "name")?))
    };
    let found = declared.map(|file| (&**file, symbol.to_owned())).or_else(exported);
    found.unwrap_or((&stage.sources.main, symbol.to_owned()))
}
