//! `profile`: runs a program or its tests on the emulator, and reports on what their kernels did.

mod changes;
mod html;
mod json;
mod recording;
mod roofline;

use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::ArgMatches;
pub(crate) use recording::Recording;
use zigkernel_build::tool::{Diagnostic, Result, Session};
use zigkernel_profile::Profile;

use crate::cargo::{self, Invocation, Verb};
use crate::kernels;
use crate::terminal::{Terminal, print};
use crate::workspace::Workspace;

pub(crate) fn run(
    matches: &ArgMatches,
    session: &Session<'_>,
    terminal: &Terminal,
) -> Result<ExitCode> {
    let invocation = match invocation(matches, "profile") {
        Ok(invocation) => invocation,
        Err(mistake) => {
            terminal.report(&[mistake], None);
            return Ok(ExitCode::from(2));
        }
    };
    let workspace = Workspace::find(&invocation)?;
    let compiled = kernels::compile(&workspace, &invocation, session, kernels::Cubins::Here)?;
    if !compiled.report(terminal) || !compiled.report_tests(terminal) {
        return Ok(ExitCode::FAILURE);
    }
    compiled.summarize(invocation.verb, terminal);

    let recording = Recording::new()?;
    let mut command = recording.command(&invocation, session.installs, terminal);
    terminal.show_command(&command);
    // Ctrl-C then ends only the program, and what it has done so far is reported.
    _ = ctrlc::set_handler(|| {});
    let has_passed = command.status().map_err(cargo::cannot_run)?.success();
    let profile = recording.finish(&workspace, &invocation, &compiled.into_code(), session)?;
    if has_passed || !profile.kernels.is_empty() {
        show(&profile, None, &invocation, terminal)?;
    }
    if !has_passed && !profile.kernels.is_empty() {
        terminal.warn(
            "the program has failed or was stopped, so this report covers only the launches \
            that had ended",
        );
    }
    Ok(if has_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// `words` are those of the command up to its verb.
pub(crate) fn invocation<'a>(
    matches: &'a ArgMatches,
    words: &str,
) -> std::result::Result<Invocation<'a>, Diagnostic> {
    let invocation = Invocation::with_default(Verb::Run, matches, words)?;
    if invocation.has("device") {
        return Err(Diagnostic::error("`profile` cannot run `test` blocks as kernels")
            .help("leave `--device` out"));
    }
    if let Some(path) = invocation.matches.get_one::<Utf8PathBuf>("html")
        && !matches!(path.extension(), Some("html" | "htm"))
        && (path.is_file() || Verb::from_name(path.as_str()).is_some())
    {
        let error = Diagnostic::error(format!(
            "`{path}` does not end in `.html`, so the report is not written there"
        ));
        return Err(error.help("write `--html profile.html`"));
    }
    Ok(invocation)
}

/// Prints the profile. With an `earlier` profile, prints the changes instead of the tables.
pub(crate) fn show(
    profile: &Profile,
    earlier: Option<&Profile>,
    invocation: &Invocation<'_>,
    terminal: &Terminal,
) -> Result<()> {
    if profile.kernels.is_empty() {
        let error = Diagnostic::error(
            "no kernel was launched on the emulator, so there is nothing to report",
        );
        return Err(error.help("choose a program or a test that launches one, in a context from `zigkernel::context`").into());
    }
    print(&match earlier {
        _ if terminal.is_json() => format!("{}\n", json::of(profile)),
        Some(earlier) => {
            format!("\n{}\n{}", changes::between(earlier, profile), profile.findings_as_text())
        }
        None => format!("\n{profile}"),
    })?;
    if earlier.is_none() && profile.kernels.iter().all(|kernel| kernel.assembly.is_none()) {
        terminal.note("only ptxas knows the registers and spills; `cargo zigkernel setup --nvidia` installs it");
    }
    if let Some(path) = invocation.matches.get_one::<Utf8PathBuf>("html") {
        let write = || {
            std::fs::create_dir_all(path.parent().unwrap_or(path))?;
            std::fs::write(path, html::page(profile))
        };
        write().map_err(|error| Diagnostic::io("write", path, error))?;
        terminal.status("Wrote", path);
    }
    Ok(())
}
