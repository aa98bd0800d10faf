//! Throwaway packages, and running commands in them.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Output};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use tempfile::TempDir;
use zigkernel_build::tool::{Cache, Installs, Nvidia, Session, Zig};

pub(crate) const TOOL: &str = env!("CARGO_BIN_EXE_cargo-zigkernel");

pub(crate) fn repository() -> &'static Utf8Path {
    Utf8Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

fn shared_target() -> Utf8PathBuf {
    Utf8Path::new(env!("CARGO_TARGET_TMPDIR")).join("packages")
}

fn session() -> Session<'static> {
    Session::new(Cache::of_user().unwrap(), Installs::Allowed, &|_| {})
}

/// The pinned Zig, installed if need be.
pub(crate) fn zig() -> &'static Utf8Path {
    static ZIG: OnceLock<Zig> = OnceLock::new();
    &ZIG.get_or_init(|| Zig::install(&session()).unwrap_or_else(|error| panic!("{error}"))).path
}

pub(crate) fn ptxas() -> Utf8PathBuf {
    Nvidia::install(&session()).unwrap_or_else(|error| panic!("{error}")).ptxas
}

/// A kernel file whose one kernel writes `value`.
pub(crate) fn kernel(value: impl std::fmt::Display) -> String {
    format!("export fn answer(out: *u32) callconv(.kernel) void {{\n    out.* = {value};\n}}\n")
}

/// Prints its arguments, and what the kernel in `kernels/k.zig` writes.
pub(crate) const MAIN: &str = r#"
mod kernels { zigkernel::include_kernels!(); }

fn answer() -> Result<u32, zigkernel::Error> {
    let ctx = zigkernel::context(0)?;
    let stream = ctx.default_stream();
    let mut out = stream.alloc_zeros(1)?;
    unsafe { kernels::k::load(&ctx)?.answer(&stream, zigkernel::Launch::new(1, 1), &mut out)? };
    Ok(stream.clone_dtoh(&out)?[0])
}

fn main() {
    println!("answer {} {:?}", answer().unwrap(), Vec::from_iter(std::env::args().skip(1)));
}

#[test]
fn is_42() {
    assert_eq!(answer().unwrap(), 42);
}
"#;

/// A temporary folder. Commands run in its `work`.
pub(crate) struct Project {
    pub(crate) root: Utf8PathBuf,
    pub(crate) cache: Utf8PathBuf,
    _folder: TempDir,
}

impl Project {
    pub(crate) fn empty() -> Self {
        let _folder = TempDir::with_prefix("zigkernel test ").unwrap();
        let root =
            Utf8Path::from_path(_folder.path()).unwrap().canonicalize_utf8().unwrap().join("work");
        fs::create_dir(&root).unwrap();
        Self { root, cache: shared_target().join("zigkernel-cache"), _folder }
    }

    /// For a test that looks into the cache, or that needs Zig to run. The others share one cache,
    /// since filling it takes Zig longer than most of them take.
    pub(crate) fn with_own_cache(self) -> Self {
        Self { cache: self.root.with_file_name("cache"), ..self }
    }

    /// All packages share a target folder, so each test needs its own `name`.
    pub(crate) fn package(name: &str) -> Self {
        let project = Self::empty();
        project.add_package(".", name);
        project.lock_as_the_repository();
        project
    }

    pub(crate) fn add_package(&self, folder: &str, name: &str) {
        let repository = repository();
        let manifest = format!(
            "[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n\
             [dependencies]\nzigkernel = {{ path = '{repository}/host/runtime', features = ['emulator'] }}\n\
             [build-dependencies]\nzigkernel-build = {{ path = '{repository}/build-tool/build' }}\n\
             [package.metadata.zigkernel]\n"
        );
        self.write(&format!("{folder}/Cargo.toml"), manifest);
        self.write(&format!("{folder}/build.rs"), "fn main() { zigkernel_build::build(); }");
        self.write(&format!("{folder}/src/main.rs"), MAIN);
        self.write(&format!("{folder}/kernels/k.zig"), kernel(42));
    }

    /// One without kernels.
    pub(crate) fn add_plain_library(&self, folder: &str, name: &str, dependencies: &str) {
        let package = format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'");
        self.write(
            &format!("{folder}/Cargo.toml"),
            format!("{package}\n[dependencies]\n{dependencies}\n"),
        );
        self.write(&format!("{folder}/src/lib.rs"), "");
    }

    /// Then Cargo has every dependency already.
    pub(crate) fn lock_as_the_repository(&self) {
        fs::copy(repository().join("Cargo.lock"), self.root.join("Cargo.lock")).unwrap();
    }

    pub(crate) fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> Utf8PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap_or_default()
    }

    pub(crate) fn append(&self, path: &str, text: &str) {
        self.write(path, self.read(path) + text);
    }

    /// A shell script, which finds the usual tools whatever its caller's PATH.
    pub(crate) fn script(&self, path: &str, body: &str) -> Utf8PathBuf {
        let path = self.write(path, format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{body}\n"));
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    /// A folder for `LD_LIBRARY_PATH`, with a driver that runs nothing. `defines` are for `idle.c`.
    pub(crate) fn mock_driver(&self, defines: &str) -> Utf8PathBuf {
        let library = self.write("../driver/libcuda.so.1", "");
        let source = repository().join("tests/mock-drivers/idle.c");
        self.command("cc", &format!("-shared -fPIC {defines} -o"))
            .args([&library, &source])
            .succeeds();
        library.with_file_name("")
    }

    /// A Zig that logs its arguments to `log`, and runs `hook` before each `build-obj`.
    pub(crate) fn logging_zig(&self, hook: &str) -> Utf8PathBuf {
        assert!(!self.cache.starts_with(shared_target()), "call `with_own_cache` first");
        let log = self.root.with_file_name("log");
        let script = format!(
            "echo \"$1\" >> '{log}'\nif [ \"$1\" = build-obj ]; then (cd '{}/..'; {hook}); fi\nexec '{}' \"$@\"",
            self.root,
            zig()
        );
        self.script("../zig", &script)
    }

    /// The subcommands that `logging_zig` has run since the last call.
    pub(crate) fn take_log(&self) -> Vec<String> {
        let log = self.read("../log").lines().map(String::from).collect();
        self.write("../log", "");
        log
    }

    /// Every file below `folder`, with its contents.
    pub(crate) fn files_in(folder: &Utf8Path) -> BTreeMap<Utf8PathBuf, Vec<u8>> {
        let files = walkdir::WalkDir::new(folder)
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file());
        files
            .map(|entry| {
                (entry.path().to_owned().try_into().unwrap(), fs::read(entry.path()).unwrap())
            })
            .collect()
    }

    pub(crate) fn target(&self) -> Utf8PathBuf {
        shared_target()
    }

    /// `line` is cut at its spaces.
    pub(crate) fn command(&self, program: &str, line: &str) -> Command {
        let mut command = Command::new(program);
        command.args(line.split_whitespace()).current_dir(&self.root);
        for name in [
            "ZIGKERNEL_INSTALL",
            "ZIGKERNEL_ARCH",
            "ZIGKERNEL_PTXAS",
            "CARGO_TERM_COLOR",
            "CARGO_MAKEFLAGS",
            "CARGO_BUILD_JOBS",
            "RUST_BACKTRACE",
        ] {
            command.env_remove(name);
        }
        command
            .env("ZIGKERNEL_CACHE", &self.cache)
            .env("ZIGKERNEL_ZIG", zig())
            .env("ZIGKERNEL_DEVICE", "emulator");
        command.env("CARGO_TARGET_DIR", self.target()).env("CARGO_PROFILE_DEV_DEBUG", "false");
        command.env("CARGO_INCREMENTAL", "0");
        command
    }

    pub(crate) fn tool(&self, line: &str) -> Command {
        self.command(TOOL, &format!("zigkernel {line}"))
    }

    pub(crate) fn cargo(&self, line: &str) -> Command {
        self.command(env!("CARGO"), line)
    }
}

#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

pub(crate) trait Expect {
    fn exits(&mut self, code: i32) -> Ran;

    #[track_caller]
    fn succeeds(&mut self) -> Ran {
        self.exits(0)
    }

    #[track_caller]
    fn fails_saying(&mut self, parts: &[&str]) -> Ran {
        self.exits(1).says(parts)
    }
}

impl Expect for Command {
    #[track_caller]
    fn exits(&mut self, code: i32) -> Ran {
        let Output { status, stdout, stderr } = self.output().unwrap();
        let ran = Ran {
            stdout: String::from_utf8(stdout).unwrap(),
            stderr: String::from_utf8(stderr).unwrap(),
        };
        assert_eq!(status.code(), Some(code), "{self:?}\n{}{}", ran.stdout, ran.stderr);
        ran
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn says(self, parts: &[&str]) -> Self {
        for part in parts {
            assert!(
                self.stderr.contains(part) || self.stdout.contains(part),
                "`{part}` is not in:\n{}{}",
                self.stdout,
                self.stderr
            );
        }
        self
    }

    #[track_caller]
    pub(crate) fn does_not_say(self, part: &str) -> Self {
        assert!(
            !self.stderr.contains(part) && !self.stdout.contains(part),
            "`{part}` is in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }
}

/// The limit only keeps a failure from hanging; other tests may hold Cargo's lock for a long time.
pub(crate) const PATIENCE: Duration = Duration::from_secs(300);

#[track_caller]
pub(crate) fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A zombie has ended too; not every container's first process clears them away.
pub(crate) fn is_running(id: &str) -> bool {
    fs::read_to_string(format!("/proc/{}/stat", id.trim())).is_ok_and(|stat| !stat.contains(") Z "))
}
