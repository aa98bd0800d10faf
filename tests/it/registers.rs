//! Structs, optionals, iterators and small arrays stay in registers, and still hold the right values.

use std::array;

use zigkernel_build::tool::Optimize;
use zigkernel_tests::kernels::registers::{self, Best, Padded};

use crate::pipeline::{DEFAULT, Settings};
use crate::repository;
use crate::support::{Device, Outcome, is_thorough, random, threads};

/// From -50 to 49, with many equal.
fn numbers(seed: u64, count: usize) -> Vec<f32> {
    random(seed).take(count).map(|word| (word % 100) as f32 - 50.0).collect()
}

fn indexed(values: &[f32]) -> Vec<Best> {
    values.iter().zip(0..).map(|(&value, index)| Best { value, index }).collect()
}

/// The sort is stable, so the earlier of two equal values comes first.
fn ranked(mut all: Vec<Best>) -> Vec<Best> {
    all.sort_by(|a, b| b.value.total_cmp(&a.value));
    all
}

#[track_caller]
fn kernels_with_stack(arch: &'static str, optimize: Optimize) -> Vec<String> {
    let file = repository::path("zig-kernels/test-kernels/registers.zig");
    let ptx = Settings { arch, optimize, ..DEFAULT }.try_file(&file).unwrap();
    let kernels = ptx.split(".entry ").skip(1).filter_map(|text| text.split("\n}\n").next());
    let with_stack = kernels.filter(|text| text.contains(".local "));
    with_stack.filter_map(|text| Some(text.split_once('(')?.0.to_owned())).collect()
}

#[test]
fn no_kernel_has_a_stack_frame() {
    assert_eq!(kernels_with_stack("sm_90", Optimize::Fast), [""; 0]);
    if is_thorough() {
        assert_eq!(kernels_with_stack("sm_75", Optimize::Fast), [""; 0]);
        // Its index is in bounds only because of a safety check.
        assert_eq!(kernels_with_stack("sm_90", Optimize::Safe), ["smallMatrices"]);
    }
}

#[test]
fn pairs_are_reduced() -> Outcome {
    let (device, values) = (Device::new(), numbers(1, 300));
    let (module, stream) = (registers::load(&device.ctx)?, &device.stream);
    let (x, mut out) = (device.upload(&values), device.zeros::<Best>(5));
    unsafe { module.warp_arg_max(stream, threads(32), &x, &mut out) }?;
    assert_eq!(device.read(&out)[0], ranked(indexed(&values[..32]))[0]);
    unsafe { module.block_arg_max(stream, threads(300), &x, &mut out) }?;
    assert_eq!(device.read(&out)[0], ranked(indexed(&values))[0]);
    unsafe { module.largest(stream, threads(70), &x, &mut out) }?;
    assert_eq!(device.read(&out), ranked(indexed(&values))[..5]);
    Ok(())
}

#[test]
fn optionals_and_unions_keep_their_payloads() -> Outcome {
    let device = Device::new();
    let (module, stream) = (registers::load(&device.ctx)?, &device.stream);
    for seed in 0..12 {
        let all = indexed(&numbers(seed, 4 + seed as usize));
        let (x, mut best, mut area) =
            (device.upload(&all), device.zeros::<Best>(1), device.zeros::<f32>(1));

        unsafe { module.optionals(stream, threads(1), &x, &mut best) }?;
        let firsts =
            all.chunks_exact(4).filter_map(|group| group.iter().find(|each| each.value > 0.0));
        let expected = ranked(firsts.copied().collect()).first().copied().unwrap_or_default();
        assert_eq!(device.read(&best), [expected]);

        unsafe { module.unions(stream, threads(1), &x, &mut area) }?;
        let last = all.iter().rfind(|each| each.value > 0.0).copied().unwrap_or_default();
        let factor = [0.0, 3.0 * last.value, 2.0, 1.0][last.index as usize % 4];
        assert_eq!(device.read(&area), [factor * last.value]);
    }
    Ok(())
}

#[test]
fn a_run_time_index_finds_its_element() -> Outcome {
    let device = Device::new();
    let (module, stream) = (registers::load(&device.ctx)?, &device.stream);
    for axis in 0..3 {
        let mut point = [2.0f32, 5.0, 11.0];
        let (x, mut out) = (device.upload(&[point]), device.zeros::<f32>(1));
        unsafe { module.chosen_axis(stream, threads(1), &x, axis as u32, &mut out) }?;
        point[axis] += 1.0;
        assert_eq!(device.read(&out), [point[(axis + 1) % 3] * point[0]]);
    }

    let bytes = Vec::from_iter(random(3).take(50).map(|word| word as u8));
    let mut bins = device.upload(&[[0u32; 4]]);
    unsafe { module.counts(stream, threads(1), &device.upload(&bytes), &mut bins) }?;
    let count = |bin| bytes.iter().filter(|&&byte| usize::from(byte) % 4 == bin).count() as u32;
    assert_eq!(device.read(&bins), [array::from_fn(count)]);
    Ok(())
}

#[test]
fn a_pointer_to_one_of_two_variables_changes_only_that() -> Outcome {
    let (device, values) = (Device::new(), numbers(4, 21));
    let (module, mut out) = (registers::load(&device.ctx)?, device.upload(&[[Best::default(); 2]]));
    unsafe {
        module.chosen_variable(&device.stream, threads(1), &device.upload(&values), &mut out)
    }?;
    let (positive, others): (Vec<f32>, Vec<f32>) = values.iter().partition(|&&value| value > 0.0);
    let total = |side: Vec<f32>| Best { value: side.iter().sum(), index: side.len() as u32 };
    assert_eq!(device.read(&out), [[positive, others].map(total)]);
    Ok(())
}

#[test]
fn unrolled_loops_reach_every_element() -> Outcome {
    let device = Device::new();
    let (module, mut out) = (registers::load(&device.ctx)?, device.zeros::<f32>(128));
    unsafe {
        module.wide_splat(&device.stream, threads(1), &device.upload(&[2.0, 3.0]), 7.0, &mut out)
    }?;
    assert_eq!(device.read(&out), Vec::from_iter((0..128u8).map(|i| 7.0 + 5.0 * f32::from(i))));
    Ok(())
}

#[test]
fn nested_loops_and_padded_structs_keep_their_values() -> Outcome {
    let device = Device::new();
    let (module, mut values) = (registers::load(&device.ctx)?, numbers(5, 9));
    let mut x = device.upload(&[<[f32; 9]>::try_from(&values[..]).unwrap()]);
    unsafe { module.bubble_sort(&device.stream, threads(1), &mut x) }?;
    values.sort_by(f32::total_cmp);
    assert_eq!(device.read(&x)[0], values[..]);

    let items = [(0, 1, 2), (7, 30, 4), (0, 5, 6), (9, 700, 8)].map(|(flag, total, last)| Padded {
        flag,
        total,
        last,
    });
    let mut out = device.zeros(1);
    unsafe { module.padded(&device.stream, threads(1), &device.upload(&items), &mut out) }?;
    assert_eq!(device.read(&out), [Padded { flag: 1, total: 730, last: 8 }]);
    Ok(())
}
