//! Compares the time and memory of a build, from source to PTX and bindings, with `nvcc -ptx`.

use std::process::{Child, Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use camino::Utf8Path;
use tempfile::TempDir;
use zigkernel_build::tool::{
    Cache, Config, Installs, Nvidia, Session, Zig, bindings, build_file, parse_arch,
};

use crate::table::{Ratios, Table, Target, median};
use crate::{Result, memory, twins};

/// The argument under which this program builds one file, as a build script would.
pub(crate) const ONE_BUILD: &str = "--build-one";

const TARGET: Target = Target { mean: 0.35, each: Some(0.35) };
const ROUNDS: usize = 21;
/// Sampling memory takes time, so these rounds run first and are not timed. They also warm the
/// caches.
const MEMORY_ROUNDS: usize = 5;
const ARCH: &str = "sm_80";
const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub(crate) fn build_one(package: &str, file: &str, arch: &str) -> Result<()> {
    let mut config = Config::read(&Utf8Path::new(package).join("Cargo.toml"))?;
    config.forced.arch = Some(vec![parse_arch(arch).map_err(|error| error.message)?]);
    let session = Session::new(Cache::of_user()?, Installs::NotAsked, &|_| {});
    let module = build_file(&session, &config, file.into()).result?;
    if !module.was_compiled {
        return Err("the cache was not cold".into());
    }
    fs::write("kernel.ptx", &module.images[0].ptx)?;
    Ok(fs::write("kernel.rs", bindings(&[module])?)?)
}

pub(crate) fn report() -> Result<()> {
    let builds = ColdBuilds::new()?;
    let nvcc = Nvidia::install(&zigkernel_peers::session()?)?.nvcc;
    let mut table = Table::new(&["Kernel", "Zig", "nvcc", "Ratio", "Peak memory"]);
    let mut ratios = Ratios::default();
    for name in twins::for_arch(ARCH).map(|twins| twins.name) {
        let mut commands = [builds.ours(".", name, ARCH)?, Command::new(&nvcc)];
        commands[1].args(["-ptx", "-arch", ARCH, &format!("{ROOT}/cuda/{name}.cu")]);
        let mut peaks = [0; 2];
        for twin in [0, 1].repeat(MEMORY_ROUNDS) {
            builds.run(&mut commands[twin], |child| {
                peaks[twin] = memory::peak(child)?.max(peaks[twin]);
                Ok(())
            })?;
        }
        let seconds = builds.time(&mut commands, ROUNDS)?;
        let times = seconds.map(|seconds| format!("{:.0} ms", seconds * 1e3));
        let memory = format!("{} / {} MiB", peaks[0] >> 10, peaks[1] >> 10);
        table.row(name, times.into_iter().chain([ratios.add(name, seconds), memory]));
    }
    table.print(&format!(
        "Builds for {ARCH} with nothing compiled before, as the median of {ROUNDS}"
    ));
    println!("{}", ratios.summary("Build time", TARGET));
    Ok(())
}

/// A folder to build in, with a cache that has only the tools.
pub(crate) struct ColdBuilds(TempDir);

impl ColdBuilds {
    pub(crate) fn new() -> Result<Self> {
        if cfg!(debug_assertions) {
            eprintln!(
                "warning: this is a debug build, and so is the compiler in it; use `--release`"
            );
        }
        let session = zigkernel_peers::session()?;
        Zig::install(&session)?;
        let folder = tempfile::tempdir()?;
        fs::create_dir(folder.path().join("cache"))?;
        std::os::unix::fs::symlink(
            session.cache.root().join("tools"),
            folder.path().join("cache/tools"),
        )?;
        Ok(Self(folder))
    }

    /// Returns the command that builds one Zig kernel. `package` is relative to the benchmark's
    /// folder.
    pub(crate) fn ours(&self, package: &str, kernel: &str, arch: &str) -> Result<Command> {
        let (mut command, package) =
            (Command::new(env::current_exe()?), format!("{ROOT}/{package}"));
        command.args([ONE_BUILD, &package, &format!("{package}/kernels/{kernel}.zig"), arch]);
        command.env("ZIGKERNEL_CACHE", self.0.path().join("cache")).env_remove("ZIGKERNEL_ZIG");
        Ok(command)
    }

    /// Returns each command's median time in seconds. The two commands alternate.
    pub(crate) fn time(&self, commands: &mut [Command; 2], rounds: usize) -> Result<[f64; 2]> {
        let mut seconds = [Vec::new(), Vec::new()];
        for twin in [0, 1].repeat(rounds) {
            seconds[twin].push(self.run(&mut commands[twin], |_| Ok(()))?);
        }
        Ok(seconds.map(median))
    }

    /// Runs `command` with a cold cache, and returns its time in seconds.
    fn run(
        &self,
        command: &mut Command,
        watch: impl FnOnce(&mut Child) -> Result<()>,
    ) -> Result<f64> {
        _ = fs::remove_dir_all(self.0.path().join("cache/entries"));
        let start = Instant::now();
        let mut child = command.current_dir(&self.0).stdin(Stdio::null()).spawn()?;
        watch(&mut child)?;
        match child.wait()?.success() {
            true => Ok(start.elapsed().as_secs_f64()),
            false => Err(format!("{command:?} failed").into()),
        }
    }
}
