//! The session that a command's flags ask for.

use clap::ArgMatches;
use zigkernel_build::tool::{Cache, Event, Installs, Result, Session};

pub(crate) fn from_flags<'a>(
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
