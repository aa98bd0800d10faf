//! What the files of a package must agree on to share one tree of Rust modules.

use std::collections::{BTreeMap, HashMap};

use crate::module::KernelModule;
use zigkernel_compiler::diagnostic::{Diagnostic, Error, Result};
use zigkernel_compiler::interface::{Constant, TypePath, Types};

pub(crate) fn check_names(modules: &[KernelModule]) -> Result<()> {
    let mut seen = HashMap::new();
    let collisions = modules.iter().filter_map(|module| {
        let first = seen.insert(&module.rust_path, &module.path)?;
        let message = format!(
            "{first} and {} would both be the module `{}`",
            module.path,
            module.rust_path.join("::")
        );
        Some(Err(Diagnostic::error(message).help("rename one of them").into()))
    });
    Error::gather::<()>(collisions).map(drop)
}

/// The types of all the modules. A type that several modules use must be the same in each.
pub(crate) fn shared_types(modules: &[KernelModule]) -> Result<Types> {
    let mut seen = BTreeMap::new();
    let uses = modules
        .iter()
        .flat_map(|module| module.interface.types.0.iter().map(move |used| (used, &module.path)));
    Error::gather(uses.map(|((path, definition), file)| {
        let (first, first_file) = *seen.entry(path).or_insert((definition, file));
        if first == definition {
            return Ok(());
        }
        let message = format!(
            "`{}` would be two types in Rust: `{}` of {} bytes for {first_file}, and `{}` of {} bytes for {file}",
            path.as_str(), first.zig_name, first.size, definition.zig_name, definition.size
        );
        let help = "if both are the same Zig type, give both files the same `options`; otherwise \
            rename one of the types";
        Err(Diagnostic::error(message).help(help).into())
    }))?;
    Ok(Types(
        seen.into_iter()
            .map(|(path, (definition, _))| (path.clone(), definition.clone()))
            .collect(),
    ))
}

/// The constants of all the modules. A constant that several modules reach must be the same in
/// each.
pub(crate) fn shared_constants<'a>(
    modules: &'a [KernelModule],
    types: &Types,
) -> Result<BTreeMap<&'a TypePath, &'a Constant>> {
    let mut seen = BTreeMap::new();
    for module in modules {
        for constant in &module.interface.constants {
            let (first, first_file) =
                *seen.entry(&constant.path).or_insert((constant, &module.path));
            let (path, name) = (constant.path.as_str(), &constant.zig_name);
            let error = if first.zig_name != *name || types.0.contains_key(&constant.path) {
                Diagnostic::error(format!("`{name}` and another declaration that {} reaches would both be `{path}` in Rust", module.path)).help("rename one of them")
            } else if first != constant {
                Diagnostic::error(format!(
                    "`{path}` has one value for {first_file} and another for {}",
                    module.path
                ))
                .help("give both files the same `options` and `arch`")
            } else {
                continue;
            };
            return Err(error.into());
        }
    }
    Ok(seen.into_iter().map(|(path, (constant, _))| (path, constant)).collect())
}
