//! What each command does.

mod build;
mod completions;
mod cudarc;
mod doctor;
mod inspect;
mod lint;
mod one_file;
mod print;
mod programs;
mod setup;
mod vendor;

use std::process::ExitCode;

use clap::ArgMatches;
use zigkernel_build::tool::{Event, Result};

use crate::cargo::{Invocation, Verb};
use crate::terminal::Terminal;
use crate::{profile, scaffold, session, watch};

pub(crate) fn run(name: &str, matches: &ArgMatches, terminal: &Terminal) -> Result<ExitCode> {
    let observer = |event: Event<'_>| terminal.show(event);
    let session = || session::from_flags(matches, &observer);
    if ["build", "run", "test", "watch", "profile"].contains(&name) {
        cudarc::work_round_nvcc(&innermost(name, matches), terminal);
    }
    if let Some(verb) = Verb::from_name(name) {
        return build::run(&Invocation { verb, matches }, &session()?, terminal);
    }
    match name {
        "watch" => return watch::run(matches, terminal),
        "profile" => return profile::run(matches, &session()?, terminal),
        "ptx" => print::ptx(matches, &session()?, terminal)?,
        "ir" if matches.get_flag("passes") => print::passes()?,
        "ir" => print::ir(matches, &session()?, terminal)?,
        "bindings" => print::bindings(matches, &session()?, terminal)?,
        "inspect" => return inspect::run(matches, &session()?, terminal),
        "lint" => return lint::run(matches, terminal),
        "modules" => print::modules(matches)?,
        "new" => scaffold::new(matches, terminal)?,
        "init" => scaffold::init(matches, terminal)?,
        "setup" => setup::run(matches, &session()?, terminal)?,
        "vendor" => vendor::run(matches, &session, terminal)?,
        "doctor" => return doctor::run(matches),
        "completions" => completions::run(matches)?,
        _ => unreachable!("clap knows no other command"),
    }
    Ok(ExitCode::SUCCESS)
}

/// The Cargo command at the end of a command line, such as the `test` of `watch profile test`.
fn innermost<'a>(name: &str, matches: &'a ArgMatches) -> Invocation<'a> {
    match matches.subcommand() {
        Some((name, inner)) => innermost(name, inner),
        None => Invocation { verb: Verb::from_name(name).unwrap_or(Verb::Build), matches },
    }
}
