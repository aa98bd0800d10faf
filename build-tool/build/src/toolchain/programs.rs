//! Finds programs on this machine.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsStr;
use std::process::Command;

use camino::Utf8PathBuf;
use zigkernel_compiler::diagnostic::{Diagnostic, Result};
use zigkernel_compiler::files::{utf8, variable};

/// The program that an environment variable names, by its path or as a command.
pub(super) fn chosen_by(name: &str) -> Option<Result<Utf8PathBuf>> {
    let value = variable(name)?;
    Some(which::which(&value).map_or_else(
        |_| {
            let error = Diagnostic::error(format!("{name} is `{value}`, which is not a program"));
            Err(error
                .help(format!("set it to the absolute path of the executable, or unset {name}"))
                .into())
        },
        |path| utf8(std::path::absolute(&path).unwrap_or(path)),
    ))
}

pub(super) fn on_path(command: &str) -> impl Iterator<Item = Utf8PathBuf> {
    let found = which::which_all(command).into_iter().flatten();
    found.filter_map(|path| utf8(std::path::absolute(path).ok()?).ok())
}

pub(super) fn command(program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments);
    command
}

pub(super) fn executable(path: &str) -> String {
    format!("{path}{EXE_SUFFIX}")
}

/// The commands that may start Python.
pub(super) const PYTHONS: [&str; 3] = ["python3", "python", "py"];
