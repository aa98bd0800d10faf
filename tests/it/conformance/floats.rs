//! CUDA's `f32` functions, within the bounds of its programming guide, and the 16-bit floats.

use std::f32::consts::PI;

use zigkernel::half::f16;

use super::table::{Expected, check_pure};

const ULP: f64 = f32::EPSILON as f64;

/// Where the result is a normal number.
fn within(ulps: f64, exact: f64) -> Expected {
    near((exact as f32).is_normal() && exact.abs() < 1e38, exact, ulps * ULP * exact.abs())
}

fn near(applies: bool, exact: f64, error: f64) -> Expected {
    if applies { Expected::Near(exact, error) } else { Expected::Anything }
}

/// An absolute bound from a half to 2, and a relative one elsewhere.
fn logarithm(x: f32, exact: f64, absolute: f64, ulps: f64) -> Expected {
    if (0.5..=2.0).contains(&x) {
        Expected::Near(exact, absolute.exp2())
    } else {
        within(ulps, exact)
    }
}

fn ordered(a: f32, b: f32) -> [f32; 2] {
    let mut pair = [if a.is_nan() { b } else { a }, if b.is_nan() { a } else { b }];
    pair.sort_by(f32::total_cmp);
    pair
}

#[test]
fn single_precision() {
    let wide = f64::from;
    check_pure(&[
        row!("__sinf(a)" => |a: f32| near(a.abs() <= PI, wide(a).sin(), (-21.41f64).exp2())),
        row!("__cosf(a)" => |a: f32| near(a.abs() <= PI, wide(a).cos(), (-21.19f64).exp2())),
        row!("__tanf(a)" => |a: f32| near(a.abs() <= 1.0, wide(a).tan(), 3e-6)),
        row!("__expf(a)" => |a: f32| within(2.0 + (1.173 * wide(a)).abs().floor(), wide(a).exp())),
        row!("cuda.__exp2f(a)", "exp2f(a)", |a: f32| within(2.0, wide(a).exp2())),
        row!("__logf(a)" => |a: f32| logarithm(a, wide(a).ln(), -21.41, 3.0)),
        row!("__log2f(a)" => |a: f32| logarithm(a, wide(a).log2(), -22.0, 2.0)),
        row!("__log10f(a)" => |a: f32| logarithm(a, wide(a).log10(), -24.0, 3.0)),
        row!("__powf(a, b)" => |a: f32, b: f32| {
            let exact = wide(a).powf(wide(b));
            near((1e-3..1e3).contains(&a) && b.abs() < 4.0, exact, 1e-5 * exact)
        }),
        row!("__fdividef(a, b)" => |a: f32, b: f32| {
            within(2.0, if b.is_normal() && b.abs() < 8e37 { wide(a) / wide(b) } else { f64::NAN })
        }),
        row!("rsqrtf(a)" => |a: f32| within(2.0, wide(a).sqrt().recip())),
        row!("__saturatef(a)" => |a: f32| if a > 0.0 { a.min(1.0) } else { 0.0 }),
        row!("__fmaf_rn(a, b, c)" => |a: f32, b: f32, c: f32| a.mul_add(b, c)),
        row!("sqrtf(a)" => |a: f32| a.sqrt()),
        row!("fabsf(a)" => |a: f32| a.abs()),
        row!("fminf(a, b)" => |a: f32, b: f32| ordered(a, b)[0]),
        row!("fmaxf(a, b)" => |a: f32, b: f32| ordered(a, b)[1]),
    ]);
}

fn brain(bits: u16) -> f64 {
    f32::from_bits(u32::from(bits) << 16).into()
}

/// The bits of the `bf16` nearest to the exact sum, by a search among all of them.
fn nearest_brain(a: f64, b: f64) -> u16 {
    let sum = a + b;
    if sum.is_nan() {
        return 0x7fff;
    }
    let part = sum - a;
    let lost = ((a - (sum - part)) + (b - part)) * sum.signum();
    let is_below_midpoint = |bits: u16| {
        let midpoint = (brain(bits) + brain(bits + 1).min(2f64.powi(128))) / 2.0;
        sum.abs() < midpoint
            || sum.abs() == midpoint && (lost < 0.0 || lost == 0.0 && bits.is_multiple_of(2))
    };
    let (mut low, mut high) = (0, 0x7f80);
    while low < high {
        let middle = low + (high - low) / 2;
        if is_below_midpoint(middle) { high = middle } else { low = middle + 1 }
    }
    low | u16::from(sum.is_sign_negative()) << 15
}

fn halves(word: u32) -> [u16; 2] {
    [word as u16, (word >> 16) as u16]
}

fn joined([low, high]: [u16; 2]) -> u32 {
    u32::from(high) << 16 | u32::from(low)
}

#[test]
fn brain_floats() {
    let rounded = |x: f32| nearest_brain(x.into(), -0.0);
    let mut rows = vec![
        row!("cuda.half.Bf16.fromFloat(a).bits", "__float2bfloat16_rn(a)", |a: f32| rounded(a)),
        row!(
            "cuda.half.Bf16x2.fromFloats(a, b).bits",
            "__floats2bfloat162_rn(a, b)",
            |a: f32, b: f32| joined([a, b].map(rounded))
        ),
        row!(
            "cuda.half.Bf16.toFloat(.{ .bits = a })",
            "__bfloat162float(cast<__nv_bfloat16>(a))",
            |a: u16| brain(a) as f32
        ),
    ];
    type Terms = fn([f64; 3]) -> (f64, f64);
    let operations: [(_, _, Terms); 4] = [
        ("add", "ab", |[a, b, _]| (a, b)),
        ("sub", "ab", |[a, b, _]| (a, -b)),
        ("mul", "ab", |[a, b, _]| (a * b, -0.0)),
        ("fma", "abc", |[a, b, c]| (a * b, c)),
    ];
    for (name, operands, terms) in operations {
        let each = |form: &str| {
            Vec::from_iter(operands.chars().map(|operand| form.replace('X', &operand.to_string())))
                .join(", ")
        };
        let zig = |ty| format!("cuda.half.{ty}.{name}({}).bits", each(".{ .bits = X }"));
        let cuda =
            |two| format!("__h{name}{two}({})", each(&format!("cast<__nv_bfloat16{two}>(X)")));
        let result = move |operands: [u16; 3]| {
            let (a, b) = terms(operands.map(brain));
            nearest_brain(a, b)
        };
        rows.push(row!(zig("Bf16"), cuda(""), |a: u16, b: u16, c: u16| result([a, b, c])));
        rows.push(row!(zig("Bf16x2"), cuda("2"), |a: u32, b: u32, c: u32| {
            joined([0, 1].map(|half| result([a, b, c].map(|word| halves(word)[half]))))
        }));
    }
    check_pure(&rows);
}

#[test]
fn pairs_of_halves() {
    let exactly = |pair: [f16; 2]| match pair.iter().any(|half| half.is_nan()) {
        true => Expected::Anything,
        false => joined(pair.map(f16::to_bits)).into(),
    };
    // An `f32` has more than twice the digits, so rounding through it changes nothing.
    let lanes = move |a: u32, b: u32, operation: fn(f32, f32) -> f32| {
        let wide = |word, half: usize| f16::from_bits(halves(word)[half]).to_f32();
        exactly([0, 1].map(|half| f16::from_f32(operation(wide(a, half), wide(b, half)))))
    };
    let zig = |sign| format!("fromWord(cuda.half.Half2, a) {sign} fromWord(cuda.half.Half2, b)");
    let cuda = |name| format!("__h{name}2(cast<__half2>(a), cast<__half2>(b))");
    check_pure(&[
        row!("cuda.half.half2(a, b)", "__floats2half2_rn(a, b)", |a: f32, b: f32| exactly(
            [a, b].map(f16::from_f32)
        )),
        row!(zig('+'), cuda("add"), |a: u32, b: u32| lanes(a, b, |a, b| a + b)),
        row!(zig('*'), cuda("mul"), |a: u32, b: u32| lanes(a, b, |a, b| a * b)),
    ]);
}
