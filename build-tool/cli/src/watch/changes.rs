//! Waits for files to change.
//!
//! A file system event only triggers a scan. Changes are found by comparing contents, so it does
//! not matter how an editor saves, or whether events were merged or lost.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use zigkernel_build::tool::{Diagnostic, Input, Key, Result, Stamp};

use super::scope::{Listing, Scope};
use crate::terminal::Terminal;

/// Debouncing: a save is over once the files have been quiet this long. A continuous stream of
/// events is cut short.
const QUIET: Duration = Duration::from_millis(25);
const LONGEST_BURST: Duration = Duration::from_millis(500);

const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// The coarsest mtime resolution of any file system. A file modified more recently can change
/// without its stamp changing.
const CLOCK_TICK: Duration = Duration::from_secs(2);

pub(super) enum Interruption {
    Changed(BTreeSet<Utf8PathBuf>),
    Quit,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sensitivity {
    NewContents,
    /// Any write counts. Used during a build, which may have read a file between two saves.
    AnyWrite,
}

enum Signal {
    Event(notify::Result<notify::Event>),
    Quit,
}

#[derive(Clone, Copy)]
struct State {
    stamp: Option<Stamp>,
    content: Option<Key>,
    /// Whether an unchanged stamp proves that the content is unchanged.
    is_settled: bool,
}

pub(super) struct Changes<'a> {
    scope: Scope,
    files: BTreeMap<Utf8PathBuf, State>,
    folders: BTreeSet<Utf8PathBuf>,
    /// `None` when polling.
    watcher: Option<RecommendedWatcher>,
    polls: bool,
    next_look: Option<Instant>,
    /// Whether the last interruption changed no contents. Without this, a build that rewrites a
    /// source with the same text would restart for ever.
    was_only_rewritten: bool,
    signals: (Sender<Signal>, Receiver<Signal>),
    terminal: &'a Terminal,
}

impl<'a> Changes<'a> {
    pub(super) fn new(polls: bool, terminal: &'a Terminal) -> Result<Self> {
        let signals = mpsc::channel();
        let sender = signals.0.clone();
        ctrlc::set_handler(move || _ = sender.send(Signal::Quit))
            .map_err(|error| Diagnostic::error(format!("cannot catch Ctrl-C: {error}")))?;
        #[cfg(unix)]
        catch_quit();
        let (scope, files, folders) = Default::default();
        Ok(Self {
            scope,
            files,
            folders,
            watcher: None,
            polls,
            next_look: None,
            was_only_rewritten: false,
            signals,
            terminal,
        })
    }

    /// Watches `scope` as it is now, and the inputs of the last build. Returns the files that
    /// changed.
    pub(super) fn restart(&mut self, mut scope: Scope) -> BTreeSet<Utf8PathBuf> {
        scope.inputs = std::mem::take(&mut self.scope.inputs);
        self.scope = scope;
        self.look(Sensitivity::NewContents)
    }

    /// Watches the files that a build read, comparing against the contents that it saw. An
    /// incomplete build may not have reached all of the earlier inputs.
    pub(super) fn add_inputs(&mut self, inputs: &[Input], is_complete: bool) {
        if is_complete {
            self.scope.inputs.clear();
        }
        for Input { path, content } in inputs {
            self.scope.inputs.insert(path.clone());
            let state = State { stamp: Stamp::of(path), content: *content, is_settled: false };
            self.files.entry(path.clone()).or_insert(state);
        }
        self.next_look = Some(Instant::now());
    }

    /// Polls `done` and returns its first result, unless something else interrupts the wait.
    pub(super) fn wait<T>(
        &mut self,
        sensitivity: Sensitivity,
        mut done: impl FnMut() -> Option<T>,
    ) -> std::result::Result<T, Interruption> {
        let interval =
            Duration::from_millis(if sensitivity == Sensitivity::AnyWrite { 3 } else { 50 });
        loop {
            let result = done();
            let has_event =
                self.settle(if result.is_some() { Duration::ZERO } else { interval })?;
            let is_due = self.next_look.is_some_and(|time| time <= Instant::now())
                || self.polls && result.is_some();
            if has_event || is_due {
                let changed = self.look(sensitivity);
                if !changed.is_empty() {
                    return Err(Interruption::Changed(changed));
                }
            }
            if let Some(result) = result {
                return Ok(result);
            }
        }
    }

    /// Whether a relevant event arrived within `patience`. If so, waits for the burst of events to
    /// end.
    fn settle(&mut self, patience: Duration) -> std::result::Result<bool, Interruption> {
        let (mut deadline, mut burst_end) = (Instant::now() + patience, None);
        while let Ok(signal) =
            self.signals.1.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            let now = Instant::now();
            match signal {
                Signal::Quit => return Err(Interruption::Quit),
                Signal::Event(Ok(event)) if !self.matters(&event) => {}
                Signal::Event(_) => {
                    deadline = (now + QUIET).min(*burst_end.get_or_insert(now + LONGEST_BURST))
                }
            }
            if burst_end.is_some_and(|end| now >= end) {
                break;
            }
        }
        Ok(burst_end.is_some())
    }

    fn matters(&self, event: &notify::Event) -> bool {
        let matters = |path: &Utf8Path| {
            let leads_to_file = self
                .files
                .range(path.to_owned()..)
                .next()
                .is_some_and(|(file, _)| file.starts_with(path));
            leads_to_file
                || self.scope.is_source(path)
                || self.folders.contains(path)
                || path.is_dir()
        };
        let mut paths = event.paths.iter().filter_map(|path| Utf8Path::from_path(path));
        event.need_rescan() || !matches!(event.kind, EventKind::Access(_)) && paths.any(matters)
    }

    /// Compares the files with the previous scan.
    fn look(&mut self, sensitivity: Sensitivity) -> BTreeSet<Utf8PathBuf> {
        let listing = self.list_and_watch();
        let mut before = std::mem::take(&mut self.files);
        let (mut changed, mut rewritten) = (BTreeSet::new(), BTreeSet::new());
        for path in listing.files {
            let old = before.remove(&path);
            let new = State::of(&path, old);
            let (old_stamp, old_content) = old.map_or((None, None), |old| (old.stamp, old.content));
            if new.content != old_content {
                changed.insert(path.clone());
            } else if new.stamp != old_stamp {
                rewritten.insert(path.clone());
            }
            self.files.insert(path, new);
        }
        // The remaining files were deleted, or have only left the scope.
        changed.extend(
            before
                .into_iter()
                .filter(|(path, old)| old.content.is_some() && !path.exists())
                .map(|(path, _)| path),
        );
        self.next_look = self.polls.then(|| Instant::now() + POLL_INTERVAL);

        let counts_writes = sensitivity == Sensitivity::AnyWrite && !self.was_only_rewritten;
        if !changed.is_empty() {
            self.was_only_rewritten = false;
        } else if counts_writes && !rewritten.is_empty() {
            self.was_only_rewritten = true;
            return rewritten;
        }
        changed
    }

    /// Lists the files after their folders are watched, so that no new file is missed in between.
    /// The watches are recreated, since a replaced folder loses its watch.
    fn list_and_watch(&mut self) -> Listing {
        let mut listing = self.scope.list();
        while !self.polls {
            self.folders = listing.folders;
            match self.watch_folders() {
                Ok(watcher) => self.watcher = Some(watcher),
                Err(error) => {
                    self.terminal.note(format_args!(
                        "polling, because the system cannot report changes: {error}"
                    ));
                    (self.watcher, self.polls) = (None, true);
                }
            }
            listing = self.scope.list();
            if listing.folders == self.folders {
                break;
            }
        }
        listing
    }

    fn watch_folders(&self) -> notify::Result<RecommendedWatcher> {
        let sender = self.signals.0.clone();
        let mut watcher =
            notify::recommended_watcher(move |event| _ = sender.send(Signal::Event(event)))?;
        for folder in &self.folders {
            match watcher.watch(folder.as_std_path(), RecursiveMode::NonRecursive) {
                Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                    return Err(error);
                }
                // A folder that has just gone, or that we may not read, has nothing to report.
                _ => {}
            }
        }
        Ok(watcher)
    }
}

/// `ctrlc` does not handle `SIGQUIT`, which would kill us but not the program, since that runs in
/// its own session.
#[cfg(unix)]
fn catch_quit() {
    extern "C" fn terminate(_: libc::c_int) {
        // SAFETY: `raise` may be called in a signal handler.
        unsafe { libc::raise(libc::SIGTERM) };
    }
    // SAFETY: the handler has the type that `signal` expects, and does nothing else.
    unsafe { libc::signal(libc::SIGQUIT, terminate as *const () as libc::sighandler_t) };
}

impl State {
    fn of(path: &Utf8Path, old: Option<Self>) -> Self {
        let stamp = Stamp::of(path);
        old.filter(|old| old.is_settled && old.stamp == stamp).unwrap_or_else(|| Self {
            stamp,
            is_settled: stamp.is_none_or(|stamp| stamp.modified + CLOCK_TICK < SystemTime::now()),
            content: Input::content_of(path),
        })
    }
}
