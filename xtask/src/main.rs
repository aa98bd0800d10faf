//! The maintainers' tasks. docs/testing.md says when to use which.

mod expect;
mod imports;
mod install;
mod lint;
mod portability;
mod rehearse;
mod ship;
mod slow;
mod workspace;

use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result};
use xshell::Shell;

struct Task {
    name: &'static str,
    about: &'static str,
    run: fn(&Shell) -> Result<()>,
}

/// What `ci` runs, in this order.
const CHECKS: [Task; 5] = [
    Task {
        name: "lint",
        about: "Check the formatting and the imports, and run clippy",
        run: lint::run,
    },
    Task { name: "slow", about: "Run the second tier of the tests", run: slow::run },
    Task {
        name: "rehearse",
        about: "Make the pack for a GPU machine, and try it on the emulator",
        run: rehearse::run,
    },
    Task {
        name: "install",
        about: "Install the last commit and the packed crates as a new user would",
        run: install::run,
    },
    Task {
        name: "portability",
        about: "Check for Windows, macOS, the oldest Rust, rustdoc and candle",
        run: portability::run,
    },
];

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let named = |name| CHECKS.iter().find(|task| name == task.name);
    let result = match &arguments[..] {
        [name] if name == "ci" => run_all(&CHECKS),
        [name] if let Some(task) = named(name) => run_all([task]),
        [name, folder] if name == "ship" && !folder.to_string_lossy().starts_with('-') => {
            ship::run(folder.as_ref())
        }
        [.., last] if last == "--help" || last == "-h" => {
            print!("{}", usage());
            Ok(())
        }
        _ => {
            eprint!("{}", usage());
            return ExitCode::from(2);
        }
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run_all<'a>(tasks: impl IntoIterator<Item = &'a Task>) -> Result<()> {
    for task in tasks {
        let start = Instant::now();
        eprintln!("\n== {}", task.about);
        (task.run)(&workspace::shell()?)
            .with_context(|| format!("`cargo xtask {}` failed", task.name))?;
        eprintln!("== `{}` passed in {} s", task.name, start.elapsed().as_secs());
    }
    Ok(())
}

fn usage() -> String {
    let line = |name: &str, about: &str| format!("  {name:<14}{about}\n");
    let mut usage = "Usage: cargo xtask TASK\n\n".to_owned();
    usage += &line("ship FOLDER", "Fill a new folder with all that should run on a GPU machine");
    usage += &line("ci", "Run each of the tasks below");
    usage.extend(CHECKS.iter().map(|task| line(task.name, task.about)));
    usage
}
