//! The kernels that plain Zig gets wrong.

use zigkernel_tests::kernels::repairs::{contraction, contraction_off, convergent};

use crate::support::{Device, Outcome, threads};

#[test]
fn a_barrier_between_two_branches_stays_one_barrier() -> Outcome {
    let device = Device::new();
    let module = convergent::load(&device.ctx)?;
    let x = device.upload(&Vec::from_iter((0..40).map(|i| i as f32)));
    let (mut first, mut second) = (device.zeros(40), device.zeros(40));
    unsafe {
        module.barrier_in_assembly(&device.stream, threads(64), &x, &mut first, 40)?;
        module.barrier_in_function(&device.stream, threads(64), &x, &mut second, 40)?;
    }
    let reversed = Vec::from_iter((0..40).rev().map(|i| i as f32));
    assert_eq!((device.read(&first), device.read(&second)), (reversed.clone(), reversed));
    Ok(())
}

#[test]
fn a_shuffle_stays_outside_the_branch_that_uses_it() -> Outcome {
    let device = Device::new();
    let (x, mut y) = (device.upload(&[5, 6, 7]), device.upload(&[9; 3]));
    unsafe {
        convergent::load(&device.ctx)?.shuffle_in_assembly(
            &device.stream,
            threads(32),
            &x,
            &mut y,
            3,
        )?
    };
    assert_eq!(device.read(&y), [6, 7, 0]);
    Ok(())
}

#[test]
fn only_the_users_code_is_fused_and_only_when_asked() -> Outcome {
    // (1 + e)(1 - e) - 1 is exactly -e², but the product alone rounds to 1.
    let (a, b, c) = (1.0 + f32::EPSILON, 1.0 - f32::EPSILON, -1.0);
    let device = Device::new();
    let (fused, strict) = (contraction::load(&device.ctx)?, contraction_off::load(&device.ctx)?);
    let (stream, mut out) = (&device.stream, device.upload(&[9.0; 3]));
    unsafe {
        fused.multiply_add(stream, threads(1), a, b, c, &mut out)?;
        fused.in_library(stream, threads(1), a, b, c, 1.0, &mut out.slice_mut(1..))?;
        strict.multiply_add(stream, threads(1), a, b, c, &mut out.slice_mut(2..))?;
    }
    assert_eq!(device.read(&out), [-f32::EPSILON * f32::EPSILON, 0.0, 0.0]);
    Ok(())
}
