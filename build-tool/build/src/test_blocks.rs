//! Runs the `test` blocks of a package's Zig files on the host, or compiles them for a GPU.

use std::env::consts::EXE_SUFFIX;
use std::hash::{BuildHasher, RandomState};
use std::process::{Command, Output};
use std::sync::Arc;

use camino::Utf8PathBuf;

use crate::cache::Cache;
use crate::config::Config;
use crate::discover::zig_files;
use crate::jobs;
use crate::package::cached;
use crate::session::{Event, Session};
use zigkernel_compiler::Image;
use zigkernel_compiler::diagnostic::{Error, Result};
use zigkernel_compiler::settings::DeviceTests;
use zigkernel_compiler::source::{Reader, SourceFile, Sources};
use zigkernel_compiler::stage::{Probes, Stage};

/// Which tests to select, and whether to run them.
#[derive(Clone, Copy, Debug)]
pub struct TestOptions<'a> {
    /// Select only the tests whose names contain this text.
    pub filter: Option<&'a str>,
    /// Compile the tests without running them.
    pub no_run: bool,
}

/// The result of one file's tests.
#[derive(Clone, Debug)]
pub struct Tested {
    /// The file.
    pub path: Utf8PathBuf,
    /// Where they ran, such as "on the host".
    pub place: String,
    /// Whether they compiled and passed.
    pub passed: bool,
    /// What Zig and the tests wrote.
    pub output: String,
}

/// Runs `zig test` on each file in the kernels folder that has a `test` block.
pub fn run_test_blocks(
    session: &Session<'_>,
    config: &Config,
    options: TestOptions<'_>,
) -> Result<Vec<Tested>> {
    let reader = Reader::default();
    let files = files_with_tests(config, &reader)?;
    Error::gather(jobs::map(session, &files, |file| {
        run_file(session, config, &reader, file, options)
    }))
}

/// Compiles each file that has `test` blocks, adding the kernel `TEST_KERNEL`, which runs one test.
/// Returns each file's path and result.
pub fn build_device_tests(
    session: &Session<'_>,
    config: &Config,
    filter: Option<&str>,
) -> Result<Vec<(Utf8PathBuf, Result<Vec<Image>>)>> {
    let (reader, mut config) = (Reader::default(), config.clone());
    config.forced.device_tests = Some(DeviceTests { filter: filter.map(str::to_owned) });
    let files = files_with_tests(&config, &reader)?;
    let limit = Cache::limit()?;
    session.tell(Event::Planned(files.len()));
    let built = jobs::map(session, &files, |file| {
        let module = cached::build(session, &config, &config.settings(&file.path), &reader, file);
        session.tell(Event::Finished(&file.path));
        (file.path.clone(), module.map(|module| module.map(|each| each.images).unwrap_or_default()))
    });
    session.cache.trim(limit);
    Ok(built)
}

fn files_with_tests(config: &Config, reader: &Reader) -> Result<Vec<Arc<SourceFile>>> {
    let mut files = zig_files(config, reader)?;
    files.retain(|file| file.scan.has_test_blocks());
    Ok(files)
}

fn run_file(
    session: &Session<'_>,
    config: &Config,
    reader: &Reader,
    file: &Arc<SourceFile>,
    options: TestOptions<'_>,
) -> Result<Tested> {
    let settings = config.settings(&file.path);
    let sources = Sources::gather(file, &settings, reader)?;
    let stage = Stage::new(session, &settings, &sources, Probes::ForHost)?;

    let mut command = Command::new(&session.zig()?.path);
    command.current_dir(&stage.folder).arg("test").args(stage.module_arguments(&[]));
    command.args(session.cache.zig_flags());
    command.args(options.filter.iter().flat_map(|filter| ["--test-filter", filter]));
    // If Zig ran the tests itself, they would go on running after Zig is killed.
    let program = stage.folder.join(format!("tests{EXE_SUFFIX}"));
    match options.no_run {
        true => command.arg("-fno-emit-bin"),
        false => command.arg("--test-no-exec").arg(format!("-femit-bin={program}")),
    };
    let mut output = session.run_tests(command, &[])?;
    let mut said = printed(&output);
    if output.status.success() && !options.no_run {
        // `zig test` too gives each run a new `std.testing.random_seed`.
        let seed = RandomState::new().hash_one(()) as u32;
        let mut command = Command::new(program);
        command.current_dir(&stage.folder).arg(format!("--seed={seed:#x}"));
        output = session.run_tests(command, &[])?;
        said += &printed(&output);
    }

    let mut text = stage.unstaged(&format!("\n{said}")).trim().to_owned();
    if !output.status.success()
        && (text.contains("llvm.nvvm")
            || text.contains("for target")
            || text.contains("only available on"))
    {
        text += "\nhelp: a `test` block runs on the host, so pass `--device` for a test that \
                needs a GPU";
    }
    let place = "on the host".to_owned();
    Ok(Tested { path: file.path.clone(), place, passed: output.status.success(), output: text })
}

fn printed(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}
