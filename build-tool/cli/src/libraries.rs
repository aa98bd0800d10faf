//! Finds the dependencies that offer Zig modules, as Cargo would show them to a build script.

use camino::Utf8Path;
use cargo_metadata::{DependencyKind, Metadata, Node};
use zigkernel_build::tool::{Config, Library, Result, may_need_libraries};

use crate::cargo;

/// The flags that affect how Cargo finds packages.
pub(crate) const FLAGS: [&str; 5] = ["config", "unstable", "offline", "locked", "frozen"];

/// A package's settings, with its libraries if its Zig files import any. `flags` are for Cargo.
pub(crate) fn config_of(manifest: &Utf8Path, flags: &[String]) -> Result<Config> {
    let mut config = Config::read(manifest)?;
    if may_need_libraries(&config) {
        let own = [
            format!("--manifest-path={manifest}"),
            format!("--filter-platform={}", cargo::host()?),
        ];
        let metadata = cargo::metadata("--all-features", &[&own, flags].concat())?;
        link(&mut config, &metadata)?;
    }
    Ok(config)
}

fn link(dependent: &mut Config, metadata: &Metadata) -> Result<()> {
    let is_its = |node: &&Node| metadata[&node.id].manifest_path.parent() == Some(&dependent.root);
    let Some(node) = metadata.resolve.iter().flat_map(|resolve| &resolve.nodes).find(is_its) else {
        return Ok(());
    };
    for dependency in &node.deps {
        let package = &metadata[&dependency.pkg];
        let is_normal = dependency.dep_kinds.iter().any(|kind| kind.kind == DependencyKind::Normal);
        if is_normal && package.metadata.pointer("/zigkernel/offers").is_some() {
            let mut config = Config::read(&package.manifest_path)?;
            link(&mut config, metadata)?;
            dependent.libraries.push(Library { crate_name: dependency.name.clone(), config });
        }
    }
    Ok(())
}
