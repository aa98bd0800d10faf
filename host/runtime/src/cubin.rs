//! Machine code that the build has embedded, and that the driver loads without compiling.

use std::sync::Arc;

use cudarc::driver::{CudaContext, CudaModule};
use cudarc::nvrtc::Ptx;
use zigkernel_ptx::Arch;

use crate::image::{Image, device_arch, driver_version};
use crate::{Error, is_emulated};

/// The machine code of the [`Image`] with the same `arch`.
#[derive(Clone, Copy)]
pub struct Cubin {
    /// Such as `sm_80`.
    pub arch: &'static str,
    /// The major version of the CUDA release that assembled it. A driver needs at least the same.
    pub cuda: u32,
    /// An ELF file.
    pub bytes: &'static [u8],
}

/// Loads the newest cubin that suits the device and its driver, and gives it with its image.
///
/// `None` means that PTX must be compiled. That is also so if `best_ptx` is for a newer architecture than the cubin.
pub(crate) fn load<'a>(
    context: &Arc<CudaContext>,
    cubins: &[Cubin],
    images: &[Image<'a>],
    best_ptx: Option<&Image<'_>>,
) -> Result<Option<(Image<'a>, Arc<CudaModule>)>, Error> {
    if cubins.is_empty() || is_emulated(context) {
        return Ok(None);
    }
    let (device, (driver, _)) = (device_arch(context)?, driver_version()?);
    let least = best_ptx.and_then(|image| image.arch.parse::<Arch>().ok());
    // Machine code runs only within one generation of GPUs.
    let suits = |arch: &Arch| {
        arch.runs_on(device) && arch.capability().0 == device.capability().0 && Some(*arch) >= least
    };
    let usable = cubins.iter().filter(|cubin| cubin.cuda <= driver);
    let suitable = usable.filter_map(|cubin| Some((cubin.arch.parse().ok().filter(suits)?, cubin)));
    let Some((_, cubin)) = suitable.max_by_key(|&(arch, _)| arch) else { return Ok(None) };

    context.bind_to_thread()?;
    // Whatever the driver has against the cubin, the PTX may still load, or else gives the better error.
    let module = context.load_module(Ptx::from_binary(cubin.bytes.to_vec())).ok();
    Ok(images.iter().copied().find(|image| image.arch == cubin.arch).zip(module))
}
