//! `@cluster` and `@cooperative`, on Hopper and before it.

use zigkernel::cudarc::driver::sys::CUdevice_attribute as Attribute;
use zigkernel::{Launch, TensorMap, View};
use zigkernel_tests::kernels::groups;

use crate::support::{Device, Outcome, assert_mentions, run_suites};

#[test]
fn all_blocks_meet_at_the_grids_barrier() -> Outcome {
    let device = Device::new();
    let mut values = device.upload(&Vec::from_iter(0..160));
    unsafe {
        groups::load(&device.ctx)?.rotate(
            &device.stream,
            Launch::new(5, 32),
            &mut values,
            3,
            true,
        )?
    };
    assert_eq!(device.read(&values), Vec::from_iter((0..160).map(|own| (own + 96) % 160 + 3)));
    Ok(())
}

#[test]
fn a_cooperative_grid_is_at_most_what_the_device_holds() -> Outcome {
    let device = Device::new();
    let (module, mut count) = (groups::load(&device.ctx)?, device.zeros(1));
    module.count_resident(&device.stream, &mut count)?;
    let each =
        device.ctx.attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)? / 1024;
    let resident =
        each * device.ctx.attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
    assert_eq!(device.read(&count), [resident.unsigned_abs()]);

    let error = unsafe {
        module.rotate(&device.stream, Launch::new(9999, 32), &mut device.zeros(32 * 9999), 1, true)
    };
    assert_mentions(error.unwrap_err(), &["`@cooperative`", "9999", "holds at once"]);
    Ok(())
}

#[test]
fn one_launcher_takes_the_body_and_the_cluster_of_its_device() -> Outcome {
    let device = Device::new();
    let (module, mut out) = (groups::load(&device.ctx)?, device.zeros(1));
    let numbers = device.upload(&Vec::from_iter(1..=52));
    let rows = TensorMap::new(View::new(&numbers, [13, 4])?)?;
    unsafe { module.total(&device.stream, Launch::new(4, 1), rows, &mut out)? };
    let is_hopper = device.ctx.compute_capability()? == (9, 0);
    assert_eq!(device.read(&out), [[52 * 53 / 2, if is_hopper { 2 } else { 1 }]]);

    match unsafe { module.total(&device.stream, Launch::new(3, 1), rows, &mut out) } {
        Err(error) if is_hopper => {
            assert_mentions(error, &["not a multiple of the cluster size [2, 1, 1]"])
        }
        outcome => assert_eq!((outcome?, is_hopper), ((), false)),
    }
    Ok(())
}

#[test]
fn older_and_newer_devices_take_the_fallback() {
    for arch in ["sm_75", "sm_100"] {
        run_suites("hopper::groups::", "--skip older", &[("ZIGKERNEL_EMULATOR_ARCH", arch)]);
    }
}
