//! `mma` and `ldmatrix`, against the ISA's formulas for each fragment. `wmma` is in `cuda_cpp`.

use zigkernel::half::{bf16, f16};
use zigkernel_pack::Shape;

use super::harness::{Kernels, Words};
use crate::support::Outcome;

/// The row and column of element `i`, for a lane's group and its place in the group.
type Layout = fn(usize, usize, usize) -> (usize, usize);

struct Case {
    instruction: &'static str,
    k: usize,
    bits: usize,
    encode: fn(f32) -> u64,
    a: Layout,
    b: Layout,
}

const A_16: Layout = |i, group, thread| {
    (group + 8 * usize::from(i % 4 >= 2), thread * 2 + i % 2 + 8 * usize::from(i >= 4))
};
const B_16: Layout = |i, group, thread| (thread * 2 + i % 2 + 8 * usize::from(i >= 2), group);
const A_8: Layout = |i, group, thread| {
    (group + 8 * usize::from(i % 8 >= 4), thread * 4 + i % 4 + 16 * usize::from(i >= 8))
};
const B_8: Layout = |i, group, thread| (thread * 4 + i % 4 + 16 * usize::from(i >= 4), group);
const C: Layout = |i, group, thread| (group + 8 * usize::from(i >= 2), thread * 2 + i % 2);

const CASES: [Case; 6] = [
    Case {
        instruction: "m16n8k16.row.col.f32.f16.f16.f32",
        k: 16,
        bits: 16,
        encode: |x| f16::from_f32(x).to_bits().into(),
        a: A_16,
        b: B_16,
    },
    Case {
        instruction: "m16n8k16.row.col.f32.bf16.bf16.f32",
        k: 16,
        bits: 16,
        encode: |x| bf16::from_f32(x).to_bits().into(),
        a: A_16,
        b: B_16,
    },
    Case {
        instruction: "m16n8k8.row.col.f32.tf32.tf32.f32",
        k: 8,
        bits: 32,
        encode: |x| x.to_bits().into(),
        a: |i, group, thread| (group + 8 * (i % 2), thread + 4 * usize::from(i >= 2)),
        b: |i, group, thread| (thread + 4 * i, group),
    },
    Case {
        instruction: "m16n8k32.row.col.s32.s8.s8.s32",
        k: 32,
        bits: 8,
        encode: |x| (x as i8 as u8).into(),
        a: A_8,
        b: B_8,
    },
    Case {
        instruction: "m16n8k32.row.col.f32.e4m3.e4m3.f32",
        k: 32,
        bits: 8,
        encode: |x| [0, 0x38, 0x40, 0x44][x.abs() as usize] | u64::from(x < 0.0) << 7,
        a: A_8,
        b: B_8,
    },
    Case {
        instruction: "m16n8k32.row.col.f32.e5m2.e5m2.f32",
        k: 32,
        bits: 8,
        encode: |x| (f16::from_f32(x).to_bits() >> 8).into(),
        a: A_8,
        b: B_8,
    },
];

/// From −3 to 3, which every type holds exactly.
fn entry(matrix: usize, (row, column): (usize, usize)) -> f32 {
    ((matrix + row * 3 + column * 5 + row * column) % 7) as f32 - 3.0
}

#[test]
fn mma_multiplies() -> Outcome {
    let body = |case: &Case| {
        format!(
            ".reg .b32 c<4>; mov.b64 {{%r0, %r1}}, %x0; mov.b64 {{%r2, %r3}}, %x1; mov.b64 {{%r4, %r5}}, %x2; mov.b64 {{c0, c1}}, %x3; mov.b64 {{c2, c3}}, %x4;
             mma.sync.aligned.{} {{c0, c1, c2, c3}}, {{%r0, %r1, %r2, %r3}}, {{%r4, %r5}}, {{c0, c1, c2, c3}};
             mov.b64 %x3, {{c0, c1}}; mov.b64 %x4, {{c2, c3}};",
            case.instruction
        )
    };
    let kernels = Kernels::new("", &CASES.each_ref().map(body));
    for (index, case) in CASES.iter().enumerate() {
        let accumulator = |x: f32| {
            u64::from(if case.instruction.ends_with("s32") { x as i32 as u32 } else { x.to_bits() })
        };
        let words = |lane: usize, sum: &dyn Fn((usize, usize)) -> f32| {
            let place = |layout: Layout, i| layout(i, lane / 4, lane % 4);
            let a = (0..128 / case.bits)
                .map(|i| ((case.encode)(entry(0, place(case.a, i))), case.bits));
            let b =
                (0..64 / case.bits).map(|i| ((case.encode)(entry(1, place(case.b, i))), case.bits));
            let (mut words, mut at): (Words, _) = ([0; 8], 0);
            for (bits, width) in
                a.chain(b).chain((0..4).map(|i| (accumulator(sum(place(C, i))), 32)))
            {
                words[at / 64] |= bits << (at % 64);
                at += width;
            }
            words
        };
        let product = |(row, column)| {
            (0..case.k).fold(entry(2, (row, column)), |sum, k| {
                sum + entry(0, (row, k)) * entry(1, (k, column))
            })
        };
        let rows = Vec::from_iter((0..32).map(|lane| words(lane, &|place| entry(2, place))));
        let expected = Vec::from_iter((0..32).map(|lane| words(lane, &product)));
        assert_eq!(
            kernels.launch(index, Shape::new(1, 32), &rows)?,
            expected,
            "{}",
            case.instruction
        );
    }
    Ok(())
}

#[test]
fn ldmatrix_gives_each_lane_two_neighbours_of_each_tile() -> Outcome {
    // Each lane puts a row in shared memory, in reverse order, and names it.
    let stage = "mov.u32 %r7, rows_; mad.lo.s32 %r7, %tid_x, -16, %r7; add.u32 %r7, %r7, 496;";
    let body = |variant: &str| {
        format!(
            "{stage} st.shared.v2.u64 [%r7], {{%x0, %x1}}; bar.warp.sync -1;
             ldmatrix.sync.aligned.m8n8.x4{variant}.shared.b16 {{%r0, %r1, %r2, %r3}}, [%r7]; bar.warp.sync -1;
             mov.b64 %x2, {{%r0, %r1}}; mov.b64 %x3, {{%r2, %r3}}; st.shared.v2.u64 [%r7], {{0, 0}}; bar.warp.sync -1;
             stmatrix.sync.aligned.m8n8.x4{variant}.shared.b16 [%r7], {{%r0, %r1, %r2, %r3}}; bar.warp.sync -1;
             ld.shared.v2.u64 {{%x0, %x1}}, [%r7];"
        )
    };
    let kernels = Kernels::new(".shared .align 16 .b8 rows_[512];", &[body(""), body(".trans")]);
    let pack = |half: &dyn Fn(u64) -> u64| {
        [0, 4].map(|first| (0..4).map(|i| half(first + i) << (16 * i)).sum::<u64>())
    };
    let row = |lane: u64| pack(&|column| lane * 8 + column);
    let rows = Vec::from_iter((0..32).map(|lane| [row(lane)[0], row(lane)[1], 0, 0, 0, 0, 0, 0]));
    for transposes in [false, true] {
        for (found, lane) in
            kernels.launch(transposes.into(), Shape::new(1, 32), &rows)?.iter().zip(0..)
        {
            let loaded = pack(&|i| {
                let (row, column) = (lane / 4, lane % 4 * 2 + i % 2);
                i / 2 * 64 + if transposes { column * 8 + row } else { row * 8 + column }
            });
            assert_eq!(found[..4], [row(lane), loaded].concat(), "lane {lane}");
        }
    }
    Ok(())
}
