//! Runs `zig build-obj` as far as unoptimised LLVM IR.
//!
//! It speaks the protocol that `zig build` uses, in which errors are data rather than text.

mod directive_errors;
mod error_bundle;
mod lane_types;
mod library_errors;
mod pointer_spaces;
mod text;

use std::process::Command;

use camino::Utf8PathBuf;
use zigkernel_ptx::Arch;

use crate::diagnostic::{Diagnostic, Error, Result};
use crate::environment::Environment;
use crate::llvm::Disassembler;
use crate::process::{Run, error_output};
use crate::settings::Optimize;
use crate::stage::{Stage, TEST_RUNNER};
use crate::{files, limits};

/// `update` and then `exit`, each a tag and a length of zero.
const REQUESTS: [u32; 4] = [1, 0, 0, 0];
const ERROR_BUNDLE: u32 = 1;

/// The file in the stage's folder to which Zig writes its IR.
const IR: &str = "raw.ir";

/// `-femit-llvm-ir` would be optimised already.
#[derive(Clone, Copy)]
enum Form {
    Bitcode,
    Text,
}

pub(crate) enum Outcome {
    /// As LLVM prints it.
    Ir(String),
    /// Zig's compile errors.
    Refused(Error),
}

pub(crate) fn build_ir(
    environment: &dyn Environment,
    stage: &Stage<'_>,
    arch: Arch,
) -> Result<Outcome> {
    let whole = Zig::new(environment, stage, arch)?;
    if let Some(small) = environment.small_std().filter(|_| whole.library.is_none()) {
        let outcome = Zig { library: Some(small.to_owned()), ..whole }.build_ir()?;
        if let Outcome::Ir(_) = outcome {
            return Ok(outcome);
        }
    }
    whole.build_ir()
}

/// Zig's compile errors, if there are any.
pub(crate) fn check(
    environment: &dyn Environment,
    stage: &Stage<'_>,
    arch: Arch,
) -> Result<Option<Error>> {
    let zig = Zig::new(environment, stage, arch)?;
    zig.finish(zig.start(Form::Bitcode)?)
}

/// The error for when Zig has succeeded without looking at its input. Its cache is dropped.
pub(crate) fn did_nothing(environment: &dyn Environment) -> Diagnostic {
    let cache = environment.drop_zig_cache();
    Diagnostic::error("Zig compiled nothing, which happens when its cache is damaged")
        .help(format!("build again; if that fails too, delete {cache}"))
}

struct Zig<'a> {
    environment: &'a dyn Environment,
    stage: &'a Stage<'a>,
    arch: Arch,
    /// A library folder to use instead of Zig's own.
    library: Option<Utf8PathBuf>,
}

impl<'a> Zig<'a> {
    fn new(environment: &'a dyn Environment, stage: &'a Stage<'a>, arch: Arch) -> Result<Self> {
        let has_tests = stage.settings.device_tests.is_some();
        let library = has_tests.then(|| environment.std_for_tests()).transpose()?;
        Ok(Self { environment, stage, arch, library })
    }

    fn build_ir(&self) -> Result<Outcome> {
        let run = self.start(Form::Bitcode)?;
        let disassembler = Disassembler::start(self.environment)?;
        if let Some(errors) = self.finish(run)? {
            return Ok(Outcome::Refused(errors));
        }
        let written = || files::read(&self.stage.folder.join(IR));
        let first_error = match disassembler.read(&written()?)? {
            Ok(ir) => return Ok(Outcome::Ir(ir)),
            Err(error) => error,
        };
        if let Some(errors) = self.finish(self.start(Form::Text)?)? {
            return Ok(Outcome::Refused(errors));
        }
        let text = written()?;
        text::read(&String::from_utf8_lossy(&text), &first_error, self.environment, self.stage)
            .map(Outcome::Ir)
    }

    fn start(&self, form: Form) -> Result<Run<'a>> {
        let mut command = command(self.environment, self.stage, self.arch)?;
        command.args(self.library.iter().flat_map(|folder| ["--zig-lib-dir", folder.as_str()]));
        match form {
            Form::Bitcode => command.arg(format!("--verbose-llvm-bc={IR}")),
            // Under the same name, Zig would find the first run in its cache and write nothing.
            Form::Text => command.arg(format!("--verbose-llvm-ir={IR}")).args(["--name", "text"]),
        };
        self.environment.start(command)
    }

    /// Gives the errors in the sources, if there are any.
    fn finish(&self, run: Run<'_>) -> Result<Option<Error>> {
        let (stage, time) = (self.stage, limits::time()?);
        let endless = "a `comptime` or `inline` loop that does not end";
        let output = run.finish_within(&REQUESTS.map(u32::to_le_bytes).concat(), time)?;
        let output = output.ok_or_else(|| limits::out_of_time("Zig", time, Some(endless)))?;

        let bundle = reply(&output.stdout, ERROR_BUNDLE);
        match bundle.and_then(|bundle| error_bundle::decode(bundle, stage)) {
            Some(errors) if !errors.is_empty() => {
                let clear = errors.into_iter().map(|error| {
                    directive_errors::relocated(&error, stage)
                        .unwrap_or_else(|| library_errors::clarify(error, stage))
                });
                Ok(Some(Error(clear.collect())))
            }
            Some(_) if output.status.success() => Ok(None),
            _ => {
                let error = Diagnostic::error(format!("Zig failed on {}", stage.sources.main.path));
                Err(error.note(error_output(&output)).into())
            }
        }
    }
}

fn command(environment: &dyn Environment, stage: &Stage<'_>, arch: Arch) -> Result<Command> {
    let mode = match stage.settings.optimize {
        Optimize::Fast => "-OReleaseFast",
        Optimize::Safe => "-OReleaseSafe",
        Optimize::Small => "-OReleaseSmall",
    };
    let mut command = environment.zig_command()?;
    command.current_dir(&stage.folder);
    match &stage.settings.device_tests {
        None => command.arg("build-obj"),
        Some(tests) => command
            .args(["test", "--test-no-exec", "--test-runner", TEST_RUNNER])
            .args(tests.filter.iter().flat_map(|filter| ["--test-filter", filter])),
    };
    let cpu = arch.to_string();
    command.args(stage.module_arguments(&[
        "-target",
        "nvptx64-cuda",
        "-mcpu",
        &cpu,
        mode,
        "-fno-strip",
    ]));
    // The names of anonymous constants depend on the number of threads, and our output must not.
    command.arg("-j1");
    command.args(environment.zig_cache_flags());
    command.args(["-fno-emit-bin", "-freference-trace=100", "--listen=-"]);
    Ok(command)
}

/// The body of the first message with this tag.
fn reply(mut stream: &[u8], wanted: u32) -> Option<&[u8]> {
    loop {
        let (tag, rest) = stream.split_first_chunk()?;
        let (len, rest) = rest.split_first_chunk()?;
        let (body, rest) = rest.split_at_checked(u32::from_le_bytes(*len) as usize)?;
        if u32::from_le_bytes(*tag) == wanted {
            return Some(body);
        }
        stream = rest;
    }
}
