//! Sums, extremes, and where those are.

use std::cmp::Reverse;

use zigkernel_algorithms::{Number, Operator};

use super::{SEVERAL_TILES, lengths, load, seeded, unwritten};
use crate::support::Outcome;

/// Each `offset` gives the buffer another alignment.
fn check_integers<T: Number + Ord>(
    lengths: &[usize],
    from_word: fn(u64) -> T,
    add: fn(T, T) -> T,
) -> Outcome {
    let (device, algorithms) = load();
    for (&len, offset) in lengths.iter().zip([0, 0, 1].into_iter().cycle()) {
        let all = seeded(offset + len, from_word);
        let (buffer, values, stream) = (device.upload(&all), &all[offset..], &device.stream);
        let x = buffer.slice(offset..);
        assert_eq!(
            algorithms.sum(stream, &x)?,
            values.iter().copied().fold(T::default(), add),
            "{len}"
        );
        assert_eq!(algorithms.min(stream, &x)?, values.iter().copied().min(), "{len}");
        assert_eq!(algorithms.max(stream, &x)?, values.iter().copied().max(), "{len}");
        assert_eq!(algorithms.arg_min(stream, &x)?, (0..len).min_by_key(|&i| values[i]), "{len}");
        assert_eq!(
            algorithms.arg_max(stream, &x)?,
            (0..len).min_by_key(|&i| Reverse(values[i])),
            "{len}"
        );
    }
    Ok(())
}

#[test]
fn integers_wrap_and_the_first_extreme_wins() -> Outcome {
    let few = [SEVERAL_TILES, 1, SEVERAL_TILES + 1];
    check_integers(&lengths(), |word| word as u32, u32::wrapping_add)?;
    check_integers(&lengths(), |word| (word % 50) as i32 - 25, i32::wrapping_add)?;
    check_integers(&few, |word| word, u64::wrapping_add)?;
    check_integers(&few, |word| word as i64, i64::wrapping_add)?;
    check_integers(&few, |_| u32::MAX, u32::wrapping_add)?;
    check_integers(&few, |_| i64::MIN, i64::wrapping_add)
}

#[test]
fn a_sum_of_floats_is_close_and_always_the_same() -> Outcome {
    let (device, algorithms) = load();
    let values = seeded(50_001, |word| (word >> 40) as f32 / 1e6);
    let (x, exact) = (device.upload(&values), values.iter().copied().map(f64::from).sum::<f64>());
    let sum = algorithms.sum(&device.stream, &x)?;
    assert!((f64::from(sum) / exact - 1.0).abs() < 1e-6, "{sum} for {exact}");
    assert_eq!(algorithms.sum(&device.stream, &x)?, sum);
    Ok(())
}

#[test]
fn extremes_pass_over_nan() -> Outcome {
    let (device, algorithms) = load();
    let stream = &device.stream;
    let values =
        seeded(
            SEVERAL_TILES,
            |word| if word % 3 == 0 { f64::NAN } else { (word % 999) as f64 - 500.0 },
        );
    let x = device.upload(&values);
    let [least, most] = [f64::min, f64::max].map(|join| values.iter().copied().reduce(join));
    assert_eq!([algorithms.min(stream, &x)?, algorithms.max(stream, &x)?], [least, most]);
    let first = |extreme| values.iter().position(|&value| Some(value) == extreme);
    assert_eq!(
        [algorithms.arg_min(stream, &x)?, algorithms.arg_max(stream, &x)?],
        [least, most].map(first)
    );

    let x = device.upload(&[f32::NAN, f32::NAN, f32::INFINITY, f32::INFINITY]);
    assert_eq!(algorithms.arg_min(stream, &x)?, Some(2));
    assert_eq!(algorithms.arg_min(stream, &x.slice(..2))?, None);
    assert!(algorithms.max(stream, &x.slice(..2))?.is_some_and(f32::is_nan));
    Ok(())
}

#[test]
fn a_result_can_stay_on_the_device() -> Outcome {
    let (device, algorithms) = load();
    let (stream, x) = (&device.stream, device.upload(&[4, -7, 9, -7]));
    let (mut results, mut indices) = (unwritten(&device, 2), unwritten(&device, 2));
    algorithms.reduce_into(stream, Operator::Sum, &x, &mut results)?;
    algorithms.reduce_into(stream, Operator::Min, &x.slice(..0), &mut results.slice_mut(1..))?;
    algorithms.arg_min_into(stream, &x, &mut indices)?;
    algorithms.arg_max_into(stream, &x.slice(..0), &mut indices.slice_mut(1..))?;
    assert_eq!(device.read(&results), [-1, i32::MAX]);
    assert_eq!(device.read(&indices), [1, usize::MAX]);
    Ok(())
}
