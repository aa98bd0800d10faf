//! `cvt` between every pair of types, against LLVM's software floats.

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

use super::float::{MODES, bits, edges, float, flush, saturate};
use super::operands::{Int, integer_edges, register};
use super::table::Table;

/// The type's name, and its registers.
fn names<F: Float>() -> (String, &'static str) {
    (format!("{}f{}", if F::PRECISION == 8 { "b" } else { "" }, F::BITS), register(F::BITS as u32))
}

#[test]
fn between_integers() {
    let (mut table, types) = (Table::default(), Int::all(&[8, 16, 32, 64]));
    for (&to, &from) in types.iter().flat_map(|to| types.iter().map(move |from| (to, from))) {
        let text = |modifier: &str| {
            format!(
                "cvt{modifier}{}{} {}, {}",
                to.fill(".T"),
                from.fill(".T"),
                to.fill("%v0"),
                from.fill("%v1")
            )
        };
        table.add(text(""), &integer_edges(), move |[a, ..]| to.value(from.value(a) as u64) as u64);
        if !to.range().contains(from.range().start()) || !to.range().contains(from.range().end()) {
            table.add(text(".sat"), &integer_edges(), move |[a, ..]| to.clamp(from.value(a)));
        }
    }
    table.check();
}

fn add_with_integers<F: Float + 'static>(table: &mut Table) {
    let (name, v) = names::<F>();
    for (ty, (mode_name, mode)) in
        Int::all(&[16, 32, 64]).into_iter().flat_map(|ty| MODES.map(|mode| (ty, mode)))
    {
        table.add(
            ty.fill(&format!("cvt.{mode_name}.{name}.T {v}0, %v1")),
            &integer_edges(),
            move |[a, ..]| bits(F::from_i128_r(ty.value(a), mode).value),
        );
        table.add(
            ty.fill(&format!("cvt.{mode_name}i.T.{name} %v0, {v}1")),
            &edges::<F>(),
            move |[a, ..]| match float::<F>(a) {
                nan if nan.is_nan() => u64::from(F::BITS == 64 || ty.bits == 64) << (ty.bits - 1),
                value => ty.clamp(value.to_i128_r(128, mode, &mut false).value),
            },
        );
    }
    for (mode_name, mode) in MODES {
        let text = format!("cvt.{mode_name}i.{name}.{name} {v}0, {v}1");
        table.add(text, &edges::<F>(), move |[a, ..]| {
            bits(float::<F>(a).round_to_integral(mode).value)
        });
    }
}

#[test]
fn between_floats_and_integers() {
    let mut table = Table::default();
    add_with_integers::<Half>(&mut table);
    add_with_integers::<Single>(&mut table);
    add_with_integers::<Double>(&mut table);
    table.check();
}

fn add_pair<Wide: FloatConvert<Narrow> + 'static, Narrow: FloatConvert<Wide> + 'static>(
    table: &mut Table,
) {
    let ((wide, w), (narrow, n)) = (names::<Wide>(), names::<Narrow>());
    let widen = |bits: u64| float::<Narrow>(bits).convert(&mut false).value;
    table.add(format!("cvt.{wide}.{narrow} {w}0, {n}1"), &edges::<Narrow>(), move |[a, ..]| {
        bits::<Wide>(widen(a))
    });

    // The narrow format's edges, and what lies just beside them.
    let beside = edges::<Narrow>()
        .into_iter()
        .flat_map(|edge| [widen(edge).next_up().value, widen(edge).scalbn(-1)]);
    let edges: Vec<_> = beside.filter_map(bits).chain(edges::<Wide>()).collect();
    for (mode_name, mode) in MODES {
        table.add(format!("cvt.{mode_name}.{narrow}.{wide} {n}0, {w}1"), &edges, move |[a, ..]| {
            bits::<Narrow>(float::<Wide>(a).convert_r(mode, &mut false).value)
        });
    }
}

#[test]
fn between_floats() {
    let mut table = Table::default();
    add_pair::<Double, Single>(&mut table);
    add_pair::<Double, Half>(&mut table);
    add_pair::<Single, Half>(&mut table);
    add_pair::<Single, BFloat>(&mut table);
    table.add("cvt.sat.f32.f32 %r0, %r1", &edges::<Single>(), |[a, ..]| {
        bits(saturate(float::<Single>(a)))
    });
    table.add("cvt.ftz.f32.f32 %r0, %r1", &edges::<Single>(), |[a, ..]| {
        bits(flush(float::<Single>(a)))
    });
    table.add("cvt.rpi.ftz.s32.f32 %r0, %r1", &edges::<Single>(), |[a, ..]| {
        f32::from_bits(flush(float::<Single>(a)).to_bits() as u32).ceil() as i32 as u64
    });
    table.check();
}
