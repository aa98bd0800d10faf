//! The variables that the host can read and write.

use super::check_symbol;
use super::lower::{Lowering, Refusal};
use super::origin::Origins;
use super::{Global, Types};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::ir::{self, Module};
use crate::probe::{Item, Report};
use crate::repair::initial_value_symbol;
use crate::source::SourceFile;
use crate::stage::Stage;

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
                return Err(Diagnostic::error(format!("Zig folds the reads of `{symbol}`, so the host could not change it"))
                    .help("use `export var`, or for constant memory `export const` with `addrspace(.constant)`; `@export` can take only a `var`"));
            }
            let data = Lowering::new(table, origins, types).in_memory(ty, &place).map_err(|Refusal { cause, fix }| {
                Diagnostic::error(format!("the host cannot share the global `{symbol}`: {cause}")).help(fix)
            })?;
            let symbols = [symbol.clone(), initial_value_symbol(symbol)];
            let mut definitions = module.globals.iter().filter(|global| symbols.contains(&global.name()));
            if !types.zero_is_valid(&data) && !definitions.any(ir::Global::has_value) {
                return Err(Diagnostic::error(format!("`{symbol}` would start as zero, which is no tag of its enum"))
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

/// The file and the name of the variable, which `@export` may have given another symbol.
fn declaration<'s>(symbol: &str, module: &Module, stage: &Stage<'s>) -> (&'s SourceFile, String) {
    let mut files = stage.sources.files.values();
    let declared =
        files.find(|file| file.scan.variables.iter().any(|variable| variable.name == symbol));
    let exported = || {
        let metadata = &module.metadata;
        let global = module.globals.iter().find(|global| global.name() == symbol)?;
        let variable = metadata.link(global.debug?, "var")?;
        let file = stage.original(&metadata.path(metadata.file_of(variable)?)?)?;
        Some((file, metadata.string(variable, "name")?))
    };
    let found = declared.map(|file| (&**file, symbol.to_owned())).or_else(exported);
    found.unwrap_or((&stage.sources.main, symbol.to_owned()))
}
