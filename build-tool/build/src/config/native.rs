//! `arch = "native"`: asks the driver which GPUs this machine has.

use std::ffi::{c_int, c_uint};
use std::sync::OnceLock;

use libloading::Library;
use zigkernel_ptx::Arch;

use super::target::Target;
use zigkernel_compiler::diagnostic::{Diagnostic, Result};
use zigkernel_compiler::settings::known_architectures;

const LIBRARY: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };
const NO_DEVICE: c_uint = 100;
/// `CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR` and `…_MINOR`
const CAPABILITY: [c_uint; 2] = [75, 76];

static GPUS: OnceLock<std::result::Result<Vec<Arch>, String>> = OnceLock::new();

/// The architectures that `targets` stand for, sorted.
pub(crate) fn resolve(targets: &[Target]) -> Result<Vec<Arch>> {
    let mut archs = Vec::new();
    for target in targets {
        match target {
            Target::Named(arch) => archs.push(*arch),
            Target::Native => archs.extend(GPUS.get_or_init(find_gpus).as_ref().map_err(|problem| {
                Diagnostic::error(format!("`arch` is \"native\", but {problem}")).help(
                    "name an architecture such as \"sm_80\" in Cargo.toml, or in ZIGKERNEL_ARCH for this machine only",
                )
            })?),
        }
    }
    archs.sort();
    archs.dedup();
    Ok(archs)
}

/// Whether a build has depended on this machine's GPUs.
pub(crate) fn was_asked() -> bool {
    GPUS.get().is_some()
}

fn find_gpus() -> std::result::Result<Vec<Arch>, String> {
    // SAFETY: this is NVIDIA's driver, which any CUDA program loads.
    let library = unsafe { Library::new(LIBRARY) };
    let library = library
        .map_err(|_| format!("this machine has no NVIDIA driver ({LIBRARY} does not load)"))?;
    // The driver cannot be unloaded once it is initialised.
    let capabilities = capabilities(Box::leak(Box::new(library)));
    let capabilities = match capabilities {
        Ok(found) if !found.is_empty() => found,
        Ok(_) | Err(Some(NO_DEVICE)) => return Err("the NVIDIA driver finds no GPU".to_owned()),
        Err(Some(code)) => {
            return Err(format!("the NVIDIA driver does not work (it returned {code})"));
        }
        Err(None) => return Err(format!("{LIBRARY} lacks a function of the driver API")),
    };
    // A GPU that is newer than Zig gets the newest PTX that runs on it.
    let best = |gpu: Arch| {
        let plain = known_architectures().filter(|arch| arch.runs_on(gpu) && !arch.is_specific());
        plain.max().ok_or_else(|| format!("Zig cannot build for this machine's {gpu}"))
    };
    capabilities.into_iter().map(best).collect()
}

/// The error is the driver's code, or `None` for a missing symbol.
fn capabilities(driver: &Library) -> std::result::Result<Vec<Arch>, Option<c_uint>> {
    type Call<A> = unsafe extern "C" fn(A) -> c_uint;
    type Get = unsafe extern "C" fn(*mut c_int, c_int) -> c_uint;
    type Attribute = unsafe extern "C" fn(*mut c_uint, c_uint, c_int) -> c_uint;
    let check = |code| if code == 0 { Ok(()) } else { Err(Some(code)) };

    // SAFETY: these are the signatures of the driver API, and each call only writes its result.
    unsafe {
        check(driver.get::<Call<c_uint>>("cuInit").or(Err(None))?(0))?;
        let mut count = 0;
        check(driver.get::<Call<*mut c_int>>("cuDeviceGetCount").or(Err(None))?(&mut count))?;
        let get = driver.get::<Get>("cuDeviceGet").or(Err(None))?;
        let attribute = driver.get::<Attribute>("cuDeviceGetAttribute").or(Err(None))?;
        let capability = |ordinal| {
            let (mut device, mut major, mut minor) = (0, 0, 0);
            check(get(&mut device, ordinal))?;
            check(attribute(&mut major, CAPABILITY[0], device))?;
            check(attribute(&mut minor, CAPABILITY[1], device))?;
            Ok(Arch::new(major, minor))
        };
        (0..count).map(capability).collect()
    }
}
