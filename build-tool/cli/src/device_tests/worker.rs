//! The process that launches a file's tests, one after another, until one faults.

use std::error::Error;
use std::ffi::OsString;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use zigkernel::__private::{Image as RuntimeImage, best_image};
use zigkernel::cudarc::driver::sys::CUdevice_attribute::{
    CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
};
use zigkernel::cudarc::driver::sys::CUlimit;
use zigkernel::cudarc::driver::{
    CudaContext, CudaFunction, DriverError, LaunchConfig, PushKernelArg,
};
use zigkernel_build::tool::{Image, TEST_KERNEL};

/// Its arguments are the index of the first test and the path for the [`Report`]. Its input is the [`Tests`].
pub(crate) const COMMAND: &str = "__run-device-tests";

/// A little less than a GPU's limit, which includes what the driver adds.
const MOST_STACK_BYTES: usize = 511 << 10;

/// For `std.testing.allocator`. It rounds sizes up and never coalesces freed blocks, so a list that
/// grows can use up four times its final size.
const HEAP_BYTES: usize = 256 << 20;

/// The shared memory that a block can use without opting in to more.
const SHARED_BYTES: u32 = 48 << 10;

#[derive(Serialize, Deserialize)]
pub(super) struct Tests {
    pub(super) file: String,
    pub(super) images: Vec<Image>,
}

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
    /// The fault that stopped the next test, if any.
    pub(super) fault: Option<String>,
}

pub(crate) fn run(arguments: &[OsString]) -> Result<(), Box<dyn Error>> {
    let [first, path] = arguments else {
        return Err("this internal command can be started only by `test --device`".into());
    };
    let tests: Tests = serde_json::from_reader(std::io::stdin().lock())?;
    let context = zigkernel::context(0)?;
    context.set_limit(CUlimit::CU_LIMIT_STACK_SIZE, stack_bytes(&context)?)?;
    let kernel = load(&context, tests)?;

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
    let mut run_test = |index: u32| {
        let mut launch = stream.launch_builder(&kernel);
        launch.arg(&index).arg(&mut outcome).arg(&mut heap).arg(&HEAP_BYTES);
        // SAFETY: those are the parameters in `test_runner.zig`. What a test does harms only this process.
        unsafe { launch.launch(shape) }?;
        stream.synchronize()?;
        Ok::<_, zigkernel::Error>(stream.clone_dtoh(&outcome)?[0])
    };
    // This index matches no test. If even this launch fails, every test would, and workers would
    // restart for ever.
    run_test(u32::MAX)?;
    for index in first.to_string_lossy().parse::<u32>()?.. {
        match run_test(index) {
            Ok(0) => report.outcomes.push(Outcome::Passed),
            Ok(1) => report.outcomes.push(Outcome::Skipped),
            Ok(2) => report.outcomes.push(Outcome::Failed),
            Ok(3) => break,
            Ok(_) => report.fault = Some("the thread ended before the test did".to_owned()),
            Err(error) => report.fault = Some(error.to_string()),
        }
        if report.fault.is_some() {
            break;
        }
    }
    Ok(std::fs::write(path, serde_json::to_vec(&report)?)?)
}

/// The tests are called through pointers, so the driver cannot tell how much stack they need. The
/// driver reserves the stack limit for every resident thread, so we allow half of the free memory
/// for that.
fn stack_bytes(context: &CudaContext) -> Result<usize, DriverError> {
    let threads = context.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?
        * context.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?;
    let (free, _) = context.mem_get_info()?;
    Ok((free / 2 / threads.unsigned_abs() as usize).min(MOST_STACK_BYTES))
}

fn load(context: &Arc<CudaContext>, tests: Tests) -> Result<CudaFunction, zigkernel::Error> {
    // The runtime needs `'static` names, so these are leaked.
    let images = tests.images.leak().iter().map(|Image { arch, ptx }| RuntimeImage { arch, ptx });
    let file = tests.file.leak();
    let module = best_image(context, file, &Vec::from_iter(images))?.compile(context, file)?;
    Ok(module.load_function(TEST_KERNEL)?)
}
