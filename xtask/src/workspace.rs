//! This repository, and the programs that Cargo builds from it.

use std::path::Path;

use anyhow::{Context, Result};
use cargo_metadata::camino::Utf8PathBuf;
use cargo_metadata::{Message, Metadata, MetadataCommand};
use xshell::{Shell, cmd};

/// The crates that users get.
pub(crate) const PUBLISHED: [&str; 11] = [
    "cargo-zigkernel",
    "zigkernel",
    "zigkernel-algorithms",
    "zigkernel-build",
    "zigkernel-compiler",
    "zigkernel-device",
    "zigkernel-emulator",
    "zigkernel-fingerprint",
    "zigkernel-llvm-ir",
    "zigkernel-profile",
    "zigkernel-ptx",
];

/// A shell in the repository's top folder.
pub(crate) fn shell() -> Result<Shell> {
    let shell = Shell::new()?;
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    shell.change_dir(xtask.parent().context("xtask is not in a repository")?);
    Ok(shell)
}

pub(crate) fn metadata(shell: &Shell) -> Result<Metadata> {
    let json = cmd!(shell, "cargo metadata --format-version=1 --no-deps").read()?;
    Ok(MetadataCommand::parse(json)?)
}

pub(crate) struct Program {
    pub(crate) package: String,
    /// The name of its target.
    pub(crate) name: String,
    pub(crate) is_test: bool,
    pub(crate) is_of_example: bool,
    pub(crate) path: Utf8PathBuf,
}

pub(crate) struct Programs(pub(crate) Vec<Program>);

impl Programs {
    /// Builds all binaries and tests with the features of `cargo test --workspace`, so that nothing
    /// is compiled twice.
    pub(crate) fn build(shell: &Shell) -> Result<Self> {
        let format = "--message-format=json-render-diagnostics";
        let json =
            cmd!(shell, "cargo build --workspace --bins --tests --locked {format}").read()?;
        let metadata = metadata(shell)?;
        let examples = metadata.workspace_root.join("examples");
        let mut programs = Vec::new();
        for message in Message::parse_stream(json.as_bytes()) {
            let Message::CompilerArtifact(artifact) = message? else { continue };
            let Some(path) = artifact.executable else { continue };
            programs.push(Program {
                package: metadata[&artifact.package_id].name.to_string(),
                name: artifact.target.name,
                is_test: artifact.profile.test,
                is_of_example: artifact.manifest_path.starts_with(&examples),
                path,
            });
        }
        programs.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Self(programs))
    }

    pub(crate) fn binary(&self, name: &str) -> Result<&Program> {
        let found = self.0.iter().find(|program| !program.is_test && program.name == name);
        found.with_context(|| format!("Cargo has built no program `{name}`"))
    }

    /// The program of `tests/it`.
    pub(crate) fn main_tests(&self) -> Result<&Program> {
        let is_it =
            |program: &&Program| program.package == "zigkernel-tests" && program.name == "it";
        self.0.iter().find(is_it).context("Cargo has not built tests/it")
    }
}
