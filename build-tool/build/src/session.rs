//! What the caller of a build decides: whether to download, how many jobs, and what to show.

use std::process::{Command, Output};
use std::sync::OnceLock;

use camino::{Utf8Path, Utf8PathBuf};
use zigkernel_compiler::diagnostic::Result;
use zigkernel_compiler::process::{Children, Run};

use crate::cache::Cache;

/// Whether a missing tool may be downloaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Installs {
    /// Downloads are allowed.
    Allowed,
    /// The user has not asked for downloads, as in a build script.
    NotAsked,
    /// The user has forbidden downloads.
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
    /// This file is done, whether it compiled or failed.
    Finished(&'a Utf8Path),
    /// This command is about to run.
    Running(&'a Command),
}

/// A Zig of a supported version.
#[derive(Clone, Debug)]
pub struct Zig {
    /// The executable.
    pub path: Utf8PathBuf,
    /// Such as `0.17.1`.
    pub version: String,
    /// Whether it is the pinned Zig that zigkernel installs.
    pub is_own: bool,
}

/// The cache, tools and limits shared by one or more builds.
pub struct Session<'a> {
    /// Where tools and results are kept.
    pub cache: Cache,
    /// Whether a missing tool may be downloaded.
    pub installs: Installs,
    /// The most files to compile at once.
    pub jobs: usize,
    /// The jobserver from which each job beyond the first must get a token.
    pub jobserver: Option<jobserver::Client>,
    observer: &'a (dyn Fn(Event<'_>) + Sync),
    pub(crate) found_zig: OnceLock<Result<Zig>>,
    pub(crate) small_std_folder: OnceLock<Option<Utf8PathBuf>>,
    pub(crate) std_for_tests: OnceLock<Result<Utf8PathBuf>>,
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
            found_zig: OnceLock::new(),
            small_std_folder: OnceLock::new(),
            std_for_tests: OnceLock::new(),
            children: Children::default(),
        }
    }

    pub(crate) fn tell(&self, event: Event<'_>) {
        (self.observer)(event);
    }

    /// Kills what the session has started, from any thread. Its builds then fail.
    pub fn cancel(&self) {
        self.children.cancel();
    }

    /// Runs a compiler until it exits or times out. The caller must report a failing exit status.
    pub(crate) fn run(&self, command: Command) -> Result<Output> {
        self.start(command)?.finish(&[])
    }

    /// Runs a user's tests, with no timeout. `cancel` kills the program, but not its children.
    pub fn run_tests(&self, command: Command, input: &[u8]) -> Result<Output> {
        self.start(command)?.wait(input)
    }

    pub(crate) fn start(&self, mut command: Command) -> Result<Run<'_>> {
        // Zig's variables, such as ZIG_LIB_DIR, change what it does, and no cache key covers them.
        // Those for its caches change no output, and may name the only writable folders.
        let is_stray = |name: &str| name.starts_with("ZIG_") && !name.ends_with("_CACHE_DIR");
        let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        for name in names.filter(|name| is_stray(name)) {
            command.env_remove(name);
        }
        self.tell(Event::Running(&command));
        Run::start(&self.children, command)
    }
}
