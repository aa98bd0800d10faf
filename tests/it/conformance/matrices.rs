//! Products on tensor cores. The fragments are laid out as the PTX ISA draws them, and the elements
//! are small integers, so every sum is exact.

use zigkernel::half::{bf16, f16};

use super::programs;
use crate::nvidia::nvcc;
use crate::pipeline::{Program, buffer};
use crate::support::random;

/// Rows of 32 elements from -4 to 4, of which a product uses a corner.
fn matrix(seed: u64) -> Vec<Vec<i32>> {
    let mut elements = random(seed).map(|word| (word % 9) as i32 - 4);
    (0..32).map(|_| elements.by_ref().take(32).collect()).collect()
}

/// A by rows, B by columns, C by rows, and an element of `A × B + C`.
fn operands(depth: usize) -> ([Vec<Vec<i32>>; 3], impl Fn(usize, usize) -> i32) {
    let [a, b, c] = [1, 2, 3].map(matrix);
    ([a.clone(), b.clone(), c.clone()], move |row, column| {
        c[row][column] + (0..depth).map(|k| a[row][k] * b[column][k]).sum::<i32>()
    })
}

fn e4m3(x: i32) -> u32 {
    [0, 0x38, 0x40, 0x44, 0x48][x.unsigned_abs() as usize] | u32::from(x < 0) << 7
}

/// The register of `lane` whose rows and depths start at these, with `per_word` elements in it.
fn register(
    matrix: &[Vec<i32>],
    lane: usize,
    [row, depth]: [usize; 2],
    per_word: usize,
    encode: fn(i32) -> u32,
) -> u32 {
    let elements = &matrix[row + lane / 4][depth + lane % 4 * per_word..][..per_word];
    (elements.iter().enumerate()).map(|(index, &x)| encode(x) << (index * 32 / per_word)).sum()
}

#[test]
fn mma_multiplies_every_type() {
    type Encode = fn(i32) -> u32;
    let types: [(_, _, usize, Encode); 4] = [
        ("f16", "sm_75", 2, |x| f16::from_f32(x as f32).to_bits().into()),
        ("bf16", "sm_80", 2, |x| bf16::from_f32(x as f32).to_bits().into()),
        ("tf32", "sm_80", 1, |x| (x as f32).to_bits()),
        ("e4m3", "sm_89", 4, e4m3),
    ];
    for (ty, oldest, per_word, encode) in types {
        let alias = match ty {
            "e4m3" => "fp8",
            "bf16" => "f16",
            _ => ty,
        };
        let source = format!(
            "const tc = cuda.tensor_core;
            export fn k(a: [*]tc.MmaFragA_{alias}, b: [*]tc.MmaFragB_{alias}, c: [*]tc.MmaFragC_f32) callconv(.kernel) void {{
                const lane = cuda.__lane_id();
                c[lane] = tc.mma_{ty}_f32(a[lane], b[lane], c[lane]);
            }}"
        );
        let half = 4 * per_word;
        let ([a, b, c], product) = operands(2 * half);
        let places = |lane: usize| {
            [0, 1, 2, 3].map(|index| (lane / 4 + index / 2 * 8, lane % 4 * 2 + index % 2))
        };
        for program in programs(oldest, &source) {
            let mut a: [_; 32] = std::array::from_fn(|lane| {
                [[0, 0], [8, 0], [0, half], [8, half]]
                    .map(|at| register(&a, lane, at, per_word, encode))
            });
            let mut b: [_; 32] = std::array::from_fn(|lane| {
                [[0, 0], [0, half]].map(|at| register(&b, lane, at, per_word, encode))
            });
            let mut c: [_; 32] =
                std::array::from_fn(|lane| places(lane).map(|(row, column)| c[row][column] as f32));
            program.run("k", 32, [buffer(&mut a), buffer(&mut b), buffer(&mut c)]);
            assert_eq!(
                c,
                std::array::from_fn(
                    |lane| places(lane).map(|(row, column)| product(row, column) as f32)
                ),
                "{ty}"
            );
        }
    }
}

#[test]
fn signed_bytes_multiply() {
    let source = "const tc = cuda.tensor_core;
    export fn k(a: [*]tc.WmmaFragA_s8, b: [*]tc.WmmaFragB_s8, c: [*]tc.WmmaFragC_s32) callconv(.kernel) void {
        const lane = cuda.__lane_id();
        c[lane] = tc.wmma_mma_s8_s32(a[lane], b[lane], c[lane]);
    }";
    let ([a, b, c], product) = operands(16);
    for program in programs("sm_75", source) {
        let [mut a, mut b]: [[u32; 32]; 2] = [&a, &b].map(|matrix| {
            std::array::from_fn(|lane| register(matrix, lane, [0, 0], 4, |x| x as u32 & 0xff))
        });
        let mut c: [_; 64] = std::array::from_fn(|index| c[index / 8][index % 8]);
        program.run("k", 32, [buffer(&mut a), buffer(&mut b), buffer(&mut c)]);
        assert_eq!(c, std::array::from_fn(|index| product(index / 8, index % 8)));
    }
}

/// `k` takes all three matrices whole, and must leave the product's 16 × `columns` in the last.
fn assert_multiplies_halves(program: &Program, columns: usize) {
    let ([a, b, c], product) = operands(16);
    let [mut a, mut b] = [a, b].map(|matrix| {
        Vec::from_iter(matrix.concat().into_iter().map(|x| f16::from_f32(x as f32).to_bits()))
    });
    let mut result = Vec::from_iter(c.concat().into_iter().map(|x| x as f32));
    program.run("k", 32, [buffer(&mut a), buffer(&mut b), buffer(&mut result)]);
    for (index, got) in result.into_iter().enumerate() {
        let (row, column) = (index / 32, index % 32);
        let expected =
            if row < 16 && column < columns { product(row, column) } else { c[row][column] };
        assert_eq!(got, expected as f32, "at {row}, {column}");
    }
}

#[test]
#[ignore = "slow: nvcc compiles its twin"]
fn wmma_multiplies_as_from_nvcc() {
    let theirs = nvcc(
        r#"#include <mma.h>
        using namespace nvcuda::wmma;
        extern "C" __global__ void k(half *a, half *b, float *c) {
            fragment<matrix_a, 16, 16, 16, half, row_major> x;
            fragment<matrix_b, 16, 16, 16, half, col_major> y;
            fragment<accumulator, 16, 16, 16, float> z;
            load_matrix_sync(x, a, 32); load_matrix_sync(y, b, 32); load_matrix_sync(z, c, 32, mem_row_major);
            mma_sync(z, x, y, z);
            store_matrix_sync(c, z, 32, mem_row_major);
        }"#,
    );
    let ours = "const tc = cuda.tensor_core;
    export fn k(a: [*]const u16, b: [*]const u16, c: [*]f32) callconv(.kernel) void {
        tc.wmma_store_d_f32(c, tc.wmma_mma_f16_f32(tc.wmma_load_a_f16(a, 32), tc.wmma_load_b_f16(b, 32), tc.wmma_load_c_f32(c, 32)), 32);
    }";
    for program in programs("sm_75", ours).into_iter().chain([Program::new(theirs)]) {
        assert_multiplies_halves(&program, 16);
    }
}

#[test]
fn copies_and_ldmatrix_feed_mma() {
    let source = "const tc = cuda.tensor_core;
    var b_tile: [8][16]u16 align(16) addrspace(.shared) = undefined;
    export fn k(a: [*]const u16, b: [*]const u16, c: [*]f32) callconv(.kernel) void {
        const lane = cuda.__lane_id();
        const a_tile = cuda.shared_mem.SharedArray([16]u16, 16).ptr();
        tc.memcpy_async(@ptrCast(&a_tile[lane / 2][lane % 2 * 8]), a + lane / 2 * 32 + lane % 2 * 8, 16);
        tc.cp_async_commit_group();
        if (lane < 16) tc.cp_async(&b_tile[lane / 2][lane % 2 * 4], b + lane / 2 * 32 + lane % 2 * 4, 8);
        tc.cp_async(&b_tile[lane / 4][8 + lane % 4 * 2], b + lane / 4 * 32 + 8 + lane % 4 * 2, 4);
        tc.cp_async_commit_group();
        tc.cp_async_wait_group(1);
        cuda.__syncthreads();
        const x = tc.ldmatrix(4, &a_tile[lane % 16][lane / 16 * 8]);
        tc.cp_async_wait_all();
        cuda.__syncthreads();
        const y = tc.ldmatrix(2, &b_tile[lane % 8][lane / 8 % 2 * 8]);

        const own = c + lane / 4 * 32 + lane % 4 * 2;
        const d = tc.mma_f16_f32(x, y, .{ own[0], own[1], own[256], own[257] });
        own[0], own[1], own[256], own[257] = d;
    }
    export fn transposed(out: [*]u32) callconv(.kernel) void {
        const lane = cuda.__lane_id();
        for (0..2) |half| b_tile[lane / 4][lane % 4 * 2 + half] = @intCast(2 * lane + half);
        cuda.__syncthreads();
        out[lane] = tc.ldmatrix_trans(1, &b_tile[lane % 8])[0];
    }";
    let programs = programs("sm_75", source);
    assert_eq!(Vec::from_iter(programs.iter().map(|program| program.count("cp.async"))), [0, 7]);
    for program in programs {
        assert_multiplies_halves(&program, 8);
        let mut out = [0u16; 64];
        program.run("transposed", 32, [buffer(&mut out)]);
        assert_eq!(out, std::array::from_fn(|index| (index % 8 * 8 + index / 8) as u16));
    }
}
