//! Probes NVIDIA's driver before cudarc does, since cudarc panics if the library or a symbol is missing.

#[cfg(all(
    target_os = "linux",
    target_env = "gnu",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod elf;
pub(crate) mod hopper;
pub(crate) mod installed;
mod library;
#[cfg(all(
    target_os = "linux",
    target_env = "gnu",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod newer_calls;

use std::error::Error as _;
use std::ffi::c_uint;

use libloading::Library;

use self::library::{LIBRARY, address, release};
use crate::Error;

/// CUDA 11.4, the oldest that cudarc supports.
const OLDEST_VERSION: u32 = 11_040;

/// What this crate calls through cudarc.
const NEEDED: &str = "cuCtxGetCurrent cuCtxSetCurrent cuDeviceGet cuDeviceGetAttribute \
    cuDeviceGetCount cuDeviceGetName cuDevicePrimaryCtxRelease_v2 cuDevicePrimaryCtxRetain \
    cuFuncGetAttribute cuGetErrorString cuLaunchKernel cuModuleGetFunction cuModuleLoadData \
    cuModuleLoadDataEx cuModuleUnload cuModuleGetGlobal_v2 cuFuncSetAttribute \
    cuOccupancyMaxPotentialBlockSize cuStreamIsCapturing";

const UPDATE: &str = "update it";
const REINSTALL: &str = "reinstall it";

/// Succeeds if the driver starts.
pub(crate) fn probe() -> Result<(), Error> {
    let broken = |problem, fix| Error::BrokenDriver { problem, fix };
    let missing = |symbol| broken(format!("{LIBRARY} lacks {symbol}"), REINSTALL);

    // SAFETY: cudarc is about to load the same library, initialisers and all.
    let library = unsafe { Library::new(LIBRARY) }.map_err(|error| {
        let problem = error.source().unwrap_or(&error).to_string();
        if is_absent(&problem) {
            Error::NoDriver { library: LIBRARY }
        } else {
            broken(problem, REINSTALL)
        }
    })?;
    // A driver that has started does not survive being unloaded.
    let library: &Library = Box::leak(Box::new(library));

    // SAFETY: this is the function's signature in the driver API.
    let init = unsafe { library.get::<unsafe extern "C" fn(c_uint) -> c_uint>("cuInit") };
    // SAFETY: 0 is the one valid value of the flags.
    started(unsafe { init.map_err(|_| missing("cuInit"))?(0) })?;

    let version = release(library).ok_or_else(|| missing("cuDriverGetVersion"))?;
    if version < OLDEST_VERSION {
        let problem = format!(
            "it is for CUDA {}.{}, and 11.4 is needed",
            version / 1000,
            version % 1000 / 10
        );
        return Err(broken(problem, UPDATE));
    }
    if let Some(symbol) = NEEDED.split(' ').find(|symbol| address(library, symbol).is_none()) {
        return Err(missing(symbol));
    }
    #[cfg(all(
        target_os = "linux",
        target_env = "gnu",
        any(target_arch = "x86_64", target_arch = "aarch64")
    ))]
    newer_calls::supply(library, LIBRARY);
    Ok(())
}

/// Explains what `cuInit` returned.
pub(crate) fn started(code: c_uint) -> Result<(), Error> {
    let (problem, fix) = match code {
        0 => return Ok(()),
        100 => return Err(Error::NoDevice { ordinal: 0, count: 0 }),
        34 => (
            "the library is the CUDA toolkit's stub",
            "take the `stubs` folder out of LD_LIBRARY_PATH",
        ),
        803 => ("the library and the kernel module have different versions", "restart the machine"),
        804 => {
            ("this GPU cannot use the forward-compatible library", "remove the cuda-compat package")
        }
        _ => ("it could not start", "see whether `nvidia-smi` works"),
    };
    Err(Error::BrokenDriver { problem: format!("{problem} (cuInit returned {code})"), fix })
}

/// Whether the loader found no such file, rather than one that it could not load.
fn is_absent(problem: &str) -> bool {
    // glibc names the library that it could not find, which may be one that the driver needs.
    !cfg!(all(target_os = "linux", target_env = "gnu"))
        || problem.strip_prefix(LIBRARY).is_some_and(|rest| rest.starts_with(": cannot open"))
}
