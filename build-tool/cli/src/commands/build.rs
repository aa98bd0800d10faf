//! `build`, `run`, `test` and `check`.
//!
//! Compiling here fills the cache, with progress and errors that Cargo would hide. The package's
//! build script then takes its kernels from that cache, if it is this same tool, or else compiles
//! them itself. So the CLI can never hand a package what its own `zigkernel-build` would not make.

use std::process::{Command, ExitCode};
use std::time::Instant;

use cargo_metadata::Package;
use zigkernel_build::tool::{
    Config, Diagnostic, Installs, KernelModule, Nvidia, Result, Session, assemble, build_package,
};

use crate::cargo::{self, Invocation, Verb};
use crate::terminal::{Terminal, count};
use crate::workspace::{Workspace, has_kernels};

pub(super) fn run(
    invocation: &Invocation<'_>,
    mut session: Session<'_>,
    terminal: &Terminal,
) -> Result<ExitCode> {
    session.jobs = jobs(invocation, session.jobs)?;
    let succeeded = compile_kernels(invocation, &session, terminal)?;
    if !succeeded || invocation.verb == Verb::Check {
        terminal.build_finished(succeeded);
        return Ok(if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE });
    }

    let mut command = cargo::program();
    command.args(invocation.arguments());
    // For the kernels of dependencies, and whatever Cargo's configuration says.
    match session.installs {
        Installs::Offline => _ = command.env("CARGO_NET_OFFLINE", "true"),
        _ if std::env::var_os("ZIGKERNEL_INSTALL").is_none() => {
            _ = command.env("ZIGKERNEL_INSTALL", "1")
        }
        _ => {}
    }
    terminal.show_command(&command);
    Ok(hand_over(command, invocation.verb)
        .map_err(|error| Diagnostic::error(format!("cannot run Cargo: {error}")))?)
}

/// Reports the errors in the packages itself, and returns whether there were none.
fn compile_kernels(
    invocation: &Invocation<'_>,
    session: &Session<'_>,
    terminal: &Terminal,
) -> Result<bool> {
    let started = Instant::now();
    let workspace = Workspace::find(invocation)?;
    let packages: Vec<_> =
        workspace.selected(invocation).into_iter().filter(|package| has_kernels(package)).collect();
    let is_check = invocation.verb == Verb::Check;
    if is_check && packages.is_empty() {
        let help = "a package with kernels has `zigkernel-build` among its [build-dependencies]";
        return Err(Diagnostic::error("no package with kernels is selected").help(help).into());
    }

    let ptxas = if is_check { Nvidia::find_ptxas(session)? } else { None };
    let compile = |package: &Package| -> Result<Vec<KernelModule>> {
        let config = Config::read(&package.manifest_path)?;
        let modules = build_package(session, &config).modules?;
        ptxas.iter().try_for_each(|ptxas| assemble(session, ptxas, &config, &modules))?;
        Ok(modules)
    };
    let (mut modules, mut succeeded) = (Vec::new(), true);
    for package in packages {
        match compile(package) {
            Ok(compiled) => modules.extend(compiled),
            Err(error) => {
                terminal.report(&error, Some((package, &workspace.metadata.workspace_root)));
                succeeded = false;
            }
        }
    }
    terminal.end_progress();

    if succeeded && (is_check || modules.iter().any(|module| module.was_compiled)) {
        let kernels = count(modules.iter().map(KernelModule::kernel_count).sum(), "kernel");
        let checked = if ptxas.is_some() { ", accepted by ptxas," } else { "" };
        let summary = format!(
            "{kernels} from {}{checked} in {:.2?}",
            count(modules.len(), "file"),
            started.elapsed()
        );
        terminal.status(if is_check { "Checked" } else { "Compiled" }, summary);
    }
    if succeeded && is_check && ptxas.is_none() {
        terminal.note(
            "the PTX was not assembled; `cargo zigkernel setup --nvidia` installs ptxas for that",
        );
    }
    Ok(succeeded)
}

/// As Cargo reads it: a negative number counts back from the number of cores.
fn jobs(invocation: &Invocation<'_>, cores: usize) -> Result<usize> {
    let given = invocation.values("jobs").pop().or_else(|| std::env::var("CARGO_BUILD_JOBS").ok());
    match given.as_deref().filter(|&jobs| jobs != "default").map(str::parse::<isize>) {
        None => Ok(cores),
        Some(Ok(jobs @ 1..)) => Ok(jobs.unsigned_abs()),
        Some(Ok(fewer @ ..=-1)) => Ok(cores.saturating_add_signed(fewer).max(1)),
        Some(_) => {
            Err(Diagnostic::error("the number of jobs must be a whole number other than 0").into())
        }
    }
}

fn hand_over(mut command: Command, verb: Verb) -> std::io::Result<ExitCode> {
    // The program's signals and exit status are then its own.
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
