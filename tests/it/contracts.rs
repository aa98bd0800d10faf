//! A launch that breaks a rule launches nothing, and says which.

use zigkernel::cudarc::driver::DevicePtr;
use zigkernel::{Bool, Error, Launch, RawBuffer};
use zigkernel_tests::kernels::contracts;

use crate::support::{Device, Outcome, TWO_DEVICES, assert_mentions, in_own_process, threads};

#[track_caller]
fn assert_refused(outcome: Outcome, message: &str) {
    assert_mentions(outcome.unwrap_err(), &[message]);
}

#[test]
fn a_broken_contract_names_the_relation_and_both_values() -> Outcome {
    let device = Device::new();
    let (module, stream) = (contracts::load(&device.ctx)?, &device.stream);
    let (x, mut y) = (device.upload(&[1.0; 3]), device.upload(&[10.0; 2]));
    for launch in [Launch::for_elements(3), Launch::for_elements(0)] {
        let error = module.saxpy(stream, launch, 2.0, &x, &mut y, 3).unwrap_err();
        assert!(matches!(error, Error::BrokenContract { .. }));
        assert_eq!(
            error.to_string(),
            "cannot launch `saxpy`: it requires `y.len >= n`, but y.len is 2 and n is 3"
        );
    }
    assert_refused(
        module.saxpy(stream, threads(2), 2.0, &x.slice(2..), &mut y, 2),
        "x.len is 1 and n is 2",
    );
    module.saxpy(stream, threads(2), 2.0, &x, &mut y, 2)?;
    assert_eq!(device.read(&y), [12.0; 2]);
    Ok(())
}

#[test]
fn none_is_not_an_empty_buffer() -> Outcome {
    let device = Device::new();
    let (module, stream, mut y) = (contracts::load(&device.ctx)?, &device.stream, device.zeros(2));
    module.add_bias(stream, threads(2), None, &mut y)?;
    module.add_bias(stream, threads(2), Some(&device.upload(&[5.0, 6.0])), &mut y)?;
    assert_refused(
        module.add_bias(stream, threads(2), Some(&device.zeros(0)), &mut y),
        "`bias == null or bias.len >= y.len`, but bias.len is 0 and y.len is 2",
    );
    assert_eq!(device.read(&y), [6.0, 7.0]);
    Ok(())
}

#[test]
fn arithmetic_is_exact_or_an_error() -> Outcome {
    let device = Device::new();
    let (module, mut ran) = (contracts::load(&device.ctx)?, device.zeros(1));
    let mut launch = |shared, a, b, c, d| unsafe {
        module.arithmetic(&device.stream, threads(1).shared_bytes(shared), &mut ran, a, b, c, d)
    };
    assert_refused(launch(0, 1 << 64, 1 << 63, 4, 2), "a * b overflows an i128");
    assert_refused(launch(0, u128::MAX, 1, 4, 2), "a * b overflows an i128");
    assert_refused(launch(0, 1, 1, 4, 0), "c / d overflows an i128 or divides by zero");
    assert_refused(launch(0, 1, 1, -7, 2), "but c / d is -3 and c % d is -1");
    assert_refused(launch(17, 1, 1, 4, 2), "shared_bytes is 17 and 0x10 is 16");
    launch(16, 1 << 63, u64::MAX, 4, 2)?;
    launch(16, 0, 0, 7, 2)?;
    assert_eq!(device.read(&ran), [Bool::TRUE]);

    // In 32 bits, this product would wrap to 2.
    assert_refused(
        module.number(
            &device.stream,
            Launch::new(1, (1, 2)),
            &mut device.zeros(2),
            (1 << 31) + 1,
            2,
        ),
        "cells.len is 2 and width * height is 4294967298",
    );
    Ok(())
}

#[test]
fn a_safe_kernel_gets_only_the_axes_that_it_mentions() -> Outcome {
    let device = Device::new();
    let (module, stream) = (contracts::load(&device.ctx)?, &device.stream);
    let (mut y, mut cells) = (device.zeros(1), device.zeros(6));
    assert_refused(
        module.add_bias(stream, Launch::new((1, 2), 1), None, &mut y),
        "2 threads along y",
    );
    assert_refused(
        module.add_bias(stream, Launch::new(1, (1, 1, 3)), None, &mut y),
        "3 threads along z",
    );
    assert_refused(
        module.add_bias(stream, Launch::new(1 << 22, 1024), None, &mut y),
        "grid.x * block.x is 4294967296, but the limit for a `@safe` kernel is 4294967295",
    );
    assert_refused(
        module.number(stream, Launch::for_elements_3d(3, 2, 2), &mut cells, 3, 2),
        "along z",
    );
    assert_refused(
        module.number(stream, threads(3), &mut cells, 3, 2),
        "grid.y * block.y is 1 and height is 2",
    );
    assert_refused(
        module.number(stream, Launch::new(1, (65, 2)), &mut cells, 3, 2),
        "threads per block is 130, but the kernel's `@launch_bounds` is 128",
    );
    module.add_bias(stream, Launch::new(0, (9, 9, 9)), None, &mut y)?;
    module.number(stream, Launch::for_elements_2d(3, 2), &mut cells, 3, 2)?;
    assert_eq!(device.read(&cells), [0, 1, 2, 100, 101, 102]);
    Ok(())
}

#[test]
fn an_integer_of_an_odd_width_must_fit() -> Outcome {
    let device = Device::new();
    let (module, stream, mut out) =
        (contracts::load(&device.ctx)?, &device.stream, device.zeros(1));
    assert_refused(
        module.narrow(stream, threads(1), &mut out, 1 << 24, 0),
        "`color <= 16777215`, but color is 16777216",
    );
    assert_refused(
        module.narrow(stream, threads(1), &mut out, 0, -5),
        "`step >= -4`, but step is -5",
    );
    assert_refused(module.narrow(stream, threads(1), &mut out, 0, 4), "`step <= 3`");
    module.narrow(stream, threads(1), &mut out, 0xff_ffff, -4)?;
    assert_eq!(device.read(&out), [[0xff_ffff, -4]]);
    Ok(())
}

#[test]
fn a_buffer_must_suit_its_pointer() -> Outcome {
    let device = Device::new();
    let (module, stream) = (contracts::load(&device.ctx)?, &device.stream);
    let (mut values, mut count) = (device.zeros(8), device.zeros(1));
    assert_refused(
        module.aligned(stream, threads(1), &mut values.slice_mut(1..), &mut count),
        "`values` must be aligned to 16 bytes",
    );
    assert_refused(
        module.aligned(stream, threads(1), &mut values, &mut count.slice_mut(1..)),
        "`count` points to one value, but its buffer is empty",
    );
    module.aligned(stream, threads(1), &mut values.slice_mut(1..1), &mut count)?;
    module.aligned(stream, threads(1), &mut values.slice_mut(4..), &mut count)?;
    assert_eq!(device.read(&count), [4]);
    Ok(())
}

#[test]
fn buffers_and_streams_of_another_context_are_refused() -> Outcome {
    if in_own_process(TWO_DEVICES).is_some() {
        return Ok(());
    }
    let device = Device::new();
    let (module, other) = (contracts::load(&device.ctx)?, zigkernel::context(1)?.new_stream()?);
    let (mut ours, mut theirs) = (device.zeros(1), other.alloc_zeros(1)?);
    let stream = device.ctx.new_stream()?;
    assert_refused(
        module.add_bias(&stream, threads(1), None, &mut theirs),
        "the buffer for `y` is of another context",
    );
    assert_refused(
        module.add_bias(&stream, threads(1), Some(&theirs), &mut ours),
        "the buffer for `bias`",
    );
    assert_refused(
        module.add_bias(&other, threads(1), None, &mut theirs),
        "a stream of another context",
    );
    // No error is left behind for the next call.
    module.add_bias(&stream, threads(1), None, &mut ours)?;
    assert_eq!((stream.clone_dtoh(&ours)?, other.clone_dtoh(&theirs)?), (vec![1.0], vec![0.0]));
    Ok(())
}

#[test]
fn raw_buffers_can_alias_and_are_still_checked() -> Outcome {
    let device = Device::new();
    let (module, stream, mut values) =
        (contracts::load(&device.ctx)?, &device.stream, device.upload(&[1.0, 2.0]));
    let x = unsafe { RawBuffer::alias(&mut values, stream) };
    let mut y = x;
    module.saxpy(stream, threads(2), 2.0, &x, &mut y, 2)?;

    let address = values.device_ptr(stream).0;
    let mut last = unsafe { RawBuffer::new(address + 4, 1) };
    module.add_bias(stream, threads(2), None, &mut last)?;
    assert_refused(module.saxpy(stream, threads(2), 2.0, &x, &mut last, 2), "y.len is 1");
    assert_refused(
        module.add_bias(stream, threads(1), None, &mut unsafe { RawBuffer::new(address + 1, 1) }),
        "aligned to 4",
    );
    assert_eq!(device.read(&values), [3.0, 7.0]);
    Ok(())
}
