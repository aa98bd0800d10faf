//! The benchmark's kernels are right, and a launch's memory does not grow with its grid.

use zigkernel::Launch;
use zigkernel_tests::kernels::workloads;
use zigkernel_tests::workloads::{ALL, Workloads};

use crate::support::{Device, Outcome, in_own_process};

#[test]
fn all_agree_with_rust() -> Outcome {
    let workloads = Workloads::new(192)?;
    for (name, workload) in ALL {
        assert!(workload(&workloads, &mut |run| run())?, "{name}");
    }
    Ok(())
}

#[test]
#[cfg(target_os = "linux")]
fn ten_times_the_grid_takes_no_more_memory() -> Outcome {
    if in_own_process(&[]).is_some() {
        return Ok(());
    }
    let device = Device::new();
    let module = workloads::load(&device.ctx)?;
    let (bytes, mut counts) = (device.zeros(1), device.zeros(256));
    let mut peak_kib_after = |blocks: u32| -> Result<u64, zigkernel::Error> {
        unsafe {
            module.histogram(&device.stream, Launch::new(blocks, 256), &bytes, &mut counts, 1)?
        };
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        Ok(status
            .split("VmHWM:")
            .nth(1)
            .unwrap()
            .split_whitespace()
            .next()
            .unwrap()
            .parse()
            .unwrap())
    };
    let (small, large) = (peak_kib_after(5_000)?, peak_kib_after(50_000)?);
    // Six bytes for each further block would show.
    assert!(large < small + 256, "{small} KiB, then {large} KiB");
    Ok(())
}
