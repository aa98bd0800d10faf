//! Which packages a Cargo command would build, and which of those have kernels.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{DependencyKind, Metadata, Package};
use zigkernel_build::tool::{Diagnostic, Result, normalize};

use crate::cargo::{self, Invocation, Verb};

pub(crate) struct Workspace {
    pub(crate) metadata: Metadata,
    /// The workspaces of the path dependencies that are not members, keyed by the manifest that led
    /// to each. Cargo will report any workspace that could not be read.
    outside: BTreeMap<Utf8PathBuf, Option<Workspace>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Certain,
    Possible,
}

impl Workspace {
    pub(crate) fn find(invocation: &Invocation<'_>) -> Result<Self> {
        let mut workspace =
            Self::read(&invocation.forward(["manifest-path", "config", "unstable", "offline"]))?;
        while let Some(manifest) = workspace.next_outside(invocation) {
            let found = Self::of_manifest(&manifest).ok();
            workspace.outside.insert(manifest, found);
        }
        Ok(workspace)
    }

    /// The manifest of a path dependency that has yet to be read.
    fn next_outside(&self, invocation: &Invocation<'_>) -> Option<Utf8PathBuf> {
        let known = self.by_folder();
        let (packages, roots) = (self.possible(invocation), self.roots(invocation).len());
        let dependencies = packages.iter().enumerate().flat_map(|(index, package)| {
            let dependencies = package.dependencies.iter();
            dependencies.filter(move |dependency| {
                dependency.kind != DependencyKind::Development || index < roots
            })
        });
        dependencies
            // zigkernel's own crates have no kernels. Skipping them lets most packages run `cargo
            // metadata` only once.
            .filter(|dependency| !["zigkernel", "zigkernel-build"].contains(&&*dependency.name))
            .filter_map(|dependency| dependency.path.as_deref())
            .filter(|folder| !known.contains_key(folder))
            .map(|folder| folder.join("Cargo.toml"))
            .find(|manifest| !self.outside.contains_key(manifest))
    }

    pub(crate) fn of_manifest(manifest: &Utf8Path) -> Result<Self> {
        Self::read(&[format!("--manifest-path={manifest}")])
    }

    fn read(flags: &[String]) -> Result<Self> {
        Ok(Self { metadata: cargo::metadata("--no-deps", flags)?, outside: BTreeMap::new() })
    }

    fn with_outside(&self) -> impl Iterator<Item = &Metadata> {
        self.outside.values().flatten().chain([self]).map(|workspace| &workspace.metadata)
    }

    fn by_folder(&self) -> BTreeMap<&Utf8Path, &Package> {
        let packages = self.with_outside().flat_map(|metadata| &metadata.packages);
        packages.filter_map(|package| Some((package.manifest_path.parent()?, package))).collect()
    }

    /// The manifests of all workspace roots and members, including those of outside workspaces.
    pub(crate) fn manifests(&self) -> impl Iterator<Item = Utf8PathBuf> {
        let read = self.with_outside().flat_map(|metadata| {
            let members = metadata.packages.iter().map(|package| package.manifest_path.clone());
            members.chain([metadata.workspace_root.join("Cargo.toml")])
        });
        read.chain(self.outside.keys().cloned())
    }

    /// Fails if a `-p` names no member, or if nothing that is selected has kernels.
    pub(crate) fn require_kernels(&self, invocation: &Invocation<'_>) -> Result<()> {
        let is_member =
            |spec: &str| self.metadata.packages.iter().any(|package| matches(spec, package));
        if let Some(spec) = invocation.values("package").into_iter().find(|spec| !is_member(spec)) {
            let root = &self.metadata.workspace_root;
            let message = format!("there is no package `{spec}` in the workspace at {root}");
            let help =
                "name one of its members with `-p`, or another package with `--manifest-path`";
            return Err(Diagnostic::error(message).help(help).into());
        }
        if !self.selected(invocation).into_iter().any(has_kernels) {
            let help = "`cargo zigkernel init` sets a package up for kernels";
            return Err(Diagnostic::error("no package with kernels is selected").help(help).into());
        }
        Ok(())
    }

    /// The binary that `cargo run` would choose by itself.
    pub(crate) fn default_binary(&self, invocation: &Invocation<'_>) -> Option<&str> {
        let roots = self.roots(invocation);
        let defaults: Vec<_> =
            roots.iter().filter_map(|package| package.default_run.as_deref()).collect();
        let targets = roots.iter().flat_map(|package| &package.targets);
        let binaries: Vec<_> =
            targets.filter(|target| target.is_bin()).map(|target| &*target.name).collect();
        match (&defaults[..], &binaries[..]) {
            ([only], _) | (_, [only]) => Some(only),
            _ => None,
        }
    }

    /// The selected members, and the path dependencies that are sure to be built with them.
    ///
    /// A package that is missed here, such as one from a registry, still gets its kernels from its
    /// own build script.
    pub(crate) fn selected(&self, invocation: &Invocation<'_>) -> Vec<&Package> {
        self.reach(invocation, Reach::Certain)
    }

    /// The selected packages, plus those that a feature, a platform or a kind of target could add.
    pub(crate) fn possible(&self, invocation: &Invocation<'_>) -> Vec<&Package> {
        // `check` builds nothing that could pull in the extra packages.
        let is_check = invocation.verb == Verb::Check;
        self.reach(invocation, if is_check { Reach::Certain } else { Reach::Possible })
    }

    /// Whether a `build` with the same flags would cover more packages than this does.
    pub(crate) fn leaves_some_out(&self, invocation: &Invocation<'_>) -> bool {
        let build = Invocation { verb: Verb::Build, ..*invocation };
        invocation.verb == Verb::Check
            && (self.possible(&build).len() > self.possible(invocation).len()
                || self.next_outside(&build).is_some())
    }

    /// The members that the flags select.
    pub(crate) fn roots(&self, invocation: &Invocation<'_>) -> Vec<&Package> {
        let members = self.metadata.workspace_packages().into_iter();
        let named = |flag, package: &Package| {
            invocation.values(flag).iter().any(|spec| matches(spec, package))
        };
        if invocation.has("workspace") {
            members.filter(|package| !named("exclude", package)).collect()
        } else if invocation.values("package").is_empty() {
            self.metadata.workspace_default_packages()
        } else {
            members.filter(|package| named("package", package)).collect()
        }
    }

    /// The roots come first.
    fn reach(&self, invocation: &Invocation<'_>, reach: Reach) -> Vec<&Package> {
        let (known, mut reached) = (self.by_folder(), self.roots(invocation));
        let mut seen: BTreeSet<_> = reached.iter().map(|package| &package.manifest_path).collect();
        let takes_all = reach == Reach::Possible;
        let with_dev = if takes_all || invocation.verb == Verb::Test { reached.len() } else { 0 };
        let mut next = 0;
        while let Some(&package) = reached.get(next) {
            for dependency in &package.dependencies {
                let is_built = dependency.kind != DependencyKind::Development || next < with_dev;
                let is_certain = !dependency.optional && dependency.target.is_none();
                if is_built
                    && (is_certain || takes_all)
                    && let Some(&found) =
                        dependency.path.as_deref().and_then(|path| known.get(path))
                    && seen.insert(&found.manifest_path)
                {
                    reached.push(found);
                }
            }
            next += 1;
        }
        reached
    }
}

/// Makes a path from the command line absolute, as the build expects.
pub(crate) fn absolute(path: &Utf8Path) -> Result<Utf8PathBuf> {
    Ok(normalize(
        &camino::absolute_utf8(path).map_err(|error| Diagnostic::io("find", path, error))?,
    ))
}

pub(crate) fn has_kernels(package: &Package) -> bool {
    let builds_them = |dependency: &cargo_metadata::Dependency| {
        dependency.name == "zigkernel-build" && dependency.kind == DependencyKind::Build
    };
    package.dependencies.iter().any(builds_them) || package.metadata.get("zigkernel").is_some()
}

/// Whether `spec` selects `package`. A spec is a name, `name@version`, a full package ID, or a glob
/// with `*` and `?`.
fn matches(spec: &str, package: &Package) -> bool {
    let name = spec.split_once('@').map_or(spec, |(name, _)| name);
    spec == package.id.repr || glob(name.as_bytes(), package.name.as_bytes())
}

fn glob(pattern: &[u8], name: &[u8]) -> bool {
    match (pattern, name) {
        ([b'*', rest @ ..], _) => (0..=name.len()).any(|skipped| glob(rest, &name[skipped..])),
        ([wanted, pattern @ ..], [found, name @ ..]) => {
            (wanted == found || *wanted == b'?') && glob(pattern, name)
        }
        _ => pattern.is_empty() && name.is_empty(),
    }
}
