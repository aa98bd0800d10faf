//! Which files are watched.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use walkdir::WalkDir;
use zigkernel_build::tool::Config;

use crate::cargo::Invocation;
use crate::workspace::{Workspace, has_kernels};

#[derive(Default)]
pub(super) struct Scope {
    /// Packages and kernels folders, which are searched for sources.
    trees: BTreeSet<Utf8PathBuf>,
    /// Elsewhere, a Zig file counts only if it is an input.
    kernels: BTreeSet<Utf8PathBuf>,
    manifests: BTreeSet<Utf8PathBuf>,
    /// The files that the kernels refer to, wherever they are and whether or not they exist.
    pub(super) inputs: BTreeSet<Utf8PathBuf>,
    includes_rust: bool,
    target: Utf8PathBuf,
}

/// The files in scope at one moment, and the folders to watch for any change to them.
#[derive(Default)]
pub(super) struct Listing {
    pub(super) files: BTreeSet<Utf8PathBuf>,
    pub(super) folders: BTreeSet<Utf8PathBuf>,
}

impl Scope {
    pub(super) fn of(workspace: &Workspace, invocation: &Invocation<'_>) -> Self {
        let mut scope = Self {
            manifests: workspace.manifests().collect(),
            includes_rust: invocation.runs_cargo(),
            target: workspace.metadata.target_directory.clone(),
            ..Self::default()
        };
        for package in workspace.possible(invocation) {
            scope.trees.extend(package.manifest_path.parent().map(Utf8Path::to_owned));
            if has_kernels(package) {
                scope
                    .kernels
                    .extend(Config::read(&package.manifest_path).map(|config| config.kernels));
            }
            if scope.includes_rust {
                scope.trees.extend(
                    package.dependencies.iter().filter_map(|dependency| dependency.path.clone()),
                );
            }
        }
        scope.trees.extend(scope.kernels.iter().cloned());
        scope
    }

    /// Whether a file's name is that of a source, rather than of a backup or a swap file.
    pub(super) fn is_source(&self, path: &Utf8Path) -> bool {
        let name = path.file_name().unwrap_or_default();
        let is_code = is_zig(path) || self.includes_rust && name.ends_with(".rs");
        name == "Cargo.toml" || is_code && !name.starts_with('.')
    }

    fn is_stray_zig(&self, path: &Utf8Path) -> bool {
        is_zig(path) && !self.kernels.iter().any(|folder| path.starts_with(folder))
    }

    pub(super) fn list(&self) -> Listing {
        let mut listing = Listing::default();
        for tree in &self.trees {
            let walk = WalkDir::new(tree).follow_links(true).into_iter();
            let is_ours = |path: &Utf8Path| {
                // Skip folders that are hidden, built by Cargo, or another package.
                let is_marked =
                    ["CACHEDIR.TAG", "Cargo.toml"].iter().any(|marker| path.join(marker).exists());
                !is_marked
                    && *path != self.target
                    && !path.file_name().is_some_and(|name| name.starts_with('.'))
            };
            let walk = walk.filter_entry(|entry| {
                entry.depth() == 0
                    || !entry.file_type().is_dir()
                    || Utf8Path::from_path(entry.path()).is_some_and(is_ours)
            });
            for entry in walk.flatten() {
                match Utf8PathBuf::from_path_buf(entry.path().to_owned()) {
                    Ok(path) if entry.file_type().is_dir() => _ = listing.folders.insert(path),
                    Ok(path) if self.is_source(&path) && !self.is_stray_zig(&path) => {
                        _ = listing.files.insert(path)
                    }
                    _ => {}
                }
            }
        }
        listing.files.extend(self.manifests.iter().chain(&self.inputs).cloned());

        // A symlink's contents change at its target, and a missing file will appear under an
        // existing ancestor.
        let targets = listing
            .files
            .iter()
            .filter(|file| file.is_symlink())
            .flat_map(|link| link.canonicalize_utf8());
        let paths: Vec<_> =
            targets.chain(listing.files.iter().chain(&self.trees).cloned()).collect();
        let parents = paths.iter().filter_map(|path| {
            path.ancestors()
                .skip(1)
                .find(|folder| listing.folders.contains(*folder) || folder.is_dir())
        });
        let parents: Vec<_> = parents.map(Utf8Path::to_owned).collect();
        listing.folders.extend(parents);
        listing
    }
}

/// In any case of letters, so that the build can report a file named `.ZIG`.
fn is_zig(path: &Utf8Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zig"))
}
