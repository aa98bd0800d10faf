//! Which packages a Cargo command would build, and which of those have kernels.

use std::process::Stdio;

use cargo_metadata::{DependencyKind, Metadata, MetadataCommand, Package};
use zigkernel_build::tool::{Diagnostic, Result};

use crate::cargo::{self, Invocation, Verb};

pub(crate) struct Workspace {
    pub(crate) metadata: Metadata,
}

impl Workspace {
    pub(crate) fn find(invocation: &Invocation<'_>) -> Result<Self> {
        let mut command = cargo::program();
        command
            .args(["metadata", "--no-deps", "--format-version=1", "--color=never"])
            .stdin(Stdio::null());
        command.args(invocation.forward(["manifest-path", "config", "unstable", "offline"]));
        let output = command
            .output()
            .map_err(|error| Diagnostic::error(format!("cannot run Cargo: {error}")))?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(Diagnostic::error(said.strip_prefix("error: ").unwrap_or(&said)).into());
        }
        let metadata = MetadataCommand::parse(String::from_utf8_lossy(&output.stdout));
        Ok(Self {
            metadata: metadata.map_err(|error| {
                Diagnostic::error(format!("cannot read Cargo's metadata: {error}"))
            })?,
        })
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
