//! The processes that a build starts, held so that another thread can end them.

use std::collections::HashMap;
use std::io::{self, Read};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

#[derive(Default)]
pub(crate) struct Children(Mutex<State>);

#[derive(Default)]
struct State {
    running: HashMap<u32, Child>,
    is_cancelled: bool,
}

impl Children {
    /// Kills those that are running, and lets no more start.
    pub(crate) fn cancel(&self) {
        let mut state = self.lock();
        state.is_cancelled = true;
        state.running.values_mut().for_each(|child| _ = child.kill());
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.lock().is_cancelled
    }

    /// Starts `command`, and waits for it once `drain` has read its output to the end. Past the
    /// `limit` it is killed, and the error is `TimedOut`.
    pub(crate) fn run<T>(
        &self,
        mut command: Command,
        limit: Option<Duration>,
        drain: impl FnOnce() -> io::Result<T>,
    ) -> io::Result<(ExitStatus, T)> {
        end_with_us(&mut command);
        let id = {
            let mut state = self.lock();
            if state.is_cancelled {
                return Err(io::ErrorKind::Interrupted.into());
            }
            let child = command.spawn()?;
            state.running.entry(child.id()).insert_entry(child).get().id()
        };
        // It holds the other ends of the pipes.
        drop(command);
        let drained = thread::scope(|scope| {
            let (done, waiting) = mpsc::channel::<()>();
            let watchdog = scope.spawn(move || {
                let is_late = limit.is_some_and(|limit| {
                    waiting.recv_timeout(limit) == Err(RecvTimeoutError::Timeout)
                });
                is_late
                    && self.lock().running.get_mut(&id).is_some_and(|child| child.kill().is_ok())
            });
            let drained = drain();
            drop(done);
            if watchdog.join().unwrap_or_default() {
                Err(io::ErrorKind::TimedOut.into())
            } else {
                drained
            }
        });
        let child = self.lock().running.remove(&id);
        Ok((child.ok_or(io::ErrorKind::NotFound)?.wait()?, drained?))
    }

    pub(crate) fn output(
        &self,
        mut command: Command,
        stdin: Stdio,
        limit: Option<Duration>,
    ) -> io::Result<Output> {
        let ((out, out_writer), (err, err_writer)) = (io::pipe()?, io::pipe()?);
        command.stdin(stdin).stdout(out_writer).stderr(err_writer);
        let read = |mut pipe: io::PipeReader| {
            let mut bytes = Vec::new();
            pipe.read_to_end(&mut bytes).map(|_| bytes)
        };
        let (status, (stdout, stderr)) = self.run(command, limit, || {
            thread::scope(|scope| {
                let stderr = scope.spawn(|| read(err));
                Ok((read(out)?, stderr.join().map_err(|_| io::ErrorKind::Other)??))
            })
        })?;
        Ok(Output { status, stdout, stderr })
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Ctrl-C reaches a child by itself, but a kill of this process alone would leave it running.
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
