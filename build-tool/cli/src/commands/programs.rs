//! Asks another program a short question.

use xshell::Shell;

/// What a program prints, as an error if it fails; `None` if it is not there.
pub(super) fn answer(program: &str, arguments: &[&str]) -> Option<Result<String, String>> {
    let output = Shell::new().ok()?.cmd(program).args(arguments).ignore_status().output().ok()?;
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim().to_owned();
    Some(if output.status.success() { Ok(text) } else { Err(text) })
}
