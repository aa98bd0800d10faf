//! Packs all that should run on a card, for a machine that has only NVIDIA's driver.
//!
//! The pack is the program `run`, from `pack/`, and `contents.tar.zst`, which has:
//!
//! | Path | What it is |
//! |---|---|
//! | `bin/` | The examples, the benchmark, and CUB's twins for it |
//! | `tests/` | The test programs |
//! | `tests/recorded/` | What each compiler gave the tests, so that none is needed there |
//! | `tests.txt` | A line for each test: its package, its program and its name |
//! | `commit.txt` | The commit from which the pack was made |

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::workspace::{self, Program, Programs};

const MOST_BYTES: u64 = 48 << 20;

/// The tests that read the repository, need a C compiler, or launch nothing. All others are packed.
const LEFT_OUT: [&str; 23] = [
    "card::the_stack",
    "checks::every_correct_kernel",
    "checks::progress::",
    "conformance::manual",
    "drivers::",
    "heap::",
    "hostile::every_renamed",
    "hostile::rename::",
    "hostile::renamed",
    "machine_code::",
    "misuse",
    "mutations::",
    "nvidia::ptxas",
    "ordering::the_tests",
    "passes::",
    "peers::",
    "profile::kernels",
    "profile::occupancy",
    "profile::scope",
    "refusals::",
    "tuner::on_a_gpu",
    "values::each_fails",
    "values::every_architecture",
];

pub(crate) fn run(folder: &Path) -> Result<()> {
    let (shell, folder) = (workspace::shell()?, std::path::absolute(folder)?);
    check_replaceable(&folder)?;
    fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;

    let programs = Programs::build(&shell)?;
    let contents = tempfile::tempdir()?;
    gather(&shell, &programs, contents.path())?;
    let (run, archive) = (folder.join("run"), folder.join("contents.tar.zst"));
    strip(&shell, programs.binary("zigkernel-pack")?, &run)?;
    compress(contents.path(), &archive)
        .with_context(|| format!("cannot write {}", archive.display()))?;

    let bytes = run.metadata()?.len() + archive.metadata()?.len();
    let size = format!("{:.1} MiB of at most {}", bytes as f64 / 1048576.0, MOST_BYTES >> 20);
    ensure!(bytes <= MOST_BYTES, "the pack takes {size}; find out what has grown");
    eprintln!("The pack takes {size}. Copy it to the GPU machine, and start {}", run.display());
    Ok(())
}

/// An earlier pack may be replaced, and its reports stay.
fn check_replaceable(folder: &Path) -> Result<()> {
    let is_empty = folder.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    ensure!(
        !folder.exists() || is_empty || folder.join("contents.tar.zst").is_file(),
        "{} is neither an empty folder nor an earlier pack; name a new folder",
        folder.display()
    );
    Ok(())
}

fn gather(shell: &Shell, programs: &Programs, contents: &Path) -> Result<()> {
    let (bin, tests) = (contents.join("bin"), contents.join("tests"));
    let (_, recorded) = (shell.create_dir(&bin)?, shell.create_dir(tests.join("recorded"))?);
    let examples = programs.0.iter().filter(|program| program.is_of_example);
    let benchmark = programs.binary("zigkernel-benchmark")?;
    for program in examples.clone().filter(|program| !program.is_test).chain([benchmark]) {
        strip(shell, program, &bin.join(&program.name))?;
    }

    let path = &benchmark.path;
    cmd!(shell, "{path} store-cub {bin}").run()?;

    let skips = &LEFT_OUT.map(|name| format!("--skip={name}"));
    let main_tests = programs.main_tests()?;
    let mut list = String::new();
    for program in examples.filter(|program| program.is_test).chain([main_tests]) {
        let Program { package, name, path, .. } = program;
        let file = format!("{package}-{name}");
        let listed = cmd!(shell, "{path} --list {skips...}").read()?;
        let names: Vec<_> = listed.lines().filter_map(|line| line.strip_suffix(": test")).collect();
        if !names.is_empty() {
            strip(shell, program, &tests.join(&file))?;
        }
        list.extend(names.iter().map(|test| format!("{package} {file} {test}\n")));
    }
    shell.write_file(contents.join("tests.txt"), list)?;
    let commit = cmd!(shell, "git describe --always --dirty").ignore_stderr().read();
    shell.write_file(contents.join("commit.txt"), commit.as_deref().unwrap_or("no commit"))?;

    eprintln!("Running the tests on the emulator, to record what the compilers give them");
    let path = &main_tests.path;
    cmd!(shell, "{path} --quiet --include-ignored {skips...}")
        .env("ZIGKERNEL_DEVICE", "emulator")
        .env("ZIGKERNEL_TESTS_RECORD", recorded)
        .quiet()
        .run()
        .context("only tests that pass can be packed")
}

fn strip(shell: &Shell, program: &Program, to: &Path) -> Result<()> {
    Ok(shell.cmd("strip").arg(&program.path).arg("-o").arg(to).quiet().run()?)
}

/// Every program contains the emulator and cudarc. A zstd window that spans several programs stores
/// that code only once.
fn compress(folder: &Path, archive: &Path) -> Result<()> {
    let mut encoder = zstd::Encoder::new(File::create(archive)?, 9)?;
    encoder.long_distance_matching(true)?;
    encoder.window_log(27)?;
    encoder.include_checksum(true)?;
    let mut builder = tar::Builder::new(encoder);
    builder.append_dir_all(".", folder)?;
    builder.into_inner()?.finish()?;
    Ok(())
}
