//! The processes that a build starts, held so that another thread can end them.

use std::collections::HashMap;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::process::{Child, Command, ExitStatus, Output};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use crate::diagnostic::Diagnostic;

#[derive(Default)]
pub struct Children(Mutex<State>);

#[derive(Default)]
struct State {
    running: HashMap<u64, Child>,
    started: u64,
    is_cancelled: bool,
}

impl State {
    fn spawn(&mut self, mut command: Command) -> io::Result<u64> {
        if self.is_cancelled {
            return Err(io::ErrorKind::Interrupted.into());
        }
        end_with_us(&mut command);
        self.started += 1;
        self.running.insert(self.started, command.spawn()?);
        Ok(self.started)
    }
}

impl Children {
    /// Kills the running processes, and prevents new ones from starting.
    pub fn cancel(&self) {
        let mut state = self.lock();
        state.is_cancelled = true;
        state.running.values_mut().for_each(|child| _ = child.kill());
    }

    pub fn check_cancelled(&self) -> Result<(), Diagnostic> {
        match self.lock().is_cancelled {
            true => Err(Diagnostic::error("the build was cancelled")),
            false => Ok(()),
        }
    }

    /// Consumes `command`, since it holds the child's ends of the pipes.
    pub fn start(&self, command: Command) -> io::Result<Started<'_>> {
        Ok(Started { children: self, number: self.lock().spawn(command)? })
    }

    pub(crate) fn start_piped(&self, mut command: Command) -> io::Result<Piped<'_>> {
        // On macOS, a child that starts while a pipe is being made could inherit it and hold it open.
        let mut state = self.lock();
        let (input, stdin) = io::pipe()?;
        let ((stdout, out), (stderr, err)) = (io::pipe()?, io::pipe()?);
        command.stdin(input).stdout(out).stderr(err);
        let child = Started { children: self, number: state.spawn(command)? };
        Ok(Piped { child, stdin, stdout, stderr })
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A child, which is killed if nobody waits for it.
pub struct Started<'a> {
    children: &'a Children,
    number: u64,
}

impl Started<'_> {
    /// Waits once `drain` has read the output to its end. If that takes longer than the `limit`,
    /// the child is killed, and the error is `TimedOut`.
    pub fn wait<T>(
        self,
        limit: Option<Duration>,
        drain: impl FnOnce() -> io::Result<T>,
    ) -> io::Result<(ExitStatus, T)> {
        let kill = || self.children.lock().running.get_mut(&self.number).map(Child::kill);
        let drained = thread::scope(|scope| {
            let (done, waiting) = mpsc::channel::<()>();
            let watchdog = scope.spawn(move || {
                let is_late = limit.is_some_and(|limit| {
                    waiting.recv_timeout(limit) == Err(RecvTimeoutError::Timeout)
                });
                is_late && matches!(kill(), Some(Ok(())))
            });
            let drained = drain();
            drop(done);
            if watchdog.join().unwrap_or_default() {
                Err(io::ErrorKind::TimedOut.into())
            } else {
                drained
            }
        });
        Ok((self.take().ok_or(io::ErrorKind::NotFound)?.wait()?, drained?))
    }

    fn take(&self) -> Option<Child> {
        self.children.lock().running.remove(&self.number)
    }
}

impl Drop for Started<'_> {
    fn drop(&mut self) {
        if let Some(mut child) = self.take() {
            _ = child.kill().and_then(|()| child.wait());
        }
    }
}

/// A child that has yet to get its input.
pub(crate) struct Piped<'a> {
    child: Started<'a>,
    stdin: PipeWriter,
    stdout: PipeReader,
    stderr: PipeReader,
}

impl Piped<'_> {
    pub(crate) fn output(self, input: &[u8], limit: Option<Duration>) -> io::Result<Output> {
        let Self { child, mut stdin, stdout, stderr } = self;
        let read = |mut pipe: PipeReader| {
            let mut bytes = Vec::new();
            pipe.read_to_end(&mut bytes).map(|_| bytes)
        };
        let (status, (stdout, stderr)) = child.wait(limit, || {
            thread::scope(|scope| {
                // If the child stops reading, its exit status says why.
                scope.spawn(move || _ = stdin.write_all(input));
                let stderr = scope.spawn(|| read(stderr));
                Ok((read(stdout)?, stderr.join().map_err(|_| io::ErrorKind::Other)??))
            })
        })?;
        Ok(Output { status, stdout, stderr })
    }
}

/// Ctrl-C reaches a child directly, but killing only this process would leave the child running.
#[cfg(target_os = "linux")]
fn end_with_us(command: &mut Command) {
    let ask = || {
        // SAFETY: this touches no memory.
        unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) };
        Ok(())
    };
    // SAFETY: `prctl` may be called between `fork` and `exec`.
    unsafe { std::os::unix::process::CommandExt::pre_exec(command, ask) };
}

#[cfg(not(target_os = "linux"))]
fn end_with_us(_: &mut Command) {}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    const SHORT: Option<Duration> = Some(Duration::from_millis(100));

    fn shell(script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        command
    }

    #[test]
    fn a_child_that_is_not_needed_after_all_is_gone() -> io::Result<()> {
        let children = Children::default();
        let child = children.start_piped(shell("exec sleep 1000"))?;
        let id = children.lock().running[&child.child.number].id();
        let exists = || shell(&format!("kill -0 {id}")).output().map(|told| told.status.success());
        assert!(exists()?);
        drop(child);
        assert!(!exists()?);
        Ok(())
    }

    #[test]
    fn more_than_a_pipe_holds_goes_in_and_out() -> io::Result<()> {
        let input = vec![b'x'; 1 << 20];
        let output = Children::default().start_piped(shell("cat"))?.output(&input, None)?;
        assert!(output.status.success() && output.stdout == input);
        Ok(())
    }

    #[test]
    fn a_child_that_does_not_read_fails_or_times_out() -> io::Result<()> {
        let (children, input) = (Children::default(), vec![0; 1 << 20]);
        let run = |script, limit| children.start_piped(shell(script))?.output(&input, limit);
        assert_eq!(run("exit 3", None)?.status.code(), Some(3));
        assert!(run("exec sleep 1000", SHORT).is_err_and(|e| e.kind() == io::ErrorKind::TimedOut));
        Ok(())
    }
}
