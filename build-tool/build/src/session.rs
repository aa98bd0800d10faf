//! What the caller of a build decides: whether to download, how many jobs, and what to show.

use std::io::{self, ErrorKind};
use std::process::{Command, Output};
use std::sync::OnceLock;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};

use crate::cache::Cache;
use crate::children::{Children, Piped};
use crate::compile::small_std;
use crate::diagnostic::{Diagnostic, Result};
use crate::limits;
use crate::toolchain::Zig;

/// Whether a missing tool may be downloaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Installs {
    /// It may.
    Allowed,
    /// The user has not asked for it, as in a build script.
    NotAsked,
    /// The user has ruled it out.
    Offline,
}

/// Something that a user may want to see as it happens.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// The download of this tool begins.
    Installing(&'a str),
    /// The installer wrote this line.
    InstallerSays(&'a str),
    /// Another process is installing this tool.
    WaitingForInstall(&'a str),
    /// This tool is now in this folder.
    Installed(&'a str, &'a Utf8Path),
    /// The package has this many kernel files.
    Planned(usize),
    /// This file is not in the cache.
    Compiling(&'a Utf8Path),
    /// This file is done, for better or worse.
    Finished(&'a Utf8Path),
    /// This command is about to run.
    Running(&'a Command),
}

/// The surroundings of one or more builds.
pub struct Session<'a> {
    /// Where tools and results are kept.
    pub cache: Cache,
    /// Whether a missing tool may be downloaded.
    pub installs: Installs,
    /// The most files to compile at once.
    pub jobs: usize,
    /// Where each job beyond the first must get a token.
    pub jobserver: Option<jobserver::Client>,
    observer: &'a (dyn Fn(Event<'_>) + Sync),
    zig: OnceLock<Result<Zig>>,
    small_std: OnceLock<Option<Utf8PathBuf>>,
    pub(crate) children: Children,
}

impl<'a> Session<'a> {
    /// A session with a job for each core.
    pub fn new(cache: Cache, installs: Installs, observer: &'a (dyn Fn(Event<'_>) + Sync)) -> Self {
        let jobs = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            cache,
            installs,
            jobs,
            jobserver: None,
            observer,
            zig: OnceLock::new(),
            small_std: OnceLock::new(),
            children: Children::default(),
        }
    }

    /// Finds Zig, or installs it, the first time that it is needed.
    pub fn zig(&self) -> Result<&Zig> {
        self.zig.get_or_init(|| Zig::find_or_install(self)).as_ref().map_err(Clone::clone)
    }

    pub(crate) fn small_std(&self) -> Option<&Utf8Path> {
        self.small_std.get_or_init(|| small_std::prepare(self)).as_deref()
    }

    pub(crate) fn tell(&self, event: Event<'_>) {
        (self.observer)(event);
    }

    /// Kills what the session has started, from any thread. Its builds then fail.
    pub fn cancel(&self) {
        self.children.cancel();
    }

    pub(crate) fn check_cancelled(&self) -> Result<()> {
        if self.children.is_cancelled() {
            Err(Diagnostic::error("the build was cancelled").into())
        } else {
            Ok(())
        }
    }

    /// Runs a compiler to its end, or to the limit on its time. A failing status is the caller's to explain.
    pub(crate) fn run(&self, command: Command) -> Result<Output> {
        self.start(command)?.finish(&[])
    }

    pub(crate) fn start(&self, command: Command) -> Result<Run<'_>> {
        self.tell(Event::Running(&command));
        let program = command.get_program().display().to_string();
        let child = self.children.start_piped(command);
        Ok(Run { child: child.map_err(|error| cannot_run(&program, &error))?, program })
    }
}

/// A program that has been started, and waits for its input.
pub(crate) struct Run<'a> {
    child: Piped<'a>,
    program: String,
}

impl Run<'_> {
    /// The limit on a compiler's time counts from here.
    pub(crate) fn finish(self, input: &[u8]) -> Result<Output> {
        self.finish_within(input, Some(limits::time()?))
    }

    pub(crate) fn finish_within(self, input: &[u8], limit: Option<Duration>) -> Result<Output> {
        Ok(self.child.output(input, limit).map_err(|error| match limit {
            Some(limit) if error.kind() == ErrorKind::TimedOut => {
                limits::out_of_time(&self.program, limit)
            }
            _ => cannot_run(&self.program, &error),
        })?)
    }
}

fn cannot_run(program: &str, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot run {program}: {error}"))
}
