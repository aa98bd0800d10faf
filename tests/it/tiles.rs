//! The library's `mma`, and the tensors and views that feed it.

use zigkernel::half::{bf16, f16};
use zigkernel::{Tensor, View};
use zigkernel_tests::kernels::tiles::{self, ProductElement};

use crate::support::{Device, Outcome, assert_mentions, random};

/// Each factor is a window into 48 × 48 numbers of so many `bits`, which `T` holds exactly.
fn check<T: ProductElement>(from_float: fn(f32) -> T, bits: u32) -> Outcome {
    let device = Device::new();
    let values = Vec::from_iter(
        random(7).take(48 * 48).map(|word| (word >> (64 - bits)) as f32 / (1 << bits) as f32),
    );
    let all = Tensor::from_host(
        &device.stream,
        [48, 48],
        &Vec::from_iter(values.iter().copied().map(from_float)),
    )?;
    let (mut out, mut most) = (device.upload(&[[[0.0; 48]; 32]]), device.upload(&[[0.0; 32]]));

    // Whole tiles, a depth that is aligned, one that is not, and a start that is not.
    for [rows, columns, depth, start] in
        [[32, 48, 32, 0], [20, 41, 24, 8], [1, 3, 13, 0], [31, 47, 32, 1]]
    {
        let window = |rows| all.view().window([0..rows, start..start + depth]);
        let (a, b) = (window(rows)?, window(columns)?.transposed());
        unsafe { tiles::load(&device.ctx)?.product(&device.stream, a, b, &mut out, &mut most) }?;
        let (out, most) = (device.read(&out)[0], device.read(&most)[0]);
        for row in 0..32 {
            for column in 0..48 {
                let term = |k| f64::from(values[48 * row + k]) * f64::from(values[48 * column + k]);
                let exact = if row < rows && column < columns {
                    (start..start + depth).map(term).sum()
                } else {
                    0.0
                };
                assert!(
                    (f64::from(out[row][column]) - exact).abs() <= 4e-6 * exact,
                    "{row}, {column} of {rows} × {columns}"
                );
            }
            assert_eq!(most[row], out[row].into_iter().fold(0.0, f32::max));
        }
    }
    Ok(())
}

#[test]
fn products_of_each_type_have_the_precision_of_f32() -> Outcome {
    check(f16::from_f32, 10)?;
    check(bf16::from_f32, 7)?;
    check(|value| value, 24)
}

#[test]
fn a_wide_load_from_a_view_takes_any_place_and_any_stride() -> Outcome {
    let device = Device::new();
    let (module, x) = (tiles::load(&device.ctx)?, device.upload(&Vec::from_iter(1..=30)));
    let (view, mut out) = (View::new(&x, [5, 6])?, device.upload(&[[0; 4]]));
    for (view, [row, column], expected) in [
        (view, [0, 0], [1, 2, 3, 4]),
        (view, [1, 1], [8, 9, 10, 11]),
        (view, [0, 4], [5, 6, 0, 0]),
        (view.transposed(), [0, 2], [13, 19, 25, 0]),
    ] {
        unsafe { module.run(&device.stream, view, row, column, &mut out) }?;
        assert_eq!(device.read(&out), [expected]);
    }
    Ok(())
}

#[test]
fn a_tensor_has_as_many_elements_as_its_shape() -> Outcome {
    let device = Device::new();
    assert_eq!(device.read(Tensor::<u8, 2>::zeros(&device.stream, [2, 3])?.buffer()), [0; 6]);
    assert_mentions(
        Tensor::new(device.zeros::<u8>(7), [2, 3]).unwrap_err(),
        &["has 6 elements, but the buffer has 7"],
    );
    assert_mentions(Tensor::new(device.zeros::<u8>(5), [2, 3]).unwrap_err(), &["needs 6 elements"]);
    assert!(Tensor::<u64, 2>::zeros(&device.stream, [1 << 31; 2]).is_err());
    Ok(())
}
