//! Checks both twins on a GPU, and times them with events.

use std::sync::Arc;

use zigkernel::cudarc::driver::CudaStream;
use zigkernel::cudarc::driver::sys::CUdevice_attribute;

use crate::problems::{self, Scale};
use crate::table::{Ratios, Table, Target};
use crate::trial::{SAMPLES, Trial};
use crate::turns::{ROUNDS, time};
use crate::{Result, algorithms, hopper, twins};

const TARGET: Target = Target { mean: 1.02, each: None };

pub(crate) fn report() -> Result<()> {
    let context = zigkernel::context(0)?;
    if zigkernel::is_emulated(&context) {
        return Err("timing needs a GPU, because the emulator does not model time".into());
    }
    let attribute = |which| context.attribute(which).map(|value| value.unsigned_abs() as usize);
    let cache = attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?;
    let multiprocessors = attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
    let scale = Scale { bytes: (4 * cache).max(256 << 20), blocks: 8 * multiprocessors as u32 };
    let (table, ratios, mut failures) = measure(&context.default_stream(), scale, ROUNDS)?;
    table.print(&format!(
        "Times on {}, as the median of {ROUNDS}, with {} MiB of data and {} MiB of L2",
        context.name()?,
        scale.bytes >> 20,
        cache >> 20
    ));
    if failures.is_empty() {
        println!(
            "Both twins are right at each of {SAMPLES} random places, or everywhere in a short output."
        );
        println!("{}", ratios.summary("Time", TARGET));
    }
    for report in [hopper::report_times, algorithms::report_times] {
        failures.extend(report(&context.default_stream()).err().map(|error| error.to_string()));
    }
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n").into()) }
}

/// Collects failures instead of stopping at one, so that the other kernels still get their figures.
fn measure(
    stream: &Arc<CudaStream>,
    scale: Scale,
    rounds: usize,
) -> Result<(Table, Ratios, Vec<String>)> {
    let arch = match stream.context().compute_capability()?.0 {
        ..8 => return Err("hgemm's `cp.async` needs a GPU of sm_80 or later".into()),
        8 => "sm_80",
        _ => "sm_90",
    };
    let peak = peak_bandwidth(stream)?;
    let mut table = Table::new(&[
        "Kernel",
        "Zig",
        "nvcc",
        "Ratio",
        "Zig's share of bandwidth",
        "nvcc's",
        "Zig's TFLOP/s",
    ]);
    let (mut ratios, mut failures) = (Ratios::default(), Vec::new());
    for twins in twins::for_arch(arch) {
        eprintln!("timing {}", twins.name);
        let problem = problems::named(twins.name, scale)?;
        let timed = Trial::checked(stream, twins, &problem)
            .and_then(|trial| time(stream, rounds, |twin| trial.launch(twin)));
        let Ok(seconds) = timed.map_err(|error| failures.push(error.to_string())) else { continue };
        let rate =
            problem.operations.map(|count| format!("{:.1}", count as f64 / seconds[0] / 1e12));
        let times = seconds.map(|seconds| format!("{:.3} ms", seconds * 1e3));
        let shares = seconds
            .map(|seconds| format!("{:.0}%", 100.0 * problem.traffic as f64 / seconds / peak));
        let ratio = ratios.add(twins.name, seconds);
        table.row(twins.name, times.into_iter().chain([ratio]).chain(shares).chain(rate));
    }
    Ok((table, ratios, failures))
}

/// Returns the peak memory bandwidth in bytes per second. The clock is in kHz, with two transfers
/// per cycle.
fn peak_bandwidth(stream: &CudaStream) -> Result<f64> {
    let attribute = |which| stream.context().attribute(which).map(f64::from);
    let clock = attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE)?;
    let bits = attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH)?;
    Ok(2.0 * clock * 1e3 * bits / 8.0)
}

/// A smoke test of the timing code: on the emulator the figures mean nothing.
#[test]
fn every_kernel_gets_a_time() -> Result<()> {
    let scale = Scale { bytes: 1 << 16, blocks: 2 };
    let (_, ratios, failures) = measure(&zigkernel::context(0)?.default_stream(), scale, 1)?;
    assert!(failures.is_empty() && ratios.mean().is_normal(), "{failures:?}");
    Ok(())
}
