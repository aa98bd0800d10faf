//! Arguments arrive as they were passed, and wrong ones do not compile.

use zigkernel::Bool;
use zigkernel::half::f16;
use zigkernel_tests::kernels::{odd_names, parameters};

use crate::support::{Device, Outcome, threads};

#[test]
fn scalars_arrive_bit_for_bit() -> Outcome {
    let device = Device::new();
    let mut out = device.zeros(1);
    let (wide, half) = (u128::MAX / 7, f16::from_f32(-1.5));
    unsafe {
        parameters::load(&device.ctx)?.scalars(
            &device.stream,
            threads(1),
            &mut out,
            true,
            200,
            -2,
            wide,
            -3,
            half,
            u64::MAX - 1,
            0.1,
            -5,
            0.2,
            1 << 40,
            -6,
            [1, 2, 3],
        )?;
    }
    let expected = [
        1,
        200,
        0xfffe,
        wide,
        0xfd,
        0xbe00,
        0xffff_ffff_ffff_fffe,
        0x3dcc_cccd,
        0xffff_fffb,
        0x3fc9_9999_9999_999a,
        1 << 40,
        0xffff_fffa,
        0x0001_0002_0003,
    ];
    assert_eq!(device.read(&out), [expected]);
    Ok(())
}

#[test]
fn a_slice_is_a_buffer_or_a_view_with_its_length() -> Outcome {
    let device = Device::new();
    let module = parameters::load(&device.ctx)?;
    let (from, mut to, mut lengths) =
        (device.upload(&[1, 2, 3, 4, 5]), device.zeros(6), device.zeros(1));
    unsafe {
        module.slices(
            &device.stream,
            threads(8),
            &from.slice(1..),
            &mut to.slice_mut(2..5),
            &mut lengths,
        )?
    };
    assert_eq!((device.read(&to), device.read(&lengths)), (vec![0, 0, 2, 3, 4, 0], vec![[4, 3]]));

    unsafe { module.slices(&device.stream, threads(8), &device.zeros(0), &mut to, &mut lengths)? };
    assert_eq!(device.read(&lengths), [[0, 6]]);
    Ok(())
}

#[test]
fn unified_memory_is_a_buffer() -> Outcome {
    let device = Device::new();
    let (mut from, mut to) =
        unsafe { (device.ctx.alloc_unified(2, true)?, device.ctx.alloc_unified(2, true)?) };
    from.as_mut_slice()?.copy_from_slice(&[7, 8]);
    unsafe {
        parameters::load(&device.ctx)?.slices(
            &device.stream,
            threads(2),
            &from,
            &mut to,
            &mut device.zeros(1),
        )?
    };
    assert_eq!(to.as_slice()?, [7, 8]);
    Ok(())
}

#[test]
fn none_is_null_and_an_empty_buffer_is_not() -> Outcome {
    let device = Device::new();
    let module = parameters::load(&device.ctx)?;
    let (bias, terms, empty, mut sum) =
        (device.upload(&[5]), device.upload(&[10, 20]), device.zeros(0), device.zeros(1));
    let (stream, one) = (&device.stream, threads(1));

    unsafe { module.optionals(stream, one, Some(&bias), Some(&terms), Some(&mut sum))? };
    assert_eq!(device.read(&sum), [35]);
    unsafe { module.optionals(stream, one, None, None, Some(&mut sum))? };
    assert_eq!(device.read(&sum), [-100]);
    let held = Some(&bias);
    unsafe {
        module.optionals(stream, one, held.map(|bias| bias as _), Some(&empty), Some(&mut sum))?
    };
    assert_eq!(device.read(&sum), [5]);
    unsafe { module.optionals(stream, one, None, None, None) }
}

#[test]
fn bools_in_buffers() -> Outcome {
    let device = Device::new();
    let mut flags = device.upload(&[Bool::TRUE, false.into()]);
    unsafe { parameters::load(&device.ctx)?.negate(&device.stream, threads(2), &mut flags, 0)? };
    assert_eq!(device.read(&flags), [Bool::FALSE, Bool::TRUE]);
    Ok(())
}

#[test]
fn names_that_rust_would_refuse_are_adapted() -> Outcome {
    let device = Device::new();
    let module = odd_names::_2d_tile::load(&device.ctx)?;
    let mut out = device.zeros(8);
    unsafe {
        module.r#match(&device.stream, threads(1), &mut out, 3, 4, 5, 6, 7, 8)?;
        module.new(&device.stream, threads(1), &mut out.slice_mut(6..))?;
        module.from_rgb(&device.stream, threads(1), &mut out.slice_mut(7..))?;
    }
    assert_eq!(device.read(&out), [3, 4, 5, 6, 7, 8, 1, 2]);
    Ok(())
}

#[test]
#[ignore = "slow: it builds the dependencies again, for trybuild"]
fn misuse_does_not_compile() {
    trybuild::TestCases::new().compile_fail("misuse/*.rs");
}
