//! Which packages a Cargo command would build, and which of those have kernels.

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{DependencyKind, Metadata, MetadataCommand, Package};
use zigkernel_build::tool::{Diagnostic, Result, normalize};

use crate::cargo::{self, Invocation, Verb};

pub(crate) struct Workspace {
    pub(crate) metadata: Metadata,
}

impl Workspace {
    pub(crate) fn find(invocation: &Invocation<'_>) -> Result<Self> {
        Self::read(&invocation.forward(["manifest-path", "config", "unstable", "offline"]))
    }

    pub(crate) fn of_manifest(manifest: &Utf8Path) -> Result<Self> {
        Self::read(&[format!("--manifest-path={manifest}")])
    }

    fn read(flags: &[String]) -> Result<Self> {
        let mut command = cargo::program();
        command.args(["metadata", "--no-deps", "--format-version=1", "--color=never"]).args(flags);
        let metadata = MetadataCommand::parse(cargo::output(command)?);
        Ok(Self {
            metadata: metadata.map_err(|error| {
                Diagnostic::error(format!("cannot read Cargo's metadata: {error}"))
            })?,
        })
    }

    /// The root's, and every member's.
    pub(crate) fn manifests(&self) -> impl Iterator<Item = Utf8PathBuf> {
        let members = self.metadata.packages.iter().map(|package| package.manifest_path.clone());
        members.chain([self.metadata.workspace_root.join("Cargo.toml")])
    }

    /// The selected members, and the members that they are sure to depend on.
    ///
    /// A package that is missed here, such as one from a registry, still gets its kernels from its
    /// own build script.
    pub(crate) fn selected(&self, invocation: &Invocation<'_>) -> Vec<&Package> {
        let members = self.metadata.workspace_packages();
        let named = |flag, package: &Package| {
            invocation.values(flag).iter().any(|spec| matches(spec, package))
        };
        let mut selected: Vec<_> = if invocation.has("workspace") {
            members.iter().copied().filter(|package| !named("exclude", package)).collect()
        } else if invocation.values("package").is_empty() {
            self.metadata.workspace_default_packages()
        } else {
            members.iter().copied().filter(|package| named("package", package)).collect()
        };

        let with_dev = if invocation.verb == Verb::Test { selected.len() } else { 0 };
        let mut next = 0;
        while let Some(&package) = selected.get(next) {
            for dependency in &package.dependencies {
                let is_built = dependency.kind != DependencyKind::Development || next < with_dev;
                let is_certain = is_built && !dependency.optional && dependency.target.is_none();
                let member = members
                    .iter()
                    .find(|member| dependency.path.as_deref() == member.manifest_path.parent());
                selected.extend(member.filter(|member| {
                    is_certain && !selected.iter().any(|known| known.id == member.id)
                }));
            }
            next += 1;
        }
        selected
    }
}

/// A path from the command line, as the build takes them.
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

/// A name, `name@version`, a whole package ID, or a pattern with `*` and `?`.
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
