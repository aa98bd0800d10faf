//! The types that a package takes from its libraries, in place of generating its own.

use std::collections::{BTreeMap, BTreeSet};

use zigkernel_compiler::diagnostic::{Diagnostic, Result};
use zigkernel_compiler::interface::{TypePath, Types};
use zigkernel_compiler::reserved::COMMON_RUST_MODULES;
use zigkernel_compiler::rust_names::snake_case;
use zigkernel_compiler::source::LibraryImport;

use super::catalog::{Catalogs, layout_hash};
use crate::config::{Config, Library};
use crate::module::KernelModule;

/// The module in a package's bindings that leads to the bindings of each imported library.
pub(crate) const LIBRARIES: &str = "__libraries";

#[derive(Default)]
pub(crate) struct Borrowed {
    /// For each imported library, the Rust path of its bindings.
    pub(crate) routes: BTreeMap<String, Vec<String>>,
    /// For each type that a library has, that library.
    pub(crate) lenders: BTreeMap<TypePath, String>,
}

impl Borrowed {
    pub(crate) fn of(
        modules: &[KernelModule],
        types: &Types,
        config: &Config,
        catalogs: &Catalogs,
    ) -> Result<Self> {
        let imported =
            BTreeSet::from_iter(modules.iter().flat_map(|module| &module.imports).cloned());
        let routes = routes(config, &imported);
        let mut lenders = BTreeMap::new();
        for path in types.0.keys() {
            let first = path.module().first().copied().unwrap_or_default();
            let owner = routes.keys().find(|name| snake_case(name) == first);
            if owner.is_none() && !COMMON_RUST_MODULES.contains(&first) {
                continue;
            }
            let listed = |name: &String| catalogs.get(name)?.get(path_in(name, path));
            let Some((lender, hash)) =
                owner.into_iter().chain(routes.keys()).find_map(|name| Some((name, listed(name)?)))
            else {
                continue;
            };
            if *hash != layout_hash(path, types) {
                let error = Diagnostic::error(format!(
                    "`{}` has a different layout in this package than in `{lender}`",
                    path.as_str()
                ));
                return Err(error
                    .help("make the type independent of `arch`, `optimize` and `@import(\"root\")`")
                    .into());
            }
            lenders.insert(path.clone(), lender.clone());
        }
        Ok(Self { routes, lenders })
    }
}

/// The path of a type within the bindings of `library`.
pub(crate) fn path_in<'a>(library: &str, path: &'a TypePath) -> &'a str {
    path.as_str().strip_prefix(&format!("{}::", snake_case(library))).unwrap_or(path.as_str())
}

/// An indirect dependency is reached through the library that depends on it.
fn routes(config: &Config, imported: &BTreeSet<LibraryImport>) -> BTreeMap<String, Vec<String>> {
    let mut routes = BTreeMap::<_, Vec<_>>::new();
    for Library { crate_name, config } in &config.libraries {
        if imported.iter().any(|import| import.library == config.name) {
            routes.insert(
                config.name.clone(),
                [std::slice::from_ref(crate_name), &config.rust_path].concat(),
            );
        }
    }
    while let Some((library, through)) =
        imported.iter().find_map(|LibraryImport { library, importer }| {
            Some((
                library,
                routes.get(importer.as_ref()?).filter(|_| !routes.contains_key(library))?.clone(),
            ))
        })
    {
        routes.insert(
            library.clone(),
            [through, vec![LIBRARIES.to_owned(), snake_case(library)]].concat(),
        );
    }
    routes
}
