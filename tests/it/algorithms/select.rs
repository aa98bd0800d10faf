//! Selection by flags.

use zigkernel::Element;

use super::{SEVERAL_TILES, assert_same, lengths, load, seeded, unwritten};
use crate::support::{Outcome, assert_mentions};

/// Each element is kept with a chance of `quarters` in four.
fn check<T: Element>(len: usize, quarters: u64, from_word: fn(u64) -> T) -> Outcome {
    let (device, algorithms) = load();
    let (values, flags) = (seeded(len, from_word), seeded(len, |word| word >> 62 < quarters));
    let expected = Vec::from_iter(
        values.iter().zip(&flags).filter(|(_, flag)| **flag).map(|(value, _)| *value),
    );
    let (x, flags) = (device.upload(&values), device.upload(&flags));
    for room in [len, expected.len() / 2] {
        let mut kept = unwritten(&device, room);
        assert_eq!(algorithms.select(&device.stream, &x, &flags, &mut kept)?, expected.len());
        let written = room.min(expected.len());
        assert_same(&device.stream.clone_dtoh(&kept.slice(..written))?, &expected[..written]);
    }
    Ok(())
}

#[test]
fn any_length_and_any_share() -> Outcome {
    for (len, quarters) in lengths().into_iter().zip([2, 4, 1, 3, 0].into_iter().cycle()) {
        check(len, quarters, |word| word as u32)?;
    }
    Ok(())
}

#[test]
fn elements_of_any_size() -> Outcome {
    check(SEVERAL_TILES, 2, |word| word as u8)?;
    check(SEVERAL_TILES, 2, |word| word as i16)?;
    check(SEVERAL_TILES, 2, |word| word)?;
    check(SEVERAL_TILES, 2, |word| [word as u8, 1, (word >> 8) as u8])?;
    check(SEVERAL_TILES, 2, |word| [word as u32, 2, (word >> 32) as u32])
}

#[test]
fn any_byte_but_zero_is_a_flag_and_each_element_needs_one() -> Outcome {
    let (device, algorithms) = load();
    let (x, flags, mut kept) =
        (device.upload(&[5, 6, 7]), device.upload(&[128u8, 0, 2]), device.zeros::<i32>(3));
    assert_eq!(algorithms.select(&device.stream, &x, &flags, &mut kept)?, 2);
    assert_eq!(device.read(&kept), [5, 7, 0]);
    let error = algorithms.select(&device.stream, &x, &flags.slice(1..), &mut kept).unwrap_err();
    assert_mentions(error, &["`x` has 3 elements, but `flags` has 2"]);
    Ok(())
}
