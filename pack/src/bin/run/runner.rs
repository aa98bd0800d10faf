//! Starts the pack's programs, on the device or on the emulator.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use zigkernel_pack::{CAPTURE_VARIABLE, Capture};

use crate::contents::Contents;
use crate::device::Device;
use crate::finding::{Details, Finding, Status};
use crate::options::Options;
use crate::plan::TestName;
use crate::process::{self, Deadline};

pub(crate) struct Runner<'a> {
    /// The path of the running executable.
    pub(crate) program: &'a Path,
    pub(crate) contents: &'a Contents,
    pub(crate) device: &'a Device,
    pub(crate) options: &'a Options,
}

/// The launches of one test.
pub(crate) struct Captures {
    pub(crate) files: Vec<PathBuf>,
    _folder: TempDir,
}

impl Runner<'_> {
    /// A command whose kernels run on the device.
    pub(crate) fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.env("ZIGKERNEL_DEVICE", self.device.kind()).env("RUST_BACKTRACE", "0");
        command
    }

    /// On a card a fault ends the context, so each test has its own process.
    fn test_command(&self, name: &TestName) -> Result<Command> {
        let mut command = self.command(&self.contents.test_program(&name.program));
        command.args([&name.test, "--exact", "--include-ignored", "--nocapture", "--quiet"]);
        command.envs(self.contents.binary_variables()?);
        Ok(command)
    }

    pub(crate) fn test(&self, name: &TestName, deadline: Deadline) -> Result<Finding> {
        let output = process::run(self.test_command(name)?, deadline)?.successfully()?;
        ensure!(output.contains("ok. 1 passed"), "the test did not run:\n{output}");
        let skipped = output.lines().find_map(|line| line.split_once("skipped: "));
        Ok(match skipped {
            Some((_, reason)) => Finding::new(Status::Skipped, reason),
            None => Finding::new(Status::Passed, ""),
        })
    }

    /// Runs a test on the emulator, and keeps its launches.
    pub(crate) fn capture(&self, name: &TestName, deadline: Deadline) -> Result<Captures> {
        let folder = self.contents.scratch()?;
        let mut command = self.test_command(name)?;
        command.env("ZIGKERNEL_DEVICE", "emulator").env(CAPTURE_VARIABLE, folder.path());
        let ran = process::run(command, deadline)?;
        ran.successfully().context("the test did not pass on the emulator")?;
        Ok(Captures { files: Capture::files_in(folder.path())?, _folder: folder })
    }

    pub(crate) fn benchmark(&self, deadline: Deadline) -> Result<Finding> {
        let (part, summary) = match self.device.is_emulated {
            true => ("executed", "instructions counted on the emulator, and no times"),
            false => ("times", "timed on the card"),
        };
        let mut command = self.command(&self.contents.binary("zigkernel-benchmark"));
        command.arg(part);
        let finished = process::run(command, deadline)?;
        // Keep the output even on failure: the figures of the kernels that worked are still valid.
        let status = if finished.status.success() { Status::Passed } else { Status::Failed };
        Ok(Finding { details: Details::whole(&finished.output), ..Finding::new(status, summary) })
    }
}
