//! The name by which one package's Rust code refers to another. Cargo does not tell a build script
//! that.

use camino::Utf8Path;
use toml::de::{DeTable, DeValue};

use crate::config::Config;

pub(super) fn crate_name(dependent: &Config, library: &Config) -> String {
    let renamed = dependency_keys(&dependent.root)
        .into_iter()
        .find_map(|(key, package)| (package? == library.name).then_some(key));
    let of_target = || {
        read(&library.root, |manifest| {
            Some(manifest.get("lib")?.get_ref().get("name")?.get_ref().as_str()?.to_owned())
        })
    };
    renamed.or_else(of_target).unwrap_or(library.name.clone()).replace('-', "_")
}

/// The key of each dependency, with its `package`.
fn dependency_keys(folder: &Utf8Path) -> Vec<(String, Option<String>)> {
    let keys = read(folder, |manifest| {
        let platforms = manifest
            .get("target")
            .and_then(|target| target.get_ref().as_table())
            .into_iter()
            .flatten();
        let lists = platforms
            .filter_map(|(_, platform)| platform.get_ref().get("dependencies"))
            .chain(manifest.get("dependencies"));
        let entries = lists.filter_map(|list| list.get_ref().as_table()).flatten();
        Some(Vec::from_iter(entries.map(|(key, entry)| {
            let (key, is_inherited) =
                (key.get_ref().to_string(), entry.get_ref().get("workspace").is_some());
            let package = if is_inherited {
                inherited_package(folder, &key)
            } else {
                package_of(entry.get_ref())
            };
            (key, package)
        })))
    });
    keys.unwrap_or_default()
}

fn inherited_package(folder: &Utf8Path, key: &str) -> Option<String> {
    let in_workspace = |manifest: &DeTable<'_>| {
        let list = manifest.get("workspace")?.get_ref().get("dependencies")?;
        Some(package_of(list.get_ref().get(key)?.get_ref()))
    };
    folder.ancestors().find_map(|folder| read(folder, in_workspace))?
}

fn package_of(entry: &DeValue<'_>) -> Option<String> {
    Some(entry.get("package")?.get_ref().as_str()?.to_owned())
}

fn read<T>(folder: &Utf8Path, pick: impl FnOnce(&DeTable<'_>) -> Option<T>) -> Option<T> {
    let text = std::fs::read_to_string(folder.join("Cargo.toml")).ok()?;
    pick(DeTable::parse(&text).ok()?.get_ref())
}
