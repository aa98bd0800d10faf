//! Chooses between the GPU and the emulator, once for the process.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use cudarc::driver::CudaContext;

use crate::{Error, driver};

/// Returns the primary context of device `ordinal`. Unlike `CudaContext::new`, this never panics, and every
/// call returns the same object.
///
/// The environment variable `ZIGKERNEL_DEVICE` chooses the driver: `gpu`, `emulator`, or `auto`. The
/// default, `auto`, uses the emulator only if no NVIDIA driver is installed and the `emulator` feature is
/// on. To use the emulator, call this before any other use of cudarc.
pub fn context(ordinal: usize) -> Result<Arc<CudaContext>, Error> {
    static CHOSEN: Mutex<bool> = Mutex::new(false);
    let mut chosen = CHOSEN.lock().unwrap_or_else(PoisonError::into_inner);
    if !*chosen {
        choose_driver().map_err(|error| match error {
            Error::NoDevice { count, .. } => Error::NoDevice { ordinal, count },
            other => other,
        })?;
        *chosen = true;
    }
    drop(chosen);

    let count = CudaContext::device_count()?.unsigned_abs() as usize;
    if ordinal >= count {
        return Err(Error::NoDevice { ordinal, count });
    }
    // Two `CudaContext` objects for one context would each track only their own streams.
    static SHARED: Mutex<Vec<Weak<CudaContext>>> = Mutex::new(Vec::new());
    let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
    shared.resize(count, Weak::new());
    let context = shared[ordinal].upgrade().map_or_else(|| CudaContext::new(ordinal), Ok)?;
    shared[ordinal] = Arc::downgrade(&context);
    context.bind_to_thread()?;
    Ok(context)
}

/// Whether `context` runs kernels on the CPU.
pub fn is_emulated(context: &CudaContext) -> bool {
    #[cfg(feature = "emulator")]
    return context.name().is_ok_and(|name| name == zigkernel_emulator::DEVICE_NAME);
    #[cfg(not(feature = "emulator"))]
    {
        _ = context;
        false
    }
}

fn choose_driver() -> Result<(), Error> {
    let wanted = std::env::var_os("ZIGKERNEL_DEVICE").unwrap_or_default();
    match &*wanted.to_string_lossy() {
        "gpu" => use_gpu(),
        "emulator" => use_emulator(),
        "auto" | "" => match use_gpu() {
            Err(Error::NoDriver { .. }) if cfg!(feature = "emulator") => {
                use_emulator()?;
                eprintln!(
                    "zigkernel: no NVIDIA driver is installed, so kernels run on the emulator"
                );
                Ok(())
            }
            result => result,
        },
        other => Err(Error::UnknownDeviceKind { value: other.to_owned() }),
    }
}

fn use_gpu() -> Result<(), Error> {
    driver::probe()?;
    // cudarc looks for `libcuda.so` first, which can be another file than the one probed.
    cudarc::driver::result::init().or_else(|error| driver::started(error.0 as u32))
}

#[cfg(feature = "emulator")]
fn use_emulator() -> Result<(), Error> {
    zigkernel_emulator::install()
        .map_err(|error| Error::EmulatorUnavailable { reason: error.to_string() })?;
    if CudaContext::new(0).is_ok_and(|context| is_emulated(&context)) {
        return Ok(());
    }
    let reason = "cudarc has already loaded another driver; call `zigkernel::context` before any other use \
                  of cudarc, and build without cudarc's `dynamic-linking` feature";
    Err(Error::EmulatorUnavailable { reason: reason.to_owned() })
}

#[cfg(not(feature = "emulator"))]
fn use_emulator() -> Result<(), Error> {
    let reason = "it is not compiled into this program; turn on zigkernel's `emulator` feature";
    Err(Error::EmulatorUnavailable { reason: reason.to_owned() })
}
