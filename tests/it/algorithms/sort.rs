//! Sorts of keys and of pairs.

use std::cmp::Ordering;

use zigkernel::Element;
use zigkernel::half::{bf16, f16};
use zigkernel_algorithms::Key;

use super::{SEVERAL_TILES, assert_same, lengths, load, seeded};
use crate::support::{Outcome, assert_mentions};

#[test]
fn keys_of_any_length() -> Outcome {
    let (device, algorithms) = load();
    for len in lengths() {
        let mut values = seeded(len, |word| word as u32);
        let mut keys = device.upload(&values);
        algorithms.sort(&device.stream, &mut keys)?;
        values.sort_unstable();
        assert_same(&device.read(&keys), &values);
    }
    Ok(())
}

/// Half of the keys come from a few words, which give zeros of both signs, NaNs and the type's extremes.
fn check_order<K: Key>(from_word: fn(u64) -> K, compare: fn(&K, &K) -> Ordering) -> Outcome {
    let (device, algorithms) = load();
    let sign = 1 << (8 * size_of::<K>() - 1);
    let original = seeded(8000, |word| {
        from_word(if word % 2 == 0 {
            [0, sign, sign - 1, u64::MAX][word as usize / 2 % 4]
        } else {
            word.rotate_left(7)
        })
    });
    for is_descending in [false, true] {
        let mut indices = Vec::from_iter(0..original.len());
        let (mut keys, mut values) = (device.upload(&original), device.upload(&indices));
        if is_descending {
            algorithms.sort_pairs_descending(&device.stream, &mut keys, &mut values)?;
            indices.sort_by(|&a, &b| compare(&original[b], &original[a]));
        } else {
            algorithms.sort_pairs(&device.stream, &mut keys, &mut values)?;
            indices.sort_by(|&a, &b| compare(&original[a], &original[b]));
        }
        assert_same(&device.read(&values), &indices);
        assert!(
            device.read(&keys).iter().zip(indices).all(|(key, index)| compare(
                key,
                &original[index]
            )
            .is_eq())
        );
    }
    Ok(())
}

#[test]
fn integers_are_sorted_stably_in_both_directions() -> Outcome {
    check_order(|word| word as u8, Ord::cmp)?;
    check_order(|word| word as i8, Ord::cmp)?;
    check_order(|word| word as u16, Ord::cmp)?;
    check_order(|word| word as i16, Ord::cmp)?;
    check_order(|word| word as u32, Ord::cmp)?;
    check_order(|word| word as i32, Ord::cmp)?;
    check_order(|word| word, Ord::cmp)?;
    check_order(|word| word as i64, Ord::cmp)
}

#[test]
fn floats_are_in_total_order() -> Outcome {
    check_order(|word| f16::from_bits(word as u16), f16::total_cmp)?;
    check_order(|word| bf16::from_bits(word as u16), bf16::total_cmp)?;
    check_order(|word| f32::from_bits(word as u32), f32::total_cmp)?;
    check_order(f64::from_bits, f64::total_cmp)
}

fn check_values<V: Element>(from_word: fn(u64) -> V) -> Outcome {
    let (device, algorithms) = load();
    let mut pairs = seeded(SEVERAL_TILES, |word| ((word >> 52) as u16, from_word(word)));
    let (keys, values): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
    let (mut keys, mut values) = (device.upload(&keys), device.upload(&values));
    // The first pair must stay.
    algorithms.sort_pairs(&device.stream, &mut keys.slice_mut(1..), &mut values.slice_mut(1..))?;
    pairs[1..].sort_by_key(|&(key, _)| key);
    assert_same(&Vec::from_iter(device.read(&keys).into_iter().zip(device.read(&values))), &pairs);
    Ok(())
}

#[test]
fn values_of_any_size() -> Outcome {
    check_values(|word| word as u8)?;
    check_values(|word| word as u16)?;
    check_values(|word| word as u32)?;
    check_values(|word| [word as u8, 1, (word >> 8) as u8])?;
    check_values(|word| [word, 2, !word])
}

#[test]
fn keys_alone_can_descend_and_each_key_needs_a_value() -> Outcome {
    let (device, algorithms) = load();
    let mut keys = device.upload(&[2i32, -5, 9]);
    algorithms.sort_descending(&device.stream, &mut keys)?;
    assert_eq!(device.read(&keys), [9, 2, -5]);
    let error =
        algorithms.sort_pairs(&device.stream, &mut keys, &mut device.zeros::<u8>(2)).unwrap_err();
    assert_mentions(error, &["`keys` has 3 elements, but `values` has 2"]);
    Ok(())
}
