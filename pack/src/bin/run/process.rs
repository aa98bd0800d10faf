//! Runs a program until it ends, its time is up, or the user interrupts.

use std::fmt;
use std::io::{Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Makes Ctrl-C end the running checks, so that the report is still finished.
pub(crate) fn stop_on_signals() -> Result<()> {
    Ok(ctrlc::set_handler(|| IS_INTERRUPTED.store(true, Ordering::Relaxed))?)
}

#[derive(Clone, Copy)]
pub(crate) struct Deadline(pub(crate) Option<Instant>);

impl Deadline {
    /// Returns why work must stop now, or `None` if it may continue.
    pub(crate) fn reason_to_stop(self) -> Option<&'static str> {
        if IS_INTERRUPTED.load(Ordering::Relaxed) {
            Some("the run was interrupted")
        } else if self.0.is_some_and(|deadline| Instant::now() >= deadline) {
            Some("its time ran out")
        } else {
            None
        }
    }

    pub(crate) fn at_most(self, duration: Duration) -> Self {
        let limit = Instant::now() + duration;
        Self(Some(self.0.map_or(limit, |deadline| deadline.min(limit))))
    }
}

/// The error for a program that was killed at its deadline, with the reason.
#[derive(Debug)]
pub(crate) struct Stopped(pub(crate) &'static str);

impl fmt::Display for Stopped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "stopped, because {}", self.0)
    }
}

pub(crate) struct Finished {
    pub(crate) status: ExitStatus,
    /// stdout and stderr, interleaved in the order in which they were written.
    pub(crate) output: String,
}

impl Finished {
    /// Returns the output, or an error containing the output if the program failed.
    pub(crate) fn successfully(self) -> Result<String> {
        if !self.status.success() {
            bail!("{}\n{}", self.output.trim(), self.status);
        }
        Ok(self.output)
    }
}

pub(crate) fn run(mut command: Command, deadline: Deadline) -> Result<Finished> {
    // Use a file: a pipe would stay open until every descendant of the child had exited.
    let mut log = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    let spawned = command.process_group(0).spawn();
    let mut child =
        spawned.with_context(|| format!("cannot run {}", command.get_program().display()))?;

    let ending = loop {
        if let Some(status) = child.try_wait()? {
            break Ok(status);
        }
        if let Some(reason) = deadline.reason_to_stop() {
            // Do not wait for the child after killing it, since it may be stuck in the driver.
            // SAFETY: this touches no memory, and the child still holds the group's number.
            unsafe { libc::killpg(child.id().cast_signed(), libc::SIGKILL) };
            break Err(reason);
        }
        std::thread::sleep(Duration::from_millis(5));
    };

    let mut bytes = Vec::new();
    log.rewind()?;
    log.read_to_end(&mut bytes)?;
    let output = String::from_utf8_lossy(&bytes).into_owned();
    match ending {
        Ok(status) => Ok(Finished { status, output }),
        Err(reason) => Err(anyhow!(output.trim().to_owned()).context(Stopped(reason))),
    }
}
