//! What each command does.

mod build;
mod completions;
mod cudarc;
mod doctor;
mod inspect;
mod lint;
mod one_file;
mod print;
mod setup;
mod vendor;

use std::process::ExitCode;

use clap::ArgMatches;
use zigkernel_build::tool::{Cache, Event, Installs, Result, Session};

use crate::cargo::{Invocation, Verb};
use crate::terminal::Terminal;
use crate::{scaffold, watch};

pub(crate) fn run(name: &str, matches: &ArgMatches, terminal: &Terminal) -> Result<ExitCode> {
    let observer = |event: Event<'_>| terminal.show(event);
    let session = || session(matches, &observer);
    if let Some(verb) = Verb::from_name(name) {
        return build::run(&Invocation { verb, matches }, &session()?, terminal);
    }
    match name {
        "watch" => return watch::run(matches, terminal),
        "ptx" => print::ptx(matches, &session()?, terminal)?,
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

pub(crate) fn session<'a>(
    matches: &ArgMatches,
    observer: &'a (dyn Fn(Event<'_>) + Sync),
) -> Result<Session<'a>> {
    let is_offline = matches.get_flag("offline")
        || matches.get_flag("frozen")
        || std::env::var_os("CARGO_NET_OFFLINE").is_some_and(|value| value == "true");
    let installs = if is_offline { Installs::Offline } else { Installs::Allowed };
    let mut session = Session::new(Cache::of_user()?, installs, observer);
    if let Ok(Some(&jobs)) = matches.try_get_one::<isize>("jobs") {
        // As in Cargo, a negative number counts back from the number of cores.
        session.jobs = if jobs > 0 {
            jobs.unsigned_abs()
        } else {
            session.jobs.saturating_add_signed(jobs).max(1)
        };
    }
    Ok(session)
}
