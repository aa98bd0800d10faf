//! Loads a kernel file's PTX, and launches its kernels.

use std::ffi::{CStr, c_void};
use std::fmt;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUjit_option};
use cudarc::driver::{CudaContext, CudaFunction, CudaModule, CudaStream, DriverError, result};
use cudarc::nvrtc::Ptx;
use zigkernel_ptx::Arch;

use crate::argument::Argument;
use crate::limits::Limits;
use crate::{Error, Launch};

/// What the build made of one kernel file.
pub struct Code {
    /// The Zig file, for messages.
    pub file: &'static str,
    /// The symbols, in the order that `Loaded::launch` counts them.
    pub kernels: &'static [&'static str],
    /// One for each architecture.
    pub images: &'static [Image],
}

/// PTX for one architecture.
pub struct Image {
    /// Such as `sm_80`.
    pub arch: &'static str,
    /// The text.
    pub ptx: &'static str,
}

/// A [`Code`] in a context.
#[derive(Clone)]
pub struct Loaded {
    code: &'static Code,
    arch: &'static str,
    context: Arc<CudaContext>,
    kernels: Arc<[(CudaFunction, Limits)]>,
}

impl Loaded {
    /// Has the driver compile the image that suits the device best.
    pub fn new(context: &Arc<CudaContext>, code: &'static Code) -> Result<Self, Error> {
        let image = best_image(context, code)?;
        let module = compile(context, code, image)?;
        let kernels = code.kernels.iter().map(|name| {
            let function = module.load_function(name)?;
            let limits = Limits::query(context, &function)?;
            Ok((function, limits))
        });
        let kernels = kernels.collect::<Result<_, DriverError>>()?;
        Ok(Self { code, arch: image.arch, context: Arc::clone(context), kernels })
    }

    /// Queues the kernel at `index` on `stream`.
    ///
    /// # Safety
    ///
    /// The arguments must be those of the kernel, and it must do nothing illegal with them.
    pub unsafe fn launch<const N: usize>(
        &self,
        index: usize,
        stream: &CudaStream,
        launch: Launch,
        arguments: [Argument<'_>; N],
    ) -> Result<(), Error> {
        // SAFETY: the caller's promise; `arguments` outlives the call.
        unsafe {
            self.launch_raw(index, stream, launch, &mut arguments.each_ref().map(Argument::as_ptr))
        }
    }

    unsafe fn launch_raw(
        &self,
        index: usize,
        stream: &CudaStream,
        launch: Launch,
        arguments: &mut [*mut c_void],
    ) -> Result<(), Error> {
        let (kernel, (function, limits)) = (self.code.kernels[index], &self.kernels[index]);
        if stream.context() != &self.context {
            return Err(Error::ForeignStream { kernel });
        }
        let Some(shape) = limits.fit(kernel, launch)? else { return Ok(()) };
        // This also reports what went wrong while the buffers were leased.
        stream.context().bind_to_thread()?;

        // SAFETY: the caller's promise; the function and the stream are alive and share the context.
        let launch = || unsafe {
            let (function, stream) = (function.cu_function(), stream.cu_stream());
            result::launch_kernel(
                function,
                shape.grid_dim,
                shape.block_dim,
                shape.shared_mem_bytes,
                stream,
                arguments,
            )
        };
        with_fault_report(launch)
    }
}

impl fmt::Debug for Loaded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} for {} on device {}", self.code.file, self.arch, self.context.ordinal())
    }
}

fn with_fault_report(launch: impl FnOnce() -> Result<(), DriverError>) -> Result<(), Error> {
    #[cfg(feature = "emulator")]
    return match zigkernel_emulator::catch_fault(launch) {
        (_, Some(fault)) => Err(Error::Fault { report: fault.to_string() }),
        (result, None) => Ok(result?),
    };
    #[cfg(not(feature = "emulator"))]
    Ok(launch()?)
}

fn best_image(context: &CudaContext, code: &'static Code) -> Result<&'static Image, Error> {
    let (major, minor) = context.compute_capability()?;
    let device = Arch::new(major.unsigned_abs(), minor.unsigned_abs());
    let images =
        code.images.iter().filter_map(|image| Some((image.arch.parse::<Arch>().ok()?, image)));
    let best = images.filter(|(arch, _)| arch.runs_on(device)).max_by_key(|(arch, _)| *arch);
    best.map(|(_, image)| image).ok_or_else(|| Error::NoMatchingArch {
        file: code.file,
        built: code.images.iter().map(|image| image.arch).collect::<Vec<_>>().join(" and "),
        device: device.to_string(),
    })
}

fn compile(
    context: &Arc<CudaContext>,
    code: &Code,
    image: &Image,
) -> Result<Arc<CudaModule>, Error> {
    let terminated = || [image.ptx.as_bytes(), b"\0"].concat();
    context.bind_to_thread()?;
    context.load_module(Ptx::from_binary(terminated())).map_err(|cause| match cause.0 as u32 {
        // From INVALID_IMAGE to INVALID_SOURCE; other failures are not about the PTX.
        200 | 209 | 218 | 221..=223 | 300 => Error::PtxRejected {
            file: code.file,
            arch: image.arch,
            cause,
            log: jit_log(&terminated()),
        },
        _ => cause.into(),
    })
}

/// Loads the rejected image again, since cudarc does not ask for the log.
fn jit_log(image: &[u8]) -> String {
    let mut log = vec![0u8; 1 << 16];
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
