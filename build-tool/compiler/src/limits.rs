//! Limits on a build, set far above real use, so that a mistake fails early and clearly.

use std::time::Duration;

use camino::Utf8Path;

use crate::diagnostic::{Diagnostic, Result};
use crate::files::variable;

const FILE_MIB: u64 = 16;
const PTX_MIB: usize = zigkernel_ptx::MAX_BYTES >> 20;
const KERNELS_IN_A_FILE: usize = 4096;

pub(crate) const TIME_VARIABLE: &str = "ZIGKERNEL_TIMEOUT";
const DEFAULT_TIME: Duration = Duration::from_secs(300);

const PASS_A_BUFFER: &str = "read large data in Rust, and pass it to the kernel as a buffer";

pub(crate) fn check_size(path: &Utf8Path, bytes: u64) -> Result<()> {
    if bytes <= FILE_MIB << 20 {
        return Ok(());
    }
    let message = format!("{path} has {bytes} bytes, and the limit is {FILE_MIB} MiB");
    Err(Diagnostic::error(message).help(PASS_A_BUFFER).into())
}

pub(crate) fn check_ptx_size(path: &Utf8Path, bytes: usize) -> Result<()> {
    if bytes <= PTX_MIB << 20 {
        return Ok(());
    }
    let message =
        format!("{path} compiles to {bytes} bytes of PTX, and the limit is {PTX_MIB} MiB");
    Err(Diagnostic::error(message).help(PASS_A_BUFFER).into())
}

pub fn check_kernel_count(path: &Utf8Path, count: usize) -> Result<()> {
    if count <= KERNELS_IN_A_FILE {
        return Ok(());
    }
    let message = format!("{path} has {count} kernels, and the limit is {KERNELS_IN_A_FILE}");
    Err(Diagnostic::error(message).help("spread them over several files").into())
}

/// How long one run of a compiler may take.
pub(crate) fn time() -> Result<Duration> {
    let Some(text) = variable(TIME_VARIABLE) else { return Ok(DEFAULT_TIME) };
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    Ok(time.filter(|time| !time.is_zero()).ok_or_else(|| {
        Diagnostic::error(format!("{TIME_VARIABLE} is `{text}`"))
            .help("set it to a number of seconds above 0")
    })?)
}

/// The error for a timeout. `suspicion` is the likely cause.
pub(crate) fn out_of_time(program: &str, time: Duration, suspicion: Option<&str>) -> Diagnostic {
    let look = suspicion.map(|what| format!("look for {what}, or ")).unwrap_or_default();
    Diagnostic::error(format!("{program} was stopped after {} seconds", time.as_secs_f64()))
        .help(format!("{look}set {TIME_VARIABLE} to more seconds"))
}
