//! Chooses the PTX that suits a device and its driver, and has the driver compile it.

use std::ffi::CStr;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUjit_option};
use cudarc::driver::{CudaContext, CudaModule, result};
use cudarc::nvrtc::Ptx;
use zigkernel_ptx::{Arch, first_driver_for};

use crate::Error;

/// PTX for one architecture.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    /// The architecture, such as `sm_80`.
    pub arch: &'static str,
    /// The PTX text.
    pub ptx: &'a str,
}

/// A major and a minor number.
type Version = (u32, u32);

/// Picks the newest image that the device can run and its driver can read.
pub fn best<'a>(
    context: &CudaContext,
    file: &'static str,
    images: &[Image<'a>],
) -> Result<Image<'a>, Error> {
    let device = device_arch(context)?;
    let mut running: Vec<_> = images
        .iter()
        .filter_map(|image| Some((image.arch.parse::<Arch>().ok()?, *image)))
        .filter(|(arch, _)| arch.runs_on(device))
        .collect();
    running.sort_by_key(|(arch, _)| *arch);

    let driver = driver_version()?;
    if let Some((_, image)) =
        running.iter().rfind(|(_, image)| first_driver_for(image.version()) <= driver)
    {
        return Ok(*image);
    }
    let dotted = |(major, minor): Version| format!("{major}.{minor}");
    Err(match running.iter().map(|(_, image)| image).min_by_key(|image| image.version()) {
        Some(oldest) => Error::DriverTooOld {
            file,
            arch: oldest.arch,
            ptx: dotted(oldest.version()),
            needed: dotted(first_driver_for(oldest.version())),
            installed: dotted(driver),
        },
        None => Error::NoMatchingArch {
            file,
            built: images.iter().map(|image| image.arch).collect::<Vec<_>>().join(" and "),
            device: device.to_string(),
        },
    })
}

pub(crate) fn device_arch(context: &CudaContext) -> Result<Arch, Error> {
    let (major, minor) = context.compute_capability()?;
    Ok(Arch::new(major.unsigned_abs(), minor.unsigned_abs()))
}

pub(crate) fn driver_version() -> Result<Version, Error> {
    let mut version = 0;
    // SAFETY: it only writes the version.
    unsafe { sys::cuDriverGetVersion(&mut version) }.result()?;
    Ok((version.unsigned_abs() / 1000, version.unsigned_abs() % 1000 / 10))
}

impl Image<'_> {
    /// If the PTX has no version, the driver reports the error.
    fn version(&self) -> Version {
        let read = |line: &str| {
            let (major, minor) = line.strip_prefix(".version ")?.trim().split_once('.')?;
            major.parse::<u16>().ok().map(u32::from).zip(minor.parse::<u16>().ok().map(u32::from))
        };
        self.ptx.lines().find_map(read).unwrap_or_default()
    }

    /// Has the driver JIT-compile this image.
    pub fn compile(
        &self,
        context: &Arc<CudaContext>,
        file: &'static str,
    ) -> Result<Arc<CudaModule>, Error> {
        context.bind_to_thread()?;
        context.load_module(Ptx::from_binary(terminated(self.ptx))).map_err(|cause| {
            match cause.0 as u32 {
                // From INVALID_IMAGE to INVALID_SOURCE; other failures are not about the PTX.
                200 | 209 | 218 | 221..=223 | 300 => {
                    Error::PtxRejected { file, arch: self.arch, cause, log: jit_log(self.ptx) }
                }
                _ => cause.into(),
            }
        })
    }
}

fn terminated(ptx: &str) -> Vec<u8> {
    [ptx.as_bytes(), b"\0"].concat()
}

/// The JIT log that says why this thread's context rejected the PTX. Loads the PTX again, since cudarc does
/// not ask for the log.
pub fn jit_log(ptx: &str) -> String {
    let (image, mut log) = (terminated(ptx), vec![0u8; 1 << 16]);
    let mut options =
        [CUjit_option::CU_JIT_ERROR_LOG_BUFFER, CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values = [log.as_mut_ptr().cast(), std::ptr::without_provenance_mut(log.len())];
    let mut module = std::ptr::null_mut();
    // SAFETY: the image is terminated, each option has its value, and the log has the stated size.
    unsafe {
        let status = sys::cuModuleLoadDataEx(
            &mut module,
            image.as_ptr().cast(),
            2,
            options.as_mut_ptr(),
            values.as_mut_ptr(),
        );
        if status.result().is_ok() {
            _ = result::module::unload(module);
        }
    }
    CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy().into_owned()
}
