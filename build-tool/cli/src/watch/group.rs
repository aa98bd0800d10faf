//! A child with everything that it starts. Dropping it ends them all.

use std::io;
use std::process::{Child, Command, ExitStatus};

pub(super) struct Group(Child);

impl Group {
    pub(super) fn spawn(mut command: Command) -> io::Result<Self> {
        // A session, and not just a process group: in a background group, a program that reads the
        // terminal would be stopped.
        #[cfg(unix)]
        // SAFETY: `setsid` may be called between `fork` and `exec`.
        unsafe {
            std::os::unix::process::CommandExt::pre_exec(&mut command, || match libc::setsid() {
                -1 => Err(io::Error::last_os_error()),
                _ => Ok(()),
            })
        };
        command.spawn().map(Self)
    }

    pub(super) fn exit_status(&mut self) -> Option<ExitStatus> {
        self.0.try_wait().ok().flatten()
    }

    /// Asks them to end, and after a second makes them.
    #[cfg(unix)]
    fn end(&mut self) {
        use std::time::{Duration, Instant};

        let id = self.0.id().cast_signed();
        // SAFETY: this touches no memory. The ID is not reused while the group has a member.
        let signal = |signal| unsafe { libc::killpg(id, signal) } == 0;
        let asked = Instant::now();
        let mut has_members = signal(libc::SIGTERM);
        while has_members && asked.elapsed() < Duration::from_secs(1) {
            std::thread::sleep(Duration::from_millis(2));
            // Until it is waited for, even a dead child is a member.
            self.exit_status();
            has_members = signal(0);
        }
        if has_members {
            signal(libc::SIGKILL);
        }
    }

    /// Cargo keeps its own children in a job, which ends with it.
    #[cfg(not(unix))]
    fn end(&mut self) {
        _ = self.0.kill();
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.end();
        _ = self.0.wait();
    }
}
