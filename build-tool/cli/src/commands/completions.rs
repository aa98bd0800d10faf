//! `completions`: a script with which a shell completes `cargo zigkernel`.

use clap::{ArgMatches, Command};
use clap_complete::{Shell, generate};
use zigkernel_build::tool::Result;

use crate::terminal::print;

/// Cargo's completion knows only built-in subcommands, so this script wraps it.
const BASH_GLUE: &str = r#"
_cargo_with_zigkernel() {
    if [[ ${COMP_WORDS[1]} == zigkernel && $COMP_CWORD -gt 1 ]]; then
        local COMP_WORDS=(cargo_zigkernel "${COMP_WORDS[@]:2}") COMP_CWORD=$((COMP_CWORD - 1))
        _cargo_zigkernel cargo_zigkernel "${@:2}"
    elif declare -F _cargo >/dev/null; then
        _cargo "$@"
    fi
}
declare -F _cargo >/dev/null || ! declare -F _completion_loader >/dev/null || _completion_loader cargo
complete -F _cargo_with_zigkernel -o bashdefault -o default cargo
"#;

pub(super) fn run(matches: &ArgMatches) -> Result<()> {
    let shell = matches.get_one("shell").copied().unwrap_or(Shell::Bash);
    let ours = crate::cli::command();
    let (mut command, name, glue) = match shell {
        Shell::Bash => (ours.name("cargo_zigkernel"), "cargo_zigkernel", BASH_GLUE),
        // fish merges all completions that are registered for a command.
        Shell::Fish => (
            Command::new("cargo").disable_help_flag(true).subcommand(ours.name("zigkernel")),
            "cargo",
            "",
        ),
        // Cargo's zsh completion delegates to the completion for `cargo-zigkernel`.
        _ => (ours, "cargo-zigkernel", ""),
    };
    let mut script = Vec::new();
    generate(shell, &mut command, name, &mut script);
    print(&(String::from_utf8_lossy(&script) + glue))
}
