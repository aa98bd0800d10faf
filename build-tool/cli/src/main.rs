//! `cargo zigkernel`: builds Zig GPU kernels for Rust programs.

mod cargo;
mod cli;
mod commands;
mod json;
mod terminal;
mod workspace;

use std::process::ExitCode;

use terminal::Terminal;

fn main() -> ExitCode {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    // Cargo passes the subcommand's own name.
    if arguments.get(1).is_some_and(|name| name == "zigkernel") {
        arguments.remove(1);
    }
    let matches = cli::command().get_matches_from(arguments);
    let Some((name, matches)) = matches.subcommand() else { return ExitCode::from(2) };

    let terminal = Terminal::new(matches);
    commands::run(name, matches, &terminal).unwrap_or_else(|error| {
        terminal.report(&error, None);
        ExitCode::FAILURE
    })
}
