//! `build`, `run`, `test` and `check`.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::process::{Command, ExitCode};

use zigkernel_build::tool::{Result, Session};

use crate::cargo::{self, Invocation, Verb};
use crate::kernels;
use crate::terminal::Terminal;
use crate::workspace::Workspace;

pub(super) fn run(
    invocation: &Invocation<'_>,
    session: &Session<'_>,
    terminal: &Terminal,
) -> Result<ExitCode> {
    let is_check = invocation.verb == Verb::Check;
    // When nothing has changed, even `cargo metadata` would take a large part of the time. A wrong
    // guess loses only the progress display, since the build script checks again.
    let is_done =
        !is_check && !invocation.runs_test_blocks() && session.cache.is_done(request(invocation));
    let outcome =
        if is_done { Outcome::Ready } else { compile_kernels(invocation, session, terminal)? };
    let goes_on = outcome == Outcome::Ready
        || outcome == Outcome::TestsFailed && invocation.has("no-fail-fast");
    if !goes_on || !invocation.runs_cargo() {
        terminal.build_finished(outcome != Outcome::Errors);
        return Ok(if outcome == Outcome::Ready { ExitCode::SUCCESS } else { ExitCode::FAILURE });
    }

    let command = invocation.command(session.installs);
    terminal.show_command(&command);
    let status = hand_over(command, invocation.verb).map_err(cargo::cannot_run)?;
    Ok(if outcome == Outcome::Ready { status } else { ExitCode::FAILURE })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Ready,
    TestsFailed,
    Errors,
}

/// The inputs that decide which kernels a command compiles, and how.
fn request(invocation: &Invocation<'_>) -> impl Hash {
    let selection = ["manifest-path", "package", "exclude"].map(|flag| invocation.values(flag));
    let variables = ["ZIGKERNEL_ARCH", "ZIGKERNEL_ZIG"].map(std::env::var_os);
    (
        std::env::current_dir().ok(),
        selection,
        invocation.has("workspace"),
        invocation.verb == Verb::Test,
        variables,
    )
}

/// Compiles the kernels, and reports any errors in the packages.
fn compile_kernels(
    invocation: &Invocation<'_>,
    session: &Session<'_>,
    terminal: &Terminal,
) -> Result<Outcome> {
    let workspace = Workspace::find(invocation)?;
    let compiled = kernels::compile(&workspace, invocation, session, kernels::Cubins::Here)?;
    if !compiled.report(terminal) {
        return Ok(Outcome::Errors);
    }
    compiled.summarize(invocation.verb, terminal);
    if invocation.has("device") && !compiled.has_tests() {
        terminal.status("Tested", "nothing: no Zig file in a kernels folder has a `test` block");
    }
    if !compiled.report_tests(terminal) {
        return Ok(Outcome::TestsFailed);
    }
    // A build that failed may not have got to all of its inputs, and `check` leaves packages out.
    if !compiled.is_complete() || workspace.leaves_some_out(invocation) {
        return Ok(Outcome::Ready);
    }

    let files = compiled.inputs.iter().map(|input| &*input.path);
    let in_kernels = |folder: &&camino::Utf8Path| {
        compiled.folders.iter().any(|kernels| folder.starts_with(kernels))
    };
    let files_and_folders = files
        .flat_map(|file| [file].into_iter().chain(file.ancestors().skip(1).take_while(in_kernels)));
    let paths: BTreeSet<_> =
        files_and_folders.map(ToOwned::to_owned).chain(workspace.manifests()).collect();
    session.cache.note_done(request(invocation), &Vec::from_iter(paths));
    Ok(Outcome::Ready)
}

fn hand_over(mut command: Command, verb: Verb) -> std::io::Result<ExitCode> {
    // The program then receives signals directly, and its exit status is the command's.
    #[cfg(unix)]
    if verb == Verb::Run {
        return Err(std::os::unix::process::CommandExt::exec(&mut command));
    }
    Ok(match command.status()?.code() {
        Some(0) => ExitCode::SUCCESS,
        Some(code) if verb == Verb::Run => ExitCode::from(u8::try_from(code).unwrap_or(1)),
        _ => ExitCode::FAILURE,
    })
}
