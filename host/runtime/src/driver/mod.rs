//! Probes NVIDIA's driver before cudarc does, since cudarc panics if the library or a symbol is missing.

#[cfg(all(
    target_os = "linux",
    target_env = "gnu",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod elf;
pub(crate) mod hopper;
#[cfg(all(
    target_os = "linux",
    target_env = "gnu",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod newer_calls;

use std::error::Error as _;
use std::ffi::{c_int, c_uint};

use libloading::Library;

use crate::Error;

/// Never `libcuda.so`: the dynamic loader would remember that name, and the emulator could not take it over.
const LIBRARY: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

/// CUDA 11.4, the oldest that cudarc supports.
const OLDEST_VERSION: c_int = 11_040;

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

    let mut version = 0;
    // SAFETY: this is the function's signature in the driver API.
    let get_version =
        unsafe { library.get::<unsafe extern "C" fn(&mut c_int) -> c_uint>("cuDriverGetVersion") };
    // SAFETY: it only writes the version.
    unsafe { get_version.map_err(|_| missing("cuDriverGetVersion"))?(&mut version) };
    if version < OLDEST_VERSION {
        let problem = format!(
            "it is for CUDA {}.{}, and 11.4 is needed",
            version / 1000,
            version % 1000 / 10
        );
        return Err(broken(problem, UPDATE));
    }
    // SAFETY: the addresses are not used.
    let absent =
        NEEDED.split(' ').find(|symbol| unsafe { library.get::<*const ()>(*symbol) }.is_err());
    if let Some(symbol) = absent {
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

/// The functions that cudarc's safe interface calls when it is built for this CUDA release or a later one.
const NEWER_CALLS: [(&str, u32); 6] = [
    ("cuOccupancyMaxActiveClusters", 11_080),
    ("cuOccupancyMaxPotentialClusterSize", 11_080),
    ("cuCtxSetFlags", 12_010),
    ("cuMemPrefetchAsync_v2", 12_020),
    ("cuCtxCreate_v4", 12_050),
    ("cuEventElapsedTime_v2", 12_080),
];

/// What `doctor` needs to know of the driver. A release is a number such as 12040, for CUDA 12.4.
pub struct Installed {
    /// The CUDA release that it supports.
    pub release: u32,
    /// The functions that cudarc may call and that it lacks, each with the release from which cudarc calls it.
    pub lacking: Vec<(&'static str, u32)>,
}

/// Looks at the driver's library without starting it. `None` if there is none.
pub fn installed() -> Option<Installed> {
    // SAFETY: as in `probe`.
    let library = unsafe { Library::new(LIBRARY) }.ok()?;
    let mut release = 0;
    // SAFETY: this is the function's signature, it only writes the version, and it works before `cuInit`.
    unsafe {
        library.get::<unsafe extern "C" fn(&mut c_uint) -> c_uint>("cuDriverGetVersion").ok()?(
            &mut release,
        )
    };
    // SAFETY: the addresses are not used.
    let is_lacking =
        |(symbol, _): &(&str, u32)| unsafe { library.get::<*const ()>(*symbol) }.is_err();
    Some(Installed { release, lacking: NEWER_CALLS.into_iter().filter(is_lacking).collect() })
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
