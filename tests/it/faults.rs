//! A kernel's fault is an error that names the Zig line, and the next launch works.

use std::mem::ManuallyDrop;

use zigkernel::Launch;
use zigkernel::cudarc::driver::DevicePtr;
use zigkernel_tests::kernels::faults;

use crate::support::{Device, Outcome, assert_mentions, threads};

#[test]
fn past_a_buffer() -> Outcome {
    let device = Device::new();
    emulator_only!(device);
    let (module, mut values) = (faults::load(&device.ctx)?, device.zeros(100));
    let error =
        unsafe { module.global(&device.stream, Launch::new(50, 40), &mut values, 40) }.unwrap_err();
    assert_mentions(
        error,
        &[
            "kernel `global`: out-of-bounds 4-byte write at offset 400 of a buffer, which has 400 bytes",
            "test-kernels/faults.zig:6:",
            "thread (20, 0, 0) of block (2, 0, 0)",
        ],
    );

    unsafe { module.global(&device.stream, Launch::new(4, 25), &mut values, 25)? };
    assert_eq!(device.read(&values), [1.0; 100]);
    Ok(())
}

#[test]
fn past_a_shared_array_or_a_stack_frame() -> Outcome {
    let device = Device::new();
    emulator_only!(device);
    let (module, mut out) = (faults::load(&device.ctx)?, device.zeros(1));

    unsafe { module.shared(&device.stream, threads(1), &mut out, 7)? };
    let error = unsafe { module.shared(&device.stream, threads(1), &mut out, 8) }.unwrap_err();
    assert_mentions(
        error,
        &["offset 32 of the shared variable `tile`, which has 32 bytes", "faults.zig:12:"],
    );

    unsafe { module.local(&device.stream, threads(1), &mut out, 3)? };
    let error = unsafe { module.local(&device.stream, threads(1), &mut out, 4) }.unwrap_err();
    assert_mentions(error, &["read at offset 16 of the stack frame of `local`", "faults.zig:20:"]);
    Ok(())
}

#[test]
fn after_the_buffer_was_freed() -> Outcome {
    let device = Device::new();
    emulator_only!(device);
    let address = device.zeros::<f32>(10).device_ptr(&device.stream).0;
    let mut dangling = ManuallyDrop::new(unsafe { device.stream.upgrade_device_ptr(address, 10) });
    let error = unsafe {
        faults::load(&device.ctx)?.in_library(&device.stream, threads(1), &mut *dangling, 2)
    };
    assert_mentions(
        error.unwrap_err(),
        &[
            "use after free: 4-byte read at offset 8 of a buffer, which has 40 bytes",
            "faults.zig:24:",
        ],
    );
    Ok(())
}

#[test]
fn in_the_library_is_reported_at_the_call() -> Outcome {
    let device = Device::new();
    emulator_only!(device);
    let error = unsafe {
        faults::load(&device.ctx)?.in_library(&device.stream, threads(1), &mut device.zeros(4), 4)
    };
    assert_mentions(error.unwrap_err(), &["ld.global.cg", "faults.zig:24:"]);
    Ok(())
}
