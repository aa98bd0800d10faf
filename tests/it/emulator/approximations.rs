//! The `.approx` instructions, against the host's `f64` and the errors that the ISA allows.

use std::f64::consts::PI;

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

use super::float::{edges, float, flush};
use super::harness::Kernels;
use super::operands::register;
use super::table::Table;
use crate::support::random;

/// The error that is allowed, as a power of two.
#[derive(Clone, Copy)]
enum Bound {
    Absolute(f64),
    Relative(f64),
}

use Bound::{Absolute, Relative};

/// For the operands, the exact result and its bound; `None` where the ISA promises nothing.
type Function = fn(f64, f64) -> Option<(f64, Bound)>;

/// For an `f32` that is at most this many ULP from the correctly rounded result.
fn ulp(count: f64) -> Bound {
    Relative((count + 0.5).log2() - 23.0)
}

fn periodic(x: f64, exact: f64) -> Option<(f64, Bound)> {
    match x.abs() / PI {
        ..=2.0 => Some((exact, Absolute(-20.5))),
        ..=100.0 => Some((exact, Absolute(-14.7))),
        _ => exact.is_nan().then_some((exact, Absolute(0.0))),
    }
}

fn fast_quotient(a: f64, b: f64) -> Option<(f64, Bound)> {
    match b.abs().log2() {
        ..-126.0 => None,
        ..=126.0 => Some((a / b, ulp(2.0))),
        _ => Some((a * 0f64.copysign(b), Absolute(f64::NEG_INFINITY))).filter(|_| !b.is_nan()),
    }
}

fn widen<F: FloatConvert<Double>>(value: F) -> f64 {
    f64::from_bits(value.convert(&mut false).value.to_bits() as u64)
}

/// Pairs of edges, then random bits, and then the ordinary numbers that those rarely are.
fn operands<F: Float>(is_binary: bool) -> Vec<[u64; 2]>
where
    Double: FloatConvert<F>,
{
    let edges = edges::<F>();
    let seconds = if is_binary { &edges[..] } else { &[0] };
    let pairs = edges.iter().flat_map(|&a| seconds.iter().map(move |&b| [a, b]));
    let mut words = random(11);
    let any = Vec::from_iter((0..500).map(|_| [(); 2].map(|()| words.next().unwrap())));
    let ordinary = (0..1500).map(|index| {
        let scale = [1.0, 8.0, 300.0][index % 3];
        [(); 2].map(|()| {
            let x = words.next().unwrap() as i64 as f64 / i64::MAX as f64 * scale;
            let narrow: F = float::<Double>(x.to_bits()).convert(&mut false).value;
            narrow.to_bits() as u64
        })
    });
    pairs.chain(any).chain(ordinary).collect()
}

/// `name` is an instruction with its type, which is `F` or a pair of them.
fn add<F: FloatConvert<Double> + 'static>(table: &mut Table, name: &str, function: Function)
where
    Double: FloatConvert<F>,
{
    let (flushes, is_binary) = (name.contains(".ftz"), name.starts_with("div"));
    let lanes = if name.ends_with("x2") { 2 } else { 1 };
    let (largest, least) =
        (widen(F::largest()), widen(if flushes { F::smallest_normalized() } else { F::SMALLEST }));
    let value = move |bits: u64| widen(if flushes { flush(float::<F>(bits)) } else { float(bits) });
    let judge_lane = move |a: u64, b: u64, result: u64| {
        let ((exact, bound), found) = (function(value(a), value(b))?, widen(float::<F>(result)));
        let allowed = match bound {
            Absolute(power) => power.exp2(),
            Relative(power) => power.exp2() * exact.abs() + least,
        };
        let is_right = match exact {
            _ if exact.is_nan() => found.is_nan(),
            _ if found.is_infinite() => found * exact > 0.0 && exact.abs() + allowed > largest,
            _ => exact.is_finite() && (found - exact).abs() <= allowed,
        };
        Some(if is_right { Ok(()) } else { Err(format!("{exact:e} ± {allowed:e}")) })
    };

    let singles = operands::<F>(is_binary);
    let row = |(&[a, b], &[high, _]): (&[u64; 2], &[u64; 2])| match lanes {
        2 => [high << 16 | a & 0xffff, 0, 0, 0],
        _ => [a, b, 0, 0],
    };
    let rows = singles.iter().zip(singles.iter().rev()).map(row).collect();
    let text = format!("{name} %v0, %v1{}", if is_binary { ", %v2" } else { "" });
    table.add_judged(
        text.replace("%v", register(F::BITS as u32 * lanes)),
        rows,
        move |[a, b, ..], result| {
            let each = |lane: u32| judge_lane(a >> (16 * lane), b, result >> (16 * lane));
            (0..lanes).filter_map(each).reduce(Result::and)
        },
    );
}

#[test]
fn single_precision_is_within_its_bounds() {
    let functions: [(&str, Function); 9] = [
        ("sin.approx", |x, _| periodic(x, x.sin())),
        ("cos.approx", |x, _| periodic(x, x.cos())),
        ("lg2.approx", |x, _| {
            Some((x.log2(), if 0.5 < x && x < 2.0 { Absolute(-22.0) } else { Relative(-22.0) }))
        }),
        ("ex2.approx", |x, _| Some((x.exp2(), ulp(2.0)))),
        ("rcp.approx", |x, _| Some((x.recip(), ulp(1.0)))),
        ("sqrt.approx", |x, _| Some((x.sqrt(), Relative(-23.0)))),
        ("rsqrt.approx", |x, _| Some((x.sqrt().recip(), Relative(-22.9)))),
        ("div.approx", fast_quotient),
        ("div.full", |a, b| Some((a / b, ulp(2.0)))),
    ];
    let mut table = Table::default();
    for (name, function) in functions {
        add::<Single>(&mut table, &format!("{name}.f32"), function);
        add::<Single>(&mut table, &format!("{name}.ftz.f32"), function);
    }
    add::<Single>(&mut table, "tanh.approx.f32", |x, _| Some((x.tanh(), Relative(-11.0))));
    table.check();
}

#[test]
fn the_other_widths_are_within_their_bounds() {
    let mut table = Table::default();
    for pair in ["", "x2"] {
        add::<Half>(&mut table, &format!("ex2.approx.f16{pair}"), |x, _| {
            Some((x.exp2(), Relative(-9.9)))
        });
        add::<Half>(&mut table, &format!("tanh.approx.f16{pair}"), |x, _| {
            Some((x.tanh(), Absolute(-10.987)))
        });
        add::<BFloat>(&mut table, &format!("ex2.approx.ftz.bf16{pair}"), |x, _| {
            Some((x.exp2(), Relative(-7.0)))
        });
        add::<BFloat>(&mut table, &format!("tanh.approx.bf16{pair}"), |x, _| {
            Some((x.tanh(), Absolute(-8.0)))
        });
    }
    // The ISA has no bound for these, and says only that two work with 20 bits of fraction.
    add::<Double>(&mut table, "rcp.approx.ftz.f64", |x, _| Some((x.recip(), Relative(-18.0))));
    for name in ["rsqrt.approx.f64", "rsqrt.approx.ftz.f64"] {
        add::<Double>(&mut table, name, |x, _| Some((x.sqrt().recip(), Relative(-18.0))));
    }
    table.check();
}

/// From the ISA's table for each instruction. The bounds above do not see the sign of a zero.
#[test]
fn zeros_keep_their_signs() {
    let [zero, negative_zero, negative_infinity] =
        [0.0, -0.0, f32::NEG_INFINITY].map(|x| u64::from(x.to_bits()));
    let mut table = Table::default();
    for name in ["sin", "sqrt", "tanh"] {
        let text = format!("{name}.approx.f32 %r0, %r1");
        table.add_known(&text, &[(&[zero], zero), (&[negative_zero], negative_zero)]);
    }
    table.add_known("rcp.approx.f32 %r0, %r1", &[(&[negative_infinity], negative_zero)]);
    table.add_known("ex2.approx.f32 %r0, %r1", &[(&[negative_infinity], zero)]);
    let [a, b] = [-1e38f32, 2e38].map(|x| u64::from(x.to_bits()));
    table.add_known("div.approx.f32 %r0, %r1, %r2", &[(&[a, b], negative_zero)]);
    table.check();
}

/// Values at which the exact result is known; the ISA allows these instructions about 2^-20.
#[test]
fn known_values() {
    use std::f32::consts::{FRAC_PI_3, FRAC_PI_6, LN_2};
    let cases: [(&str, f32, f32); 8] = [
        ("sin.approx.f32 %r0, %r1", FRAC_PI_6, 0.5),
        ("cos.approx.f32 %r0, %r1", FRAC_PI_3, 0.5),
        ("lg2.approx.f32 %r0, %r1", 0.125, -3.0),
        ("ex2.approx.ftz.f32 %r0, %r1", -2.0, 0.25),
        ("tanh.approx.f32 %r0, %r1", LN_2, 0.6),
        ("rsqrt.approx.f32 %r0, %r1", 16.0, 0.25),
        ("div.full.f32 %r0, %r1, 0f40800000", 3.0, 0.75),
        ("sqrt.approx.f32 %r0, %r1", 6.25, 2.5),
    ];
    let bodies = cases.map(|(text, x, _)| {
        format!("mov.f32 %r1, 0f{:08x}; {text}; cvt.u64.u32 %x0, %r0;", x.to_bits())
    });
    let kernels = Kernels::new("", &bodies);
    for (index, (text, _, expected)) in cases.into_iter().enumerate() {
        let found = f32::from_bits(kernels.block(index, 1).unwrap()[0] as u32);
        let allowed = if text.starts_with("tanh") { 5e-4 } else { 1e-6 };
        assert!((found - expected).abs() < allowed, "{text} gave {found}");
    }
}
