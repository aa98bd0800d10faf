//! What each command does.

mod build;
mod print;
mod setup;

use std::process::ExitCode;

use clap::ArgMatches;
use zigkernel_build::tool::{Cache, Event, Installs, Result, Session};

use crate::cargo::{Invocation, Verb};
use crate::terminal::Terminal;

pub(crate) fn run(name: &str, matches: &ArgMatches, terminal: &Terminal) -> Result<ExitCode> {
    let observer = |event: Event<'_>| terminal.show(event);
    let is_offline = matches.get_flag("offline")
        || matches.get_flag("frozen")
        || std::env::var_os("CARGO_NET_OFFLINE").is_some_and(|value| value == "true");
    let installs = if is_offline { Installs::Offline } else { Installs::Allowed };
    let session = Session::new(Cache::of_user()?, installs, &observer);

    if let Some(verb) = Verb::from_name(name) {
        return build::run(&Invocation { verb, matches }, session, terminal);
    }
    match name {
        "ptx" => print::ptx(matches, &session, terminal)?,
        "bindings" => print::bindings(matches, &session, terminal)?,
        "setup" => setup::run(matches, &session, terminal)?,
        _ => unreachable!("clap knows no other command"),
    }
    Ok(ExitCode::SUCCESS)
}
