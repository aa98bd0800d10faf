//! Running totals.

use zigkernel_algorithms::{Number, Operator};

use super::{SEVERAL_TILES, assert_same, lengths, load, seeded, unwritten};
use crate::support::{Outcome, assert_mentions};

/// `initial`, and then each running total.
fn running<T: Copy>(initial: T, values: &[T], join: fn(T, T) -> T) -> Vec<T> {
    let mut totals = vec![initial];
    for &value in values {
        totals.push(join(totals[totals.len() - 1], value));
    }
    totals
}

#[test]
fn sums_of_any_length_and_alignment() -> Outcome {
    let (device, algorithms) = load();
    for (len, [from, to]) in
        lengths().into_iter().zip([[0, 0], [0, 0], [1, 0], [0, 3]].into_iter().cycle())
    {
        let values = seeded(from + len, |word| word as u32);
        let (x, mut out) = (device.upload(&values), unwritten(&device, to + len));
        let expected = running(0, &values[from..], u32::wrapping_add);
        algorithms.inclusive_sum(&device.stream, &x.slice(from..), &mut out.slice_mut(to..))?;
        assert_same(&device.stream.clone_dtoh(&out.slice(to..))?, &expected[1..]);
        algorithms.exclusive_sum(&device.stream, &x.slice(from..), &mut out.slice_mut(to..))?;
        assert_same(&device.stream.clone_dtoh(&out.slice(to..))?, &expected[..len]);
    }
    Ok(())
}

/// `joins` are Rust's own sum, minimum and maximum.
fn check_operators<T: Number>(from_word: fn(u64) -> T, joins: [fn(T, T) -> T; 3]) -> Outcome {
    let (device, algorithms) = load();
    let (values, initial) = (seeded(SEVERAL_TILES, from_word), from_word(12_345));
    let (x, mut totals) = (device.upload(&values), unwritten(&device, values.len()));
    for (operator, join) in [Operator::Sum, Operator::Min, Operator::Max].into_iter().zip(joins) {
        algorithms.inclusive_scan(&device.stream, operator, &x, &mut totals)?;
        assert_same(&device.read(&totals), &running(values[0], &values[1..], join));
        algorithms.exclusive_scan(&device.stream, operator, initial, &x, &mut totals)?;
        assert_same(&device.read(&totals), &running(initial, &values[..values.len() - 1], join));
    }
    Ok(())
}

#[test]
fn each_operator_on_each_type() -> Outcome {
    check_operators(|word| word as i32, [i32::wrapping_add, i32::min, i32::max])?;
    check_operators(|word| word as u32, [u32::wrapping_add, u32::min, u32::max])?;
    check_operators(|word| word as i64, [i64::wrapping_add, i64::min, i64::max])?;
    check_operators(|word| word, [u64::wrapping_add, u64::min, u64::max])?;
    // These sums are exact in any order.
    check_operators(|word| (word % 2001) as f32 - 1000.0, [|a, b| a + b, f32::min, f32::max])?;
    check_operators(|word| f64::from(word as i32), [|a, b| a + b, f64::min, f64::max])
}

#[test]
fn an_output_of_another_length_is_refused() {
    let (device, algorithms) = load();
    let error =
        algorithms.inclusive_sum(&device.stream, &device.zeros::<u32>(5), &mut device.zeros(4));
    assert_mentions(
        error.unwrap_err(),
        &["`inclusive_sum`", "`x` has 5 elements, but `sums` has 4"],
    );
}
