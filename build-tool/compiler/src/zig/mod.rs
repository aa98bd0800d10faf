//! Runs `zig build-obj` as far as unoptimised LLVM IR.
//!
//! It speaks the protocol that `zig build` uses, in which errors are data rather than text.

mod error_bundle;
mod library_errors;

use std::process::Command;

use camino::Utf8Path;
use zigkernel_ptx::Arch;

use crate::diagnostic::{Diagnostic, Error, Result};
use crate::environment::Environment;
use crate::llvm::{Disassembler, LlvmError};
use crate::process::error_output;
use crate::settings::Optimize;
use crate::stage::Stage;

const BITCODE: &str = "raw.bc";

/// `update` and then `exit`, each a tag and a length of zero.
const REQUESTS: [u32; 4] = [1, 0, 0, 0];
const ERROR_BUNDLE: u32 = 1;

pub(crate) enum Outcome {
    Ir(String),
    /// What Zig has against the sources.
    Refused(Error),
    /// Zig wrote bitcode that LLVM does not take.
    Unreadable(Diagnostic),
}

pub(crate) fn build_ir(
    environment: &dyn Environment,
    stage: &Stage<'_>,
    arch: Arch,
) -> Result<Outcome> {
    let small = environment.small_std();
    match run(environment, stage, arch, small)? {
        Outcome::Refused(_) if small.is_some() => run(environment, stage, arch, None),
        outcome => Ok(outcome),
    }
}

/// Without a `library`, Zig takes its own.
pub(crate) fn run(
    environment: &dyn Environment,
    stage: &Stage<'_>,
    arch: Arch,
    library: Option<&Utf8Path>,
) -> Result<Outcome> {
    let mut command = command(environment, stage, arch)?;
    command.args(library.iter().flat_map(|folder| ["--zig-lib-dir", folder.as_str()]));
    let zig = environment.start(command)?;
    let disassembler = Disassembler::start(environment)?;
    let output = zig.finish(&REQUESTS.map(u32::to_le_bytes).concat())?;

    match reply(&output.stdout, ERROR_BUNDLE).and_then(|bundle| error_bundle::decode(bundle, stage))
    {
        Some(errors) if !errors.is_empty() => Ok(Outcome::Refused(Error(
            errors.into_iter().map(|error| library_errors::clarify(error, stage)).collect(),
        ))),
        Some(_) if output.status.success() => {
            let text = disassembler.read(&stage.folder.join(BITCODE))?;
            Ok(match text {
                Ok(ir) => Outcome::Ir(ir),
                Err(LlvmError(said)) => Outcome::Unreadable(unreadable(&said, stage)),
            })
        }
        _ => {
            let error = Diagnostic::error(format!("Zig failed on {}", stage.sources.main.path));
            Err(error.note(error_output(&output)).into())
        }
    }
}

/// Zig does not check what an `extern fn` says of an intrinsic, and LLVM may name it.
fn unreadable(said: &str, stage: &Stage<'_>) -> Diagnostic {
    let declared = stage.sources.files.values().flat_map(|file| {
        let starts =
            (0..file.bytes.len()).filter(|&start| file.bytes[start..].starts_with(b"fn @\"llvm."));
        starts.filter_map(move |start| {
            let name = file.bytes[start + 5..].split(|&byte| byte == b'"').next()?;
            Some((
                said.contains(str::from_utf8(name).ok()?),
                file.location(start + 3..start + 6 + name.len()),
            ))
        })
    });
    let error =
        Diagnostic::error(format!("LLVM cannot read what Zig made of {}", stage.sources.main.path))
            .note(said)
            .help("check the signature of each intrinsic that is declared as an `extern fn`");
    match declared.min_by_key(|(is_named, _)| !is_named) {
        Some((_, location)) => error.at(location),
        None => error,
    }
}

fn command(environment: &dyn Environment, stage: &Stage<'_>, arch: Arch) -> Result<Command> {
    let mode = match stage.settings.optimize {
        Optimize::Fast => "-OReleaseFast",
        Optimize::Safe => "-OReleaseSafe",
        Optimize::Small => "-OReleaseSmall",
    };
    let mut command = environment.zig_command()?;
    command.current_dir(&stage.folder).arg("build-obj");
    let cpu = arch.to_string();
    command.args(stage.module_arguments(&[
        "-target",
        "nvptx64-cuda",
        "-mcpu",
        &cpu,
        mode,
        "-fno-strip",
    ]));
    // The names of anonymous constants depend on the number of threads, and ours must not.
    command.arg("-j1");
    command.args(environment.zig_cache_flags());
    // `-femit-llvm-ir` is already optimised, and `--verbose-llvm-ir` prints IR that is not valid.
    command.args([
        "-fno-emit-bin",
        &format!("--verbose-llvm-bc={BITCODE}"),
        "-freference-trace=100",
        "--listen=-",
    ]);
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
