//! Every conversion, in every rounding mode.

use std::cmp::Ordering;

use super::table::{Row, check_pure};

const MODES: [&str; 4] = ["rn", "rz", "ru", "rd"];

fn whole(x: f64, mode: &str) -> f64 {
    match mode {
        "rn" => x.round_ties_even(),
        "rz" => x.trunc(),
        "ru" => x.ceil(),
        _ => x.floor(),
    }
}

/// From the nearest float, its neighbours below and above, and how it compares with the exact value.
fn directed<T>(
    [below, nearest, above]: [T; 3],
    order: Option<Ordering>,
    is_negative: bool,
    mode: &str,
) -> T {
    match (mode, is_negative, order) {
        ("ru", _, Some(Ordering::Less)) | ("rz", true, Some(Ordering::Less)) => above,
        ("rd", _, Some(Ordering::Greater)) | ("rz", false, Some(Ordering::Greater)) => below,
        _ => nearest,
    }
}

/// Rust's `as` saturates, as PTX's `cvt` does. NaN is as the PTX ISA has it.
macro_rules! to_integers {
    ($mode:ident, $from:literal, $float:ty: $($to:literal $integer:ty),*) => {[$(
        row!(format!("__{}2{}_{}(a)", $from, $to, $mode) => |a: $float| match a.is_nan() {
            true if size_of::<$float>() + size_of::<$integer>() > 8 => 1 << (<$integer>::BITS - 1),
            _ => whole(a.into(), $mode) as $integer,
        })
    ),*]};
}

macro_rules! to_float {
    ($mode:ident, $to:literal, $float:ty: $($from:literal $integer:ty),*) => {[$(
        row!(format!("__{}2{}_{}(a)", $from, $to, $mode) => |a: $integer| {
            let (exact, near) = (i128::from(a), a as $float);
            directed([near.next_down(), near, near.next_up()], Some((near as i128).cmp(&exact)), exact < 0, $mode)
        })
    ),*]};
}

#[test]
fn from_floats() {
    let rows = MODES.into_iter().flat_map(|mode| {
        let narrowing = row!(format!("__double2float_{mode}(a)") => |a: f64| {
            let near = a as f32;
            directed([near.next_down(), near, near.next_up()], f64::from(near).partial_cmp(&a), a < 0.0, mode)
        });
        let singles = to_integers!(mode, "float", f32: "int" i32, "uint" u32, "ll" i64, "ull" u64);
        let doubles = to_integers!(mode, "double", f64: "int" i32, "uint" u32, "ll" i64, "ull" u64);
        singles.into_iter().chain(doubles).chain([narrowing])
    });
    check_pure(&Vec::from_iter(rows));
}

#[test]
fn from_integers_and_bits() {
    let mut rows: Vec<Row> = vec![
        row!("__int2double_rn(a)" => |a: i32| f64::from(a)),
        row!("__uint2double_rn(a)" => |a: u32| f64::from(a)),
        row!("cuda.convert(f64, a, .down)", "", |a: i32| f64::from(a)),
        row!("cuda.convert(f64, a, .up)", "", |a: f32| f64::from(a)),
        row!("__float_as_int(a)" => |a: f32| a.to_bits()),
        row!("__float_as_uint(a)" => |a: f32| a.to_bits()),
        row!("__int_as_float(a)" => |a: i32| f32::from_bits(a as u32)),
        row!("__uint_as_float(a)" => |a: u32| f32::from_bits(a)),
        row!("__double_as_longlong(a)" => |a: f64| a.to_bits()),
        row!("__longlong_as_double(a)" => |a: i64| f64::from_bits(a as u64)),
        row!("__double2hiint(a)" => |a: f64| (a.to_bits() >> 32) as u32),
        row!("__double2loint(a)" => |a: f64| a.to_bits() as u32),
        row!("__hiloint2double(a, b)" => |a: i32, b: i32| f64::from_bits((a as u64) << 32 | u64::from(b as u32))),
    ];
    for mode in MODES {
        rows.extend(to_float!(mode, "float", f32: "int" i32, "uint" u32, "ll" i64, "ull" u64));
        rows.extend(to_float!(mode, "double", f64: "ll" i64, "ull" u64));
    }
    check_pure(&rows);
}
