//! `f16`, `bf16` and their pairs, against LLVM's software floats.

use rustc_apfloat::ieee::{BFloat, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::float::{bits, edges, float, flush, saturate};
use super::table::Table;

/// Adds the instruction for one value and for a pair. `T` in `text` stands for the type.
fn add<F: Float + 'static>(table: &mut Table, text: &str, operation: fn([F; 3]) -> F) {
    let name = if F::PRECISION == 8 { "bf16" } else { "f16" };
    let half = move |[a, b, c, _]: [u64; 4], shift: u32| {
        bits(operation([a, b, c].map(|x| float(x >> shift))))
    };
    table.add(text.replace('T', name).replace("%v", "%h"), &edges::<F>(), move |x| half(x, 0));
    let pairs = Vec::from_iter(
        edges::<F>().iter().zip(edges::<F>().iter().rev()).map(|(high, low)| high << 16 | low),
    );
    table.add(text.replace('T', &format!("{name}x2")).replace("%v", "%r"), &pairs, move |x| {
        Some(half(x, 16)? << 16 | half(x, 0)?)
    });
}

fn add_common<F: Float + 'static>(table: &mut Table) {
    add::<F>(table, "add.rn.T %v0, %v1, %v2", |[a, b, _]| (a + b).value);
    add::<F>(table, "sub.rn.T %v0, %v1, %v2", |[a, b, _]| (a - b).value);
    add::<F>(table, "mul.rn.T %v0, %v1, %v2", |[a, b, _]| (a * b).value);
    add::<F>(table, "fma.rn.T %v0, %v1, %v2, %v3", |[a, b, c]| a.mul_add(b, c).value);
    add::<F>(table, "fma.rn.relu.T %v0, %v1, %v2, %v3", |[a, b, c]| {
        a.mul_add(b, c).value.maximum(F::ZERO)
    });
    add::<F>(table, "neg.T %v0, %v1", |[a, ..]| -a);
    add::<F>(table, "abs.T %v0, %v1", |[a, ..]| a.abs());
    add::<F>(table, "min.T %v0, %v1, %v2", |[a, b, _]| {
        if a.is_nan() {
            b
        } else if b.is_nan() {
            a
        } else {
            a.minimum(b)
        }
    });
    add::<F>(table, "max.NaN.T %v0, %v1, %v2", |[a, b, _]| a.maximum(b));
}

#[test]
fn arithmetic() {
    let mut table = Table::default();
    add_common::<Half>(&mut table);
    add::<Half>(&mut table, "add.ftz.T %v0, %v1, %v2", |[a, b, _]| {
        flush((flush(a) + flush(b)).value)
    });
    add::<Half>(&mut table, "mul.sat.T %v0, %v1, %v2", |[a, b, _]| saturate((a * b).value));
    add::<Half>(&mut table, "set.ltu.T.T %v0, %v1, %v2", |[a, b, _]| {
        Half::from_u128(a.partial_cmp(&b).is_none_or(|order| order.is_lt()).into()).value
    });
    table.check();

    let mut table = Table::default();
    add_common::<BFloat>(&mut table);

    table.check();
}

#[test]
fn comparisons_conversions_and_atomics() {
    let (mut table, halves, singles) = (Table::default(), edges::<Half>(), edges::<Single>());
    let less = |a: u64, b: u64| u64::from(float::<Half>(a) < float(b));
    table.add("setp.lt.f16 %p0, %h1, %h2", &halves, move |[a, b, ..]| less(a, b));
    table.add("setp.lt.f16x2 %p0|%p5, %r1, %r2", &halves, move |[a, b, ..]| less(a, b));
    table.add("setp.lt.f16x2 %p5|%p0, %r1, %r2", &halves, move |[a, b, ..]| less(a >> 16, b >> 16));

    fn narrow<F: Float>(bits: u64, mode: Round) -> F
    where
        Single: FloatConvert<F>,
    {
        float::<Single>(bits).convert_r(mode, &mut false).value
    }
    const NEAREST: Round = Round::NearestTiesToEven;
    table.add("cvt.rn.f16x2.f32 %r0, %r1, %r2", &singles, |[a, b, ..]| {
        Some(bits(narrow::<Half>(a, NEAREST))? << 16 | bits(narrow::<Half>(b, NEAREST))?)
    });
    table.add("cvt.rz.relu.bf16.f32 %h0, %r1", &singles, |[a, ..]| {
        bits(narrow::<BFloat>(a, Round::TowardZero).maximum(BFloat::ZERO))
    });
    table.add("cvt.rn.sat.f16.f32 %h0, %r1", &singles, |[a, ..]| {
        bits(saturate(narrow::<Half>(a, NEAREST)))
    });
    table.add("cvt.rn.satfinite.f16.f32 %h0, %r1", &singles, |[a, ..]| {
        bits(narrow::<Half>(a, NEAREST).minimum(Half::largest()).maximum(-Half::largest()))
    });
    table.add("cvt.rna.tf32.f32 %r0, %r1", &singles, |[a, ..]| {
        let value = float::<Single>(a);
        let scale = 10 - value.is_normal().then(|| value.ilogb())?;
        bits(value.scalbn(scale).round_to_integral(Round::NearestTiesToAway).value.scalbn(-scale))
    });

    let sum = |a: u64, b: u64| bits((float::<Half>(a) + float(b)).value);
    table.add(
        "atom.add.noftz.f16 %h5, [%row+8], %h2; ld.b16 %h0, [%row+8]",
        &halves,
        move |[a, b, ..]| sum(a, b),
    );
    table.add(
        "red.add.noftz.f16x2 [%row+8], %r2; ld.b32 %r0, [%row+8]",
        &halves,
        move |[a, b, ..]| Some(sum(a >> 16, b >> 16)? << 16 | sum(a, b)?),
    );
    table.check();
}
