//! Histograms.

use std::ops::RangeInclusive;

use zigkernel_algorithms::Sample;

use super::{SEVERAL_TILES, assert_same, lengths, load, seeded, unwritten};
use crate::support::{Outcome, assert_mentions};

/// The first sample is left out, so that the others are not aligned.
fn check<T: Sample + Into<i128>>(values: &[T], range: RangeInclusive<T>, bins: usize) -> Outcome {
    let (device, algorithms) = load();
    let (low, high): (i128, i128) = ((*range.start()).into(), (*range.end()).into());
    let mut expected = vec![0; bins];
    for value in
        values[1..].iter().map(|&value| value.into()).filter(|value| (low..=high).contains(value))
    {
        expected[((value - low) * bins as i128 / (high - low + 1)) as usize] += 1;
    }
    let mut counts = unwritten(&device, bins);
    algorithms.histogram(&device.stream, &device.upload(values).slice(1..), range, &mut counts)?;
    assert_same(&device.read(&counts), &expected);
    Ok(())
}

#[test]
fn bytes_of_any_length() -> Outcome {
    lengths()
        .into_iter()
        .try_for_each(|len| check(&seeded(len + 1, |word| word as u8), 0..=255, 256))
}

#[test]
fn the_bins_of_integers_are_exact() -> Outcome {
    let len = SEVERAL_TILES;
    check(&seeded(len, |word| word as i8), -100..=27, 7)?;
    check(&seeded(len, |word| word as u8), 3..=9, 1000)?;
    check(&seeded(len, |word| word as i16), i16::MIN..=i16::MAX, 10_000)?;
    check(&seeded(len, |word| word as u16), 5..=5, 1)?;
    check(&seeded(len, |word| word as u32), 0..=u32::MAX, 8192)?;
    check(&seeded(len, |word| (word % 4000) as i32 - 2000), -1500..=1499, 300)?;
    check(&seeded(len, |word| word), 0..=u64::MAX, 3)?;

    // Each of these lies at the very edge of a bin.
    let edge = |word: u64, width: u128| {
        ((u128::from(word % 997) * width).div_ceil(997) as u64).wrapping_sub(word >> 63)
    };
    check(&seeded(len, |word| edge(word, (1 << 32) - 5) as u32), 0..=u32::MAX - 5, 997)?;
    check(
        &seeded(len, |word| (edge(word, (1 << 64) - 5) as i64) ^ i64::MIN),
        i64::MIN..=i64::MAX - 5,
        997,
    )
}

#[test]
fn floats_count_only_within_the_range() -> Outcome {
    let (device, algorithms) = load();
    let mut values = seeded(SEVERAL_TILES, |word| (word % 81) as f32 / 8.0 - 5.0);
    values.extend([f32::NAN, f32::INFINITY, f32::NEG_INFINITY]);
    let within =
        |low: f32| values.iter().filter(|&value| (low..low + 0.5).contains(value)).count() as u64;
    let mut expected = Vec::from_iter((0..16u8).map(|bin| within(f32::from(bin) / 2.0 - 4.0)));

    let mut counts = unwritten(&device, 16);
    algorithms.histogram(&device.stream, &device.upload(&values), -4.0..4.0, &mut counts)?;
    assert_eq!(device.read(&counts), expected);

    let wide = device.upload(&Vec::from_iter(values.iter().copied().map(f64::from)));
    algorithms.histogram(&device.stream, &wide, -4.0..=4.0, &mut counts)?;
    expected[15] += values.iter().filter(|&&value| value == 4.0).count() as u64;
    assert_eq!(device.read(&counts), expected);
    Ok(())
}

#[test]
fn a_range_or_counts_with_no_bins_are_refused() {
    let (device, algorithms) = load();
    let (stream, mut counts) = (&device.stream, device.zeros(4));
    let (integers, floats) = (device.zeros::<u8>(3), device.zeros::<f32>(3));
    assert_mentions(
        algorithms.histogram(stream, &integers, 5..5, &mut counts).unwrap_err(),
        &["`5..5`", "not empty"],
    );
    assert_mentions(
        algorithms.histogram(stream, &floats, 1.0.., &mut counts).unwrap_err(),
        &["`1.0..`", "both ends"],
    );
    assert_mentions(
        algorithms.histogram(stream, &integers, .., &mut counts.slice_mut(..0)).unwrap_err(),
        &["`counts` has 0"],
    );
}

#[test]
fn a_float_on_an_edge_is_in_the_bin_that_starts_there() -> Outcome {
    let (device, algorithms) = load();
    let edges = (0..100u8).map(|bin| 41.0 * f32::from(bin));
    let values = Vec::from_iter(edges.flat_map(|edge| [edge, (edge + 41.0).next_down()]));
    let mut counts = unwritten(&device, 100);
    algorithms.histogram(&device.stream, &device.upload(&values), 0.0..4100.0, &mut counts)?;
    assert_eq!(device.read(&counts), [2; 100]);
    Ok(())
}
