//! The program under `watch run`, and which edits it can take without a restart.

use std::collections::{BTreeMap, BTreeSet};
use std::process::{Command, ExitStatus};
use std::rc::Rc;

use camino::Utf8PathBuf;
use zigkernel_build::tool::{Diagnostic, Error, KernelModule, Key, Result};

use super::group::Group;
use super::mailbox::{self, Mailbox};
use crate::cargo;
use crate::workspace::Workspace;

/// A program that is ready to start, and what it was built from.
pub(super) struct Build {
    pub(super) command: Command,
    pub(super) workspace: Rc<Workspace>,
    pub(super) modules: Vec<KernelModule>,
}

pub(super) struct Program {
    /// First, so that the processes end before their mailbox goes.
    group: Group,
    mailbox: Mailbox,
    /// `None` once Rust or a manifest has changed.
    workspace: Option<Rc<Workspace>>,
    /// The PTX that each kernel file's ID stands for in the program; `None` while that is unknown.
    running: BTreeMap<String, Option<Key>>,
}

impl Program {
    pub(super) fn start(Build { mut command, workspace, modules }: Build) -> Result<Self> {
        let mailbox = Mailbox::new()?;
        command.env(mailbox::VARIABLE, &mailbox.folder);
        Ok(Self {
            group: Group::spawn(command).map_err(cargo::cannot_run)?,
            mailbox,
            workspace: Some(workspace),
            running: modules.iter().map(|module| (module.id(), Some(contents(module)))).collect(),
        })
    }

    pub(super) fn exit_status(&mut self) -> Option<ExitStatus> {
        self.group.exit_status()
    }

    pub(super) fn note_changes(&mut self, paths: &BTreeSet<Utf8PathBuf>) {
        if paths.iter().any(|path| path.extension() == Some("rs") || path.ends_with("Cargo.toml")) {
            self.workspace = None;
        }
    }

    /// Its workspace, as long as nothing but kernels has changed.
    pub(super) fn workspace(&self) -> Option<Rc<Workspace>> {
        self.workspace.clone()
    }

    /// Posts those of `modules` that differ, and gives them. `None` if only a restart will do.
    pub(super) fn offer<'m>(
        &mut self,
        modules: &'m [KernelModule],
    ) -> Result<Option<Vec<&'m KernelModule>>> {
        let ids: BTreeSet<_> = modules.iter().map(KernelModule::id).collect();
        if !ids.iter().eq(self.running.keys()) {
            return Ok(None);
        }
        let differs = |module: &&KernelModule| self.running[&module.id()] != Some(contents(module));
        let changed: Vec<_> = modules.iter().filter(differs).collect();
        // An answer about any file of a package shows that the program can reload, and that the
        // package's own build tool is this one. The others will be up to date when they are loaded.
        let is_followed = |package: &str| {
            modules.iter().any(|module| {
                module.package == package && !self.mailbox.answers(&module.id()).is_empty()
            })
        };
        if !changed.iter().all(|module| is_followed(&module.package)) {
            return Ok(None);
        }
        self.running.extend(changed.iter().map(|module| (module.id(), None)));
        self.mailbox.post(&changed)?;
        Ok(Some(changed))
    }

    /// What came of an offer, once every process has answered.
    pub(super) fn verdict(&mut self, offered: &[&KernelModule]) -> Option<Result<()>> {
        let answers: Vec<_> =
            offered.iter().map(|module| self.mailbox.answers(&module.id())).collect();
        if !answers.iter().flatten().all(|answer| answer.is_current) {
            return None;
        }
        let mut errors = Vec::new();
        for (module, answers) in offered.iter().zip(answers) {
            match answers.into_iter().find(|answer| !answer.problem.is_empty()) {
                Some(answer) => errors.push(
                    Diagnostic::error(answer.problem)
                        .note("the program keeps this file's old kernels"),
                ),
                None => _ = self.running.insert(module.id(), Some(contents(module))),
            }
        }
        Some(if errors.is_empty() { Ok(()) } else { Err(Error(errors)) })
    }
}

fn contents(module: &KernelModule) -> Key {
    Key::of(module.images.iter().map(|image| &image.ptx).collect::<Vec<_>>())
}
