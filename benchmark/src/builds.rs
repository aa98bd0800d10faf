//! The time and the memory from source to PTX and bindings, against `nvcc -ptx`.

use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use camino::Utf8Path;
use zigkernel_build::tool::{
    Cache, Config, Installs, Nvidia, Session, Zig, bindings, build_file, parse_arch,
};

use crate::table::{Ratios, Table, Target, median};
use crate::{Result, memory, twins};

/// The argument under which this program builds one file, as a build script would.
pub(crate) const ONE_BUILD: &str = "--build-one";

const TARGET: Target = Target { mean: 0.35, each: Some(0.35) };
const ROUNDS: usize = 21;
/// Watching the memory takes time, so these come first, untimed. They also warm the caches.
const MEMORY_ROUNDS: usize = 5;
const ARCH: &str = "sm_80";
const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub(crate) fn build_one(file: &str) -> Result<()> {
    let mut config = Config::read(&Utf8Path::new(ROOT).join("Cargo.toml"))?;
    config.forced.arch = Some(vec![parse_arch(ARCH).map_err(|error| error.message)?]);
    let session = Session::new(Cache::of_user()?, Installs::NotAsked, &|_| {});
    let module = build_file(&session, &config, file.into()).result?;
    if !module.was_compiled {
        return Err("the cache was not cold".into());
    }
    fs::write("kernel.ptx", &module.images[0].ptx)?;
    Ok(fs::write("kernel.rs", bindings(&[module])?)?)
}

pub(crate) fn report() -> Result<()> {
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build, and so is the compiler in it; use `--release`");
    }
    let session = Session::new(Cache::of_user()?, Installs::Allowed, &|_| {});
    Zig::install(&session)?;
    let nvcc = Nvidia::install(&session)?.nvcc;
    let folder = tempfile::tempdir()?;
    let cache = folder.path().join("cache");
    fs::create_dir(&cache)?;
    std::os::unix::fs::symlink(session.cache.root().join("tools"), cache.join("tools"))?;

    let mut table = Table::new(&["Kernel", "Zig", "nvcc", "Ratio", "Peak memory"]);
    let mut ratios = Ratios::default();
    for name in twins::for_arch(ARCH).map(|twins| twins.name) {
        let mut commands = [Command::new(env::current_exe()?), Command::new(&nvcc)];
        commands[0].args([ONE_BUILD, &format!("{ROOT}/kernels/{name}.zig")]);
        commands[0].env("ZIGKERNEL_CACHE", &cache).env_remove("ZIGKERNEL_ZIG");
        commands[1].args(["-ptx", "-arch", ARCH, &format!("{ROOT}/cuda/{name}.cu")]);
        let (mut seconds, mut peaks) = ([Vec::new(), Vec::new()], [0; 2]);
        for round in 0..MEMORY_ROUNDS + ROUNDS {
            _ = fs::remove_dir_all(cache.join("entries"));
            for (twin, command) in commands.iter_mut().enumerate() {
                let start = Instant::now();
                let mut child = command.current_dir(&folder).stdin(Stdio::null()).spawn()?;
                if round < MEMORY_ROUNDS {
                    peaks[twin] = memory::peak(&mut child)?.max(peaks[twin]);
                }
                if !child.wait()?.success() {
                    return Err(format!("{command:?} failed").into());
                }
                seconds[twin]
                    .extend((round >= MEMORY_ROUNDS).then(|| start.elapsed().as_secs_f64()));
            }
        }
        let seconds = seconds.map(median);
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
