//! A child process and all its descendants. Dropping the group kills them all.

use std::io;
use std::process::{Child, Command, ExitStatus};

pub(super) struct Group {
    leader: Child,
    #[cfg(unix)]
    _guard: Option<Guard>,
}

/// A shell that ends the group if `watch` dies without doing so, as it does after SIGKILL.
#[cfg(unix)]
struct Guard(Child);

#[cfg(unix)]
impl Guard {
    fn start(group: u32) -> io::Result<Self> {
        use std::process::Stdio;

        // Nothing is ever written to its input, which ends when `watch` does.
        const SCRIPT: &str =
            r#"read -r line; kill -s TERM -- "-$1" && sleep 1 && kill -s KILL -- "-$1""#;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", SCRIPT, "zigkernel-guard", &group.to_string()]);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        spawn_in_own_session(command).map(Self)
    }
}

#[cfg(unix)]
impl Drop for Guard {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// A session, and not just a process group: in a background group, a program that reads the terminal would be stopped.
fn spawn_in_own_session(mut command: Command) -> io::Result<Child> {
    #[cfg(unix)]
    // SAFETY: `setsid` may be called between `fork` and `exec`.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(&mut command, || match libc::setsid() {
            -1 => Err(io::Error::last_os_error()),
            _ => Ok(()),
        })
    };
    command.spawn()
}

impl Group {
    pub(super) fn spawn(command: Command) -> io::Result<Self> {
        let leader = spawn_in_own_session(command)?;
        Ok(Self {
            // On a system with no shell, `watch` still works.
            #[cfg(unix)]
            _guard: Guard::start(leader.id()).ok(),
            leader,
        })
    }

    pub(super) fn exit_status(&mut self) -> Option<ExitStatus> {
        self.leader.try_wait().ok().flatten()
    }

    /// Asks the processes to exit, and kills them after a second.
    #[cfg(unix)]
    fn end(&mut self) {
        use std::time::{Duration, Instant};

        let id = self.leader.id().cast_signed();
        // SAFETY: this touches no memory. The ID is not reused while the group has a member.
        let signal = |signal| unsafe { libc::killpg(id, signal) } == 0;
        let asked = Instant::now();
        let mut has_members = signal(libc::SIGTERM);
        while has_members && asked.elapsed() < Duration::from_secs(1) {
            std::thread::sleep(Duration::from_millis(2));
            // A dead child remains in the group until it is reaped.
            self.exit_status();
            has_members = signal(0);
        }
        if has_members {
            signal(libc::SIGKILL);
        }
    }

    /// Cargo keeps its children in a Windows job object, so they exit with it.
    #[cfg(not(unix))]
    fn end(&mut self) {
        _ = self.leader.kill();
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.end();
        _ = self.leader.wait();
    }
}
