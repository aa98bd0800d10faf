//! Does what a new user would, outside the checkout and with an empty cache: installs the command
//! from git (as last committed) and from the packed crates, uses it, and publishes a library with
//! it.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, Shell, cmd};

use crate::expect::{exits, mentions};
use crate::workspace::PUBLISHED;

/// What the template's program prints.
const RESULT: &str = "[12.0, 24.0, 36.0]";

/// The version that the packed crates have.
const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(crate) fn run(shell: &Shell) -> Result<()> {
    let (checkout, work) = (shell.current_dir(), tempfile::tempdir()?);
    let (git, crates) = (work.path().join("git"), work.path().join("crates"));
    shell.set_var("CARGO_TARGET_DIR", work.path().join("target"));
    shell.set_var("CARGO_PROFILE_DEV_DEBUG", "false");
    shell.set_var("ZIGKERNEL_DEVICE", "emulator");
    // Some users have these set, and Zig must still be installed in the cache.
    shell.set_var("PIP_PREFIX", work.path().join("pip-prefix"));
    shell.set_var("PIP_ROOT", work.path().join("pip-root"));
    shell.set_var("PIP_CONSTRAINT", "absent-constraints.txt");
    shell.set_var("PIP_REQUIREMENT", "absent-requirements.txt");
    shell.set_var("PIP_DRY_RUN", "1");
    shell.set_var("PIP_PLATFORM", "win_amd64");
    shell.set_var("PIP_EDITABLE", "absent-project");

    // Skip verification, which only builds the crates: the steps below do that anyway.
    let packages = PUBLISHED.map(|name| format!("--package={name}"));
    cmd!(shell, "cargo package -q {packages...} --locked --allow-dirty --no-verify").run()?;
    shell.change_dir(shell.create_dir(git)?);
    from_git(shell, &checkout)?;
    shell.change_dir(shell.create_dir(crates)?);
    from_packed_crates(shell)?;
    with_a_vendored_library(shell)
}

fn from_git(shell: &Shell, checkout: &Path) -> Result<()> {
    cmd!(shell, "git clone -q --bare {checkout} zigkernel.git").run()?;
    let url = format!("file://{}/zigkernel.git", shell.current_dir().display());
    cmd!(shell, "cargo install -q --debug --locked --root . --git {url} cargo-zigkernel").run()?;
    try_the_command(shell, "git")
}

fn from_packed_crates(shell: &Shell) -> Result<()> {
    shell.write_file(".cargo/config.toml", "[patch.crates-io]\n")?;
    for name in PUBLISHED {
        let folder = publish(shell, name, VERSION)?;
        for file in ["README.md", "LICENSE-MIT", "LICENSE-APACHE"] {
            ensure!(folder.join(file).is_file(), "the packed `{name}` has no {file}");
        }
    }
    cmd!(shell, "cargo install -q --debug --root . --path cargo-zigkernel-{VERSION}").run()?;
    try_the_command(shell, "version")
}

/// Simulates publishing: unpacks a packed crate, and adds it to `[patch.crates-io]`.
fn publish(shell: &Shell, name: &str, version: &str) -> Result<PathBuf> {
    let target = shell.var("CARGO_TARGET_DIR")?;
    cmd!(shell, "tar -xzf {target}/package/{name}-{version}.crate").run()?;
    let folder = shell.current_dir().join(format!("{name}-{version}"));
    let patch = format!("{name}.path = '{}'\n", folder.display());
    shell.write_file(".cargo/config.toml", shell.read_file(".cargo/config.toml")? + &patch)?;
    Ok(folder)
}

/// Tries the CLI that is installed in `bin`. The package that it creates must depend on zigkernel
/// through `source` (`git` or `version`).
fn try_the_command(shell: &Shell, source: &str) -> Result<()> {
    let here = shell.current_dir();
    shell.set_var("ZIGKERNEL_CACHE", here.join("cache"));
    shell.set_var("PATH", format!("{}/bin:{}", here.display(), shell.var("PATH")?));
    as_user(cmd!(shell, "cargo zigkernel new hello")).run()?;

    let _inside = shell.push_dir("hello");
    mentions(&shell.read_file("Cargo.toml")?, &[&format!("zigkernel = {{ {source} = ")])?;
    mentions(&exits(0, as_user(cmd!(shell, "cargo zigkernel run")))?, &[RESULT])?;
    mentions(&exits(0, as_user(cmd!(shell, "cargo zigkernel test")))?, &["1 passed"])?;

    let command = as_user(cmd!(shell, "cargo-zigkernel watch run"));
    let mut watch = Watch::start(command.into(), here.join("watch.log"))?;
    watch.wait_for(RESULT)?;
    edit(shell, "kernels/blas.zig", |text| text.replace("+= a * x[i]", "= a * x[i] - y[i]"))?;
    watch.wait_for("[-8.0, -16.0, -24.0]")?;
    watch.stop()
}

/// Makes `hello` use a published library, on a machine that has no Zig.
fn with_a_vendored_library(shell: &Shell) -> Result<()> {
    cmd!(shell, "cargo new -q --lib --vcs none library").run()?;
    let in_library = shell.push_dir("library");
    as_user(cmd!(shell, "cargo zigkernel init")).run()?;
    shell.write_file("src/lib.rs", "pub mod kernels { zigkernel::include_kernels!(); }\n")?;
    as_user(cmd!(shell, "cargo zigkernel vendor")).run()?;
    cmd!(shell, "cargo package -q --no-verify").run()?;
    drop(in_library);
    let library = publish(shell, "library", "0.1.0")?;

    let _inside = shell.push_dir("hello");
    for path in ["build.rs", "kernels", "tests"] {
        shell.remove_path(path)?;
    }
    edit(shell, "Cargo.toml", |text| {
        let lines = text.split_inclusive('\n').filter(|line| !line.starts_with("zigkernel-build"));
        String::from_iter(lines).replace("[dependencies]\n", "[dependencies]\nlibrary = \"0.1\"\n")
    })?;
    let own_kernels = "mod kernels {\n    zigkernel::include_kernels!();\n}";
    edit(shell, "src/main.rs", |text| text.replace(own_kernels, "use library::kernels;"))?;
    cmd!(shell, "cargo fetch -q").run()?;

    cmd!(shell, "chmod -R a-w {library}").run()?;
    let without_zig = [("ZIGKERNEL_ZIG", "/no/zig"), ("ZIGKERNEL_CACHE", "/dev/null")];
    let said = exits(0, as_user(cmd!(shell, "cargo run --offline")).envs(without_zig));
    cmd!(shell, "chmod -R u+w {library}").run()?;
    mentions(&said?, &[RESULT])
}

/// Removes the settings that this repository or its developer may have put in the environment.
fn as_user(command: Cmd<'_>) -> Cmd<'_> {
    command.env_remove("ZIGKERNEL_INSTALL").env_remove("ZIGKERNEL_ZIG").env_remove("ZIGKERNEL_ARCH")
}

fn edit(shell: &Shell, path: &str, change: impl FnOnce(&str) -> String) -> Result<()> {
    let old = shell.read_file(path)?;
    let new = change(&old);
    ensure!(new != old, "the template's {path} no longer has the text that is to be edited");
    Ok(shell.write_file(path, new)?)
}

/// A running `watch` process, which is stopped on drop.
struct Watch {
    process: Child,
    log: PathBuf,
}

impl Watch {
    fn start(mut command: Command, log: PathBuf) -> Result<Self> {
        let file = File::create(&log)?;
        command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file);
        Ok(Self { process: command.spawn().context("cannot start `watch`")?, log })
    }

    fn wait_for(&self, text: &str) -> Result<()> {
        let start = Instant::now();
        loop {
            let said = mentions(&std::fs::read_to_string(&self.log)?, &[text]);
            if said.is_ok() || start.elapsed() > Duration::from_secs(120) {
                return said;
            }
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    /// Stops `watch` with SIGTERM, which lets it end its own children.
    fn stop(&mut self) -> Result<()> {
        if self.process.try_wait()?.is_none() {
            let (shell, kill) = (Shell::new()?, format!("kill {}", self.process.id()));
            cmd!(shell, "sh -c {kill}").quiet().run()?;
        }
        let status = self.process.wait()?;
        ensure!(status.success(), "`watch` ended with {status}");
        Ok(())
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        _ = self.stop();
    }
}
