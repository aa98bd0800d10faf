//! Float arithmetic, against LLVM's software floats.

use rustc_apfloat::ieee::{Double, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::operands::register;
use super::table::Table;

pub(super) const MODES: [(&str, Round); 4] = [
    ("rn", Round::NearestTiesToEven),
    ("rz", Round::TowardZero),
    ("rm", Round::TowardNegative),
    ("rp", Round::TowardPositive),
];

pub(super) fn float<F: Float>(bits: u64) -> F {
    F::from_bits(u128::from(bits) & ((1 << F::BITS) - 1))
}

/// The ISA does not fix the bits of a NaN result.
pub(super) fn bits<F: Float>(value: F) -> Option<u64> {
    (!value.is_nan()).then(|| value.to_bits() as u64)
}

pub(super) fn edges<F: Float>() -> Vec<u64> {
    let numbers = [
        "0",
        "0.1",
        "0.5",
        "1",
        "1.5",
        "2.5",
        "3",
        "255.5",
        "65504",
        "65520",
        "16777217",
        "2147483648",
        "4294967296",
        "1e19",
    ];
    let special = [
        F::SMALLEST,
        F::smallest_normalized().next_down().value,
        F::smallest_normalized(),
        F::largest(),
        F::INFINITY,
        F::NAN,
    ];
    let numbers = numbers.map(|text| F::from_str_r(text, Round::NearestTiesToEven).unwrap().value);
    let positive = numbers
        .into_iter()
        .chain(special)
        .chain([numbers[3].next_up().value, numbers[3].next_down().value]);
    positive.flat_map(|value| [value, -value]).map(|value| value.to_bits() as u64).collect()
}

pub(super) fn flush<F: Float>(value: F) -> F {
    if value.is_denormal() { F::ZERO.copy_sign(value) } else { value }
}

pub(super) fn saturate<F: Float>(value: F) -> F {
    let one = F::from_u128(1).value;
    if value > one {
        one
    } else if value > F::ZERO {
        value
    } else {
        F::ZERO
    }
}

type Operation<F> = fn([F; 3], Round) -> F;

fn operations<F: Float>() -> [(&'static str, &'static str, Operation<F>); 6] {
    [
        ("add", ", %v2", |[a, b, _], mode| a.add_r(b, mode).value),
        ("sub", ", %v2", |[a, b, _], mode| a.sub_r(b, mode).value),
        ("mul", ", %v2", |[a, b, _], mode| a.mul_r(b, mode).value),
        ("fma", ", %v2, %v3", |[a, b, c], mode| a.mul_add_r(b, c, mode).value),
        ("div", ", %v2", |[a, b, _], mode| a.div_r(b, mode).value),
        ("rcp", "", |[a, ..], mode| F::from_u128(1).value.div_r(a, mode).value),
    ]
}

/// By bisection on the bits, with squares in quadruple precision, where they are exact.
fn square_root<F: FloatConvert<Quad>>(x: F, mode: Round) -> F {
    if x.is_zero() || x.is_negative() || !x.is_finite() {
        return if x.is_negative() && !x.is_zero() { F::NAN } else { x };
    }
    let wide = |value: F| -> Quad { value.convert(&mut false).value };
    let square = |value: Quad| (value * value).value;
    let with_bit = |root: F, bit| {
        Some(F::from_bits(root.to_bits() | 1u128 << bit))
            .filter(|&more| square(wide(more)) <= wide(x))
    };
    let below =
        (0..F::BITS - 1).rev().fold(F::ZERO, |root, bit| with_bit(root, bit).unwrap_or(root));
    let above = below.next_up().value;
    let goes_up = match mode {
        Round::TowardPositive => square(wide(below)) < wide(x),
        Round::NearestTiesToEven => square((wide(below) + wide(above)).value.scalbn(-1)) < wide(x),
        _ => false,
    };
    if goes_up { above } else { below }
}

fn add_arithmetic<F: FloatConvert<Quad> + 'static>(table: &mut Table) {
    let (ty, edges) = (format!("f{}", F::BITS), edges::<F>());
    let fill = |text: String| text.replace("%v", register(F::BITS as u32));
    let values = |[a, b, c, _]: [u64; 4]| [a, b, c].map(float::<F>);
    for (name, rest, operation) in operations::<F>() {
        for (mode_name, mode) in MODES {
            let text =
                |modifier: &str| fill(format!("{name}.{mode_name}{modifier}.{ty} %v0, %v1{rest}"));
            table.add(text(""), &edges, move |x| bits(operation(values(x), mode)));
            if F::BITS == 32 {
                table.add(text(".ftz"), &edges, move |x| {
                    bits(flush(operation(values(x).map(flush), mode)))
                });
            }
            if F::BITS == 32 && !matches!(name, "div" | "rcp") {
                table
                    .add(text(".sat"), &edges, move |x| bits(saturate(operation(values(x), mode))));
            }
        }
    }

    for (name, mode) in MODES {
        table.add(fill(format!("sqrt.{name}.{ty} %v0, %v1")), &edges, move |x| {
            bits(square_root(values(x)[0], mode))
        });
    }
    type Is<F> = fn(F) -> bool;
    let classes: [(&str, Is<F>); 6] = [
        ("finite", F::is_finite),
        ("infinite", F::is_infinite),
        ("number", |x| !x.is_nan()),
        ("notanumber", F::is_nan),
        ("normal", |x| x.is_normal() || x.is_zero()),
        ("subnormal", F::is_denormal),
    ];
    for (name, is) in classes {
        table.add(fill(format!("testp.{name}.{ty} %p0, %v1")), &edges, move |x| {
            u64::from(is(values(x)[0]))
        });
    }
    table.add(fill(format!("abs.{ty} %v0, %v1")), &edges, move |x| bits(values(x)[0].abs()));
    table.add(fill(format!("neg.{ty} %v0, %v1")), &edges, move |x| bits(-values(x)[0]));
    table.add(fill(format!("copysign.{ty} %v0, %v1, %v2")), &edges, move |x| {
        bits(values(x)[1].copy_sign(values(x)[0]))
    });
    for (name, pick) in [("min", F::minimum as fn(F, F) -> F), ("max", F::maximum)] {
        table.add(fill(format!("{name}.{ty} %v0, %v1, %v2")), &edges, move |x| match values(x) {
            [nan, other, _] | [other, nan, _] if nan.is_nan() => bits(other),
            [a, b, _] => bits(pick(a, b)),
        });
    }

    type Holds<F> = fn(&F, &F) -> bool;
    let ordered: [(&str, Holds<F>); 6] = [
        ("eq", F::eq),
        ("ne", |a, b| a.partial_cmp(b).is_some_and(|order| order.is_ne())),
        ("lt", F::lt),
        ("le", F::le),
        ("gt", F::gt),
        ("ge", F::ge),
    ];
    let unordered = move |x| values(x)[0].is_nan() || values(x)[1].is_nan();
    let setp = |name: &str| fill(format!("setp.{name}.{ty} %p0, %v1, %v2"));
    for (name, holds) in ordered {
        table.add(setp(name), &edges, move |x| u64::from(holds(&values(x)[0], &values(x)[1])));
        table.add(setp(&format!("{name}u")), &edges, move |x| {
            u64::from(unordered(x) || holds(&values(x)[0], &values(x)[1]))
        });
    }
    table.add(setp("nan"), &edges, move |x| u64::from(unordered(x)));
    table.add(setp("num"), &edges, move |x| u64::from(!unordered(x)));
}

#[test]
fn single_precision() {
    let (mut table, edges) = (Table::default(), edges::<Single>());
    add_arithmetic::<Single>(&mut table);
    table.add("setp.eq.ftz.f32 %p0, %r1, %r2", &edges, |[a, b, ..]| {
        u64::from(flush(float::<Single>(a)) == flush(float(b)))
    });
    table.add("max.NaN.f32 %r0, %r1, %r2", &edges, |[a, b, ..]| {
        bits(float::<Single>(a).maximum(float(b))).unwrap_or(0x7fff_ffff)
    });
    table.add("set.lt.f32.f32 %r0, %r1, %r2", &edges, |[a, b, ..]| {
        u64::from(float::<Single>(a) < float(b)) * 0x3f80_0000
    });
    table.add("set.lt.or.u32.f32 %r0, %r1, %r2, %p3", &edges, |[a, b, c, _]| {
        (u64::from(float::<Single>(a) < float(b)) | c & 1).wrapping_neg()
    });
    table.add("slct.u64.f32 %x0, %x1, %x2, %r3", &edges, |[a, b, c, _]| {
        if float::<Single>(c) >= Single::ZERO { a } else { b }
    });
    // The product less its own rounding: nearly everything cancels.
    table.add(
        "mul.rn.f32 %r5, %r1, %r2; neg.f32 %r5, %r5; fma.rm.f32 %r0, %r1, %r2, %r5",
        &edges,
        |[a, b, ..]| {
            let (a, b) = (float::<Single>(a), float(b));
            bits(a.mul_add_r(b, -(a * b).value, Round::TowardNegative).value)
        },
    );
    table.check();
}

#[test]
fn double_precision() {
    let mut table = Table::default();
    add_arithmetic::<Double>(&mut table);
    table.check();
}
