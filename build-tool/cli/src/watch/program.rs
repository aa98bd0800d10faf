//! The program under `watch run`, and which edits it can take without a restart.

use std::collections::{BTreeMap, BTreeSet};
use std::process::{Command, ExitStatus};
use std::rc::Rc;

use camino::Utf8PathBuf;
use tempfile::TempDir;
use zigkernel_build::tool::{Code, Diagnostic, Error, Mailbox, Result};

use super::group::Group;
use crate::cargo;
use crate::workspace::Workspace;

/// A program that is ready to start, and what it was built from.
pub(super) struct Build {
    pub(super) command: Command,
    pub(super) workspace: Rc<Workspace>,
    pub(super) modules: Vec<Code>,
}

pub(super) struct Program {
    /// Declared first, so that the processes exit before their mailbox is deleted.
    group: Group,
    mailbox: Mailbox,
    _mailbox_folder: TempDir,
    /// `None` once anything but Zig has changed. Rust may include a file that a kernel embeds.
    workspace: Option<Rc<Workspace>>,
    /// The kernel files that the program last accepted, by ID.
    running: BTreeMap<String, Code>,
    /// The IDs for which the program may have different code. At first that is all of them, since
    /// `cargo run` builds once more.
    unconfirmed: BTreeSet<String>,
    has_new_code: bool,
}

impl Program {
    pub(super) fn start(Build { mut command, workspace, modules }: Build) -> Result<Self> {
        let failed = |error| Diagnostic::error(format!("cannot use a temporary folder: {error}"));
        let folder = TempDir::with_prefix("zigkernel-reload-").map_err(failed)?;
        let path = camino::absolute_utf8(folder.path()).map_err(failed)?;
        command.env(Mailbox::VARIABLE, &path);
        Ok(Self {
            group: Group::spawn(command).map_err(cargo::cannot_run)?,
            mailbox: Mailbox::new(&path),
            _mailbox_folder: folder,
            workspace: Some(workspace),
            unconfirmed: modules.iter().map(|module| module.id.clone()).collect(),
            running: modules.into_iter().map(|module| (module.id.clone(), module)).collect(),
            has_new_code: false,
        })
    }

    pub(super) fn exit_status(&mut self) -> Option<ExitStatus> {
        self.group.exit_status()
    }

    /// Whether the last edit has yet to be run.
    pub(super) fn has_unused_code(&self) -> bool {
        self.has_new_code && !self.mailbox.was_used()
    }

    pub(super) fn has_faulted(&self) -> bool {
        self.mailbox.has_faulted()
    }

    pub(super) fn note_changes(&mut self, paths: &BTreeSet<Utf8PathBuf>) {
        if paths.iter().any(|path| path.extension() != Some("zig")) {
            self.workspace = None;
        }
    }

    /// The program's workspace, as long as only kernels have changed.
    pub(super) fn workspace(&self) -> Option<Rc<Workspace>> {
        self.workspace.clone()
    }

    /// Posts the `modules` that changed to the mailbox, and returns them. `None` if a restart is
    /// needed.
    pub(super) fn offer<'m>(&mut self, modules: &'m [Code]) -> Result<Option<Vec<&'m Code>>> {
        let ids: BTreeSet<_> = modules.iter().map(|module| module.id.clone()).collect();
        if !ids.iter().eq(self.running.keys()) {
            return Ok(None);
        }
        let differs = |module: &&Code| self.running[&module.id].images != module.images;
        // An answer about any file of a package shows that the program can reload, and that the
        // package's build script uses this build of zigkernel. The other files will be up to date
        // when they are loaded.
        let answered = modules.iter().filter(|module| !self.mailbox.answers(&module.id).is_empty());
        let followed: BTreeSet<_> = answered.map(|module| &module.package).collect();
        if followed.is_empty()
            || modules.iter().filter(differs).any(|module| !followed.contains(&module.package))
        {
            return Ok(None);
        }
        self.has_new_code = modules.iter().any(|module| differs(&module));
        self.unconfirmed.extend(modules.iter().filter(differs).map(|module| module.id.clone()));
        let offered: Vec<_> =
            modules.iter().filter(|module| self.unconfirmed.contains(&module.id)).collect();
        self.mailbox.post(&offered)?;
        Ok(Some(offered))
    }

    /// The result of an offer, once every process has answered.
    pub(super) fn reload_result(&mut self, offered: &[&Code]) -> Option<Result<()>> {
        let answers: Vec<_> =
            offered.iter().map(|module| self.mailbox.answers(&module.id)).collect();
        if !answers.iter().flatten().all(|answer| answer.is_current) {
            return None;
        }
        let mut errors = Vec::new();
        for (&module, answers) in offered.iter().zip(answers) {
            if let Some(answer) = answers.into_iter().find(|answer| !answer.problem.is_empty()) {
                errors.push(
                    Diagnostic::error(answer.problem)
                        .note("the program keeps this file's old kernels"),
                );
            } else {
                self.unconfirmed.remove(&module.id);
                self.running.insert(module.id.clone(), module.clone());
            }
        }
        if errors.is_empty() {
            return Some(Ok(()));
        }
        // For processes that start later.
        let last_good: Vec<_> = self.unconfirmed.iter().map(|id| &self.running[id]).collect();
        self.has_new_code = false;
        Some(self.mailbox.post(&last_good).and(Err(Error(errors))))
    }
}
