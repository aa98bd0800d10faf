//! Installs a bundle of wheels in the cache, with pip or uv.
//!
//! A bundle is unpacked next to its destination and then renamed, so it is either whole or absent.
//! A lock, which the system frees if its holder is killed, keeps two builds from both downloading
//! it.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader};
use std::process::{Command, Stdio};

use camino::{Utf8Path, Utf8PathBuf};
use xshell::{Shell, cmd};

use super::pins::Bundle;
use super::programs::{PYTHONS, executable};
use crate::cache::Cache;
use crate::session::{Event, Installs, Session};
use zigkernel_compiler::diagnostic::{Diagnostic, Result};
use zigkernel_compiler::files::{utf8, write_atomically};

const REQUIREMENTS: &str = "requirements.txt";
const UNPACKED: &str = "unpacked";
const EMPTY: &str = "empty.txt";

/// These override the user's settings that would change what is installed, or where.
const OVERRIDES: [(&str, &str); 7] = [
    ("PIP_USER", "0"),
    ("PIP_DRY_RUN", "0"),
    ("PIP_REQUIRE_VIRTUALENV", "0"),
    ("PIP_ROOT_USER_ACTION", "ignore"),
    // pip ignores an empty value, and would fall back to its configuration file.
    ("PIP_CONSTRAINT", EMPTY),
    ("PIP_REQUIREMENT", EMPTY),
    ("UV_CONSTRAINT", EMPTY),
];

/// Such settings that no value turns off. They can be removed only from the environment.
const REMOVED: [&str; 7] = [
    "PIP_ABI",
    "PIP_EDITABLE",
    "PIP_GROUP",
    "PIP_IMPLEMENTATION",
    "PIP_PLATFORM",
    "PIP_PYTHON_VERSION",
    "UV_OVERRIDE",
];

impl Bundle {
    /// The path of the bundle's program once it is installed.
    pub(super) fn program_in(&self, cache: &Cache) -> Utf8PathBuf {
        cache.tools().join(self.folder).join(executable(self.program))
    }

    pub(super) fn install(&self, session: &Session<'_>) -> Result<Utf8PathBuf> {
        let (tools, program) = (session.cache.tools(), self.program_in(&session.cache));
        if program.is_file() {
            return Ok(program);
        }
        if session.installs == Installs::Offline {
            let error = Diagnostic::error(format!("cannot download {} while offline", self.title));
            return Err(error.help("run the command again without `--offline`").into());
        }

        let folder = tools.join(self.folder);
        let failed = |error| Diagnostic::io("install into", &folder, error);
        let _lock = self.lock(session, &tools).map_err(failed)?;
        if program.is_file() {
            return Ok(program);
        }

        session.tell(Event::Installing(self.title));
        // The installer of a killed build may still be writing, so every attempt has its own folder.
        let prefix = format!("{}.partial-", self.folder);
        for entry in tools.read_dir_utf8().map_err(failed)?.flatten() {
            if entry.file_name().starts_with(&prefix) || entry.path() == folder {
                _ = fs::remove_dir_all(entry.path());
            }
        }
        let partial =
            tempfile::Builder::new().prefix(&prefix).tempdir_in(&tools).map_err(failed)?;
        let partial_path = utf8(partial.path().to_owned())?;
        self.download(session, &partial_path)?;
        fs::rename(partial_path.join(UNPACKED), &folder).map_err(failed)?;
        session.tell(Event::Installed(self.title, &folder));
        Ok(program)
    }

    fn lock(&self, session: &Session<'_>, tools: &Utf8Path) -> io::Result<File> {
        fs::create_dir_all(tools)?;
        let file = File::create(tools.join(format!("{}.lock", self.folder)))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                session.tell(Event::WaitingForInstall(self.title));
                file.lock()?;
            }
            // Without locks, as on some network mounts, the rename still keeps the bundle whole.
            Ok(()) | Err(TryLockError::Error(_)) => {}
        }
        Ok(file)
    }

    fn download(&self, session: &Session<'_>, partial: &Utf8Path) -> Result<()> {
        let requirements = self.wheels.iter().map(|wheel| {
            format!(
                "{} --hash=sha256:{}\n",
                wheel.requirement,
                wheel.sha256.join(" --hash=sha256:")
            )
        });
        write_atomically(&partial.join(REQUIREMENTS), requirements.collect::<String>().as_bytes())?;

        let failed = || Diagnostic::error(format!("cannot install {}", self.title));
        let mut command = installer(partial).ok_or_else(|| {
            failed()
                .note("neither pip nor uv was found")
                .help("install Python with pip, or uv, and try again")
        })?;
        command.args([
            "--require-hashes",
            "--no-deps",
            "--only-binary",
            ":all:",
            "--target",
            UNPACKED,
            "-r",
            REQUIREMENTS,
        ]);
        write_atomically(&partial.join(EMPTY), b"")?;
        command.envs(OVERRIDES);
        for name in REMOVED {
            command.env_remove(name);
        }
        // Not even a killed installer should leave anything outside this folder.
        command.env("TMPDIR", partial);

        let (succeeded, log) = run_showing_output(session, command)
            .map_err(|error| failed().note(error.to_string()))?;
        if succeeded && partial.join(UNPACKED).join(executable(self.program)).is_file() {
            return Ok(());
        }
        let help = if succeeded {
            "it installed files for another platform or in another place; look for the setting \
                in `pip config list`"
        } else {
            "check that pip can reach its package index; to use a mirror, set PIP_INDEX_URL, \
                or UV_DEFAULT_INDEX for uv; paths in such settings must be absolute"
        };
        Err(failed().note(format!("the installer said:\n{log}")).help(help).into())
    }
}

/// pip comes first, since it is the one whose mirrors and certificates are usually set up.
fn installer(folder: &Utf8Path) -> Option<Command> {
    // A `prefix` or a `root` in the user's settings would clash with `--target`, or move it.
    let mut install = vec!["install", "--no-compile", "--no-input", "--prefix="];
    if cfg!(unix) {
        install.push("--root=/");
    }
    let pips = PYTHONS.map(|python| (python, &["-m", "pip"][..], &install[..]));
    let mut candidates = pips.into_iter().chain([("uv", &[][..], &["pip", "install"][..])]);
    let shell = Shell::new().ok()?;
    shell.change_dir(folder);
    let (program, start, install) = candidates.find(|&(program, start, _)| {
        cmd!(shell, "{program} {start...} --version").output().is_ok()
    })?;
    Some(cmd!(shell, "{program} {start...} {install...}").into())
}

fn run_showing_output(session: &Session<'_>, mut command: Command) -> io::Result<(bool, String)> {
    session.tell(Event::Running(&command));
    let (reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let (status, log) = session.children.start(command)?.wait(None, || {
        let lines = BufReader::new(reader).split(b'\n').map(|line| {
            let line = String::from_utf8_lossy(&line?).trim_end().to_owned();
            session.tell(Event::InstallerSays(&line));
            Ok(line + "\n")
        });
        lines.collect()
    })?;
    Ok((status.success(), log))
}
