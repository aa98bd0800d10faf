//! Runs Cargo.

use std::ffi::{OsStr, OsString};
use std::process;
use std::sync::OnceLock;

use cargo_metadata::{Metadata, MetadataCommand};
use xshell::Shell;
use zigkernel_build::tool::{Diagnostic, Installs, Result};

use crate::cargo_config;

/// Chooses the CUDA release for which cudarc is built.
pub(crate) const CUDARC_VARIABLE: &str = "CUDARC_CUDA_VERSION";

/// The value of that variable for every build, where cudarc could not choose by itself.
pub(crate) static CUDARC_RELEASE: OnceLock<u32> = OnceLock::new();

/// The Cargo that started us, if one did.
fn program() -> OsString {
    std::env::var_os("CARGO").unwrap_or("cargo".into())
}

/// A Cargo command that may run for a long time, so its caller may have to cancel it.
pub(crate) fn with_arguments(
    arguments: impl IntoIterator<Item = OsString>,
    installs: Installs,
) -> process::Command {
    let mut command = process::Command::new(program());
    command.args(arguments);
    for (name, value) in cargo_config::replaced() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command.envs(CUDARC_RELEASE.get().map(|release| (CUDARC_VARIABLE, release.to_string())));
    // For the kernels of dependencies, and whatever Cargo's configuration says.
    match installs {
        Installs::Offline => _ = command.env("CARGO_NET_OFFLINE", "true"),
        _ if std::env::var_os("ZIGKERNEL_INSTALL").is_none() => {
            _ = command.env("ZIGKERNEL_INSTALL", "1")
        }
        _ => {}
    }
    command
}

/// Runs a short Cargo command and returns its output, or its failure as a diagnostic.
pub(crate) fn output(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
    let shell = Shell::new().map_err(cannot_run)?;
    let mut command = shell.cmd(program()).args(arguments).arg("--color=never");
    for (name, value) in cargo_config::replaced() {
        command = match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    let output = command.ignore_status().output().map_err(cannot_run)?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    Err(Diagnostic::error(said.strip_prefix("error: ").unwrap_or(&said)).into())
}

pub(crate) fn metadata(own_flag: &str, flags: &[String]) -> Result<Metadata> {
    let start = ["metadata", "--format-version=1", own_flag];
    let json = output(start.into_iter().chain(flags.iter().map(String::as_str)))?;
    let unreadable = |error| Diagnostic::error(format!("cannot read Cargo's metadata: {error}"));
    Ok(MetadataCommand::parse(json).map_err(unreadable)?)
}

/// The host platform. Without it, `cargo metadata` also downloads the packages of every other
/// platform.
pub(crate) fn host() -> Result<String> {
    let version = output(["-vV"])?;
    let host = version.lines().find_map(|line| line.strip_prefix("host: "));
    Ok(host.ok_or_else(|| Diagnostic::error("`cargo -vV` names no host"))?.to_owned())
}

pub(crate) fn cannot_run(error: impl std::error::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot run Cargo: {error}"))
}
