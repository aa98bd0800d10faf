//! Checks of what a command prints.

use anyhow::{Result, ensure};
use xshell::Cmd;

/// Runs a command, which must exit with `code`, and returns its stdout and stderr.
pub(crate) fn exits(code: i32, command: Cmd<'_>) -> Result<String> {
    let shown = command.to_string();
    eprintln!("$ {shown}");
    let output = command.ignore_status().output()?;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let status = output.status;
    ensure!(status.code() == Some(code), "`{shown}` ended with {status}, not {code}:\n{said}");
    Ok(said)
}

pub(crate) fn mentions(text: &str, parts: &[&str]) -> Result<()> {
    for part in parts {
        ensure!(text.contains(part), "`{part}` is not in:\n{text}");
    }
    Ok(())
}
