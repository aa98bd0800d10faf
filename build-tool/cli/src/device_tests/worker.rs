//! The process that launches a file's tests, one after another, until one faults.

use std::error::Error;
use std::ffi::OsString;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use zigkernel::__private::jit_log;
use zigkernel::cudarc::driver::sys::CUlimit;
use zigkernel::cudarc::driver::{CudaContext, CudaFunction, LaunchConfig, PushKernelArg};
use zigkernel::cudarc::nvrtc::Ptx;
use zigkernel_build::tool::{Image, TEST_KERNEL};

/// Its arguments are the index of the first test and the path for the [`Report`]. Its input is the images.
pub(crate) const COMMAND: &str = "__run-device-tests";

/// The tests are called through pointers, so the driver cannot tell how much stack they need.
const STACK_BYTES: usize = 32 << 10;

/// For `std.testing.allocator`.
const HEAP_BYTES: usize = 64 << 20;

/// What a block can have without asking for more.
const SHARED_BYTES: u32 = 48 << 10;

/// In the order of `test_runner.zig`.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Outcome {
    Passed,
    Skipped,
    Failed,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Report {
    pub(super) device: String,
    pub(super) outcomes: Vec<Outcome>,
    /// Why the test after those did not end.
    pub(super) fault: Option<String>,
}

pub(crate) fn run(arguments: &[OsString]) -> Result<(), Box<dyn Error>> {
    let [first, path] = arguments else { return Err("only `test --device` can start this".into()) };
    let images: Vec<Image> = serde_json::from_reader(std::io::stdin().lock())?;
    let context = zigkernel::context(0)?;
    context.set_limit(CUlimit::CU_LIMIT_STACK_SIZE, STACK_BYTES)?;
    let kernel = load(&context, &images)?;

    let device = if zigkernel::is_emulated(&context) {
        "the emulator".to_owned()
    } else {
        context.name()?
    };
    let mut report = Report { device, outcomes: Vec::new(), fault: None };
    let stream = context.default_stream();
    let mut outcome = stream.alloc_zeros::<u32>(1)?;
    let mut heap = stream.alloc_zeros::<u8>(HEAP_BYTES)?;
    let shared_mem_bytes = SHARED_BYTES.saturating_sub(kernel.shared_size_bytes()?.unsigned_abs());
    let shape = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (1, 1, 1), shared_mem_bytes };
    for index in first.to_string_lossy().parse::<u32>()?.. {
        let mut launch = stream.launch_builder(&kernel);
        launch.arg(&index).arg(&mut outcome).arg(&mut heap).arg(&HEAP_BYTES);
        // SAFETY: those are the parameters in `test_runner.zig`. What a test does harms only this process.
        let launched = unsafe { launch.launch(shape) };
        let waited = launched.and_then(|_| stream.synchronize());
        match waited.and_then(|()| stream.clone_dtoh(&outcome)).as_deref() {
            Ok([0]) => report.outcomes.push(Outcome::Passed),
            Ok([1]) => report.outcomes.push(Outcome::Skipped),
            Ok([2]) => report.outcomes.push(Outcome::Failed),
            Ok(_) => break,
            Err(&error) => {
                report.fault = Some(zigkernel::Error::from(error).to_string());
                break;
            }
        }
    }
    Ok(std::fs::write(path, serde_json::to_vec(&report)?)?)
}

/// From the newest of the images that the device can run.
fn load(context: &Arc<CudaContext>, images: &[Image]) -> Result<CudaFunction, Box<dyn Error>> {
    let (major, minor) = context.compute_capability()?;
    let device = zigkernel_ptx::Arch::new(major.unsigned_abs(), minor.unsigned_abs());
    let fits = |image: &&Image| {
        image.arch.parse().is_ok_and(|arch: zigkernel_ptx::Arch| arch.runs_on(device))
    };
    let image = images.iter().rfind(fits).ok_or_else(|| {
        format!(
            "they are not built for {device}; add it to `arch` under [package.metadata.zigkernel]"
        )
    })?;
    let module = context.load_module(Ptx::from_src(&image.ptx)).map_err(|error| {
        format!("the driver rejected their PTX: {:?}\n{}", error.0, jit_log(&image.ptx))
    })?;
    Ok(module.load_function(TEST_KERNEL)?)
}
