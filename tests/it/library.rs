//! The parts of `zcuda_kernel` that the `intrinsics` example leaves out.

use zigkernel::Launch;
use zigkernel::half::f16;
use zigkernel_tests::kernels::library;

use crate::support::{Device, Outcome, threads};

#[test]
fn every_thread_knows_its_position() -> Outcome {
    let indices = |[nx, ny, nz]: [u32; 3]| {
        (0..nz).flat_map(move |z| (0..ny).flat_map(move |y| (0..nx).map(move |x| [x, y, z])))
    };
    let (grid, block) = ([2, 3, 4], [5, 4, 3]);
    let expected: Vec<_> = indices(grid)
        .flat_map(|outer| indices(block).map(move |inner| [inner, outer, block, grid]))
        .collect();

    let device = Device::new();
    let mut out = device.zeros(expected.len());
    unsafe {
        library::load(&device.ctx)?.positions(
            &device.stream,
            Launch::new((2, 3, 4), (5, 4, 3)),
            &mut out,
        )?
    };
    assert_eq!(device.read(&out), expected);
    Ok(())
}

#[test]
fn cache_hints_take_every_width() -> Outcome {
    let device = Device::new();
    let (mut a, mut b) = (device.upload(&[5, 0, 9]), device.upload(&[f16::ONE; 3]));
    let (mut c, mut d) = (device.upload(&[[i32::MAX, 0]]), device.upload(&[0.1, 0.0]));
    unsafe {
        library::load(&device.ctx)?.hinted_widths(
            &device.stream,
            threads(1),
            &mut a,
            &mut b,
            &mut c,
            &mut d,
        )?
    };
    assert_eq!(device.read(&a), [5, -5, 9]);
    assert_eq!(device.read(&b), [f16::ONE, f16::NEG_ONE, f16::ONE]);
    assert_eq!(device.read(&c), [[i32::MAX, -i32::MAX]]);
    assert_eq!(device.read(&d), [0.1, -0.1]);
    Ok(())
}

#[test]
fn conversions_round_and_saturate() -> Outcome {
    let floats = [0.0, 0.5, 1.5, 2.5, -0.9, -7.9, 3e9, 5e9, -5e9, f32::INFINITY];
    let device = Device::new();
    let mut out = device.zeros(floats.len());
    unsafe {
        library::load(&device.ctx)?.conversions(
            &device.stream,
            threads(10),
            &device.upload(&floats),
            &mut out,
        )?
    };
    let expected = floats.map(|x: f32| {
        let (bits, negated) = (x.to_bits(), (-x).to_bits());
        [
            x as i32 as u32,
            x.round_ties_even() as u32,
            bits,
            (bits as f32).to_bits(),
            negated,
            negated,
        ]
    });
    assert_eq!(device.read(&out), expected);
    Ok(())
}

#[test]
fn syncwarp_joins_lanes_in_different_branches() -> Outcome {
    let device = Device::new();
    let mut out = device.upload(&Vec::from_iter(0..32));
    unsafe { library::load(&device.ctx)?.warp_exchange(&device.stream, threads(32), &mut out)? };
    let expected = (0..32).map(|lane| if lane % 2 == 0 { 200 + lane + 1 } else { 100 + lane - 1 });
    assert_eq!(device.read(&out), Vec::from_iter(expected));
    Ok(())
}
