//! Every atomic, in every scope and in both kinds of memory.

use super::programs;
use super::table::{Expected, Row, check};
use super::value::Value;
use crate::pipeline::buffer;

/// In each scope. `cuda` is the name less `atomic`, or empty where CUDA lacks the type.
fn forms<T: Value + PartialOrd>(zig: &str, cuda: &str, new: fn(T, T) -> Option<T>) -> Vec<Row> {
    let operands = if zig == "compareAndSwap" { "if (lane < 16) a else b, b" } else { "b" };
    let in_cuda = if zig == "compareAndSwap" { "lane < 16 ? a : b, b" } else { "b" };
    let places = [
        ("device", "", "global"),
        ("device", "", "shared"),
        ("block", "_block", "shared"),
        ("system", "_system", "global"),
    ];
    let row = |(scope, suffix, pointer)| {
        let ours = match (scope, cuda) {
            ("device", name) if !name.is_empty() => format!("atomic{name}"),
            _ => format!("atomic.{scope}.{zig}"),
        };
        let theirs = if cuda.is_empty() {
            String::new()
        } else {
            format!("both(atomic{cuda}{suffix}({pointer}, {in_cuda}), {pointer})")
        };
        let compares = zig == "compareAndSwap";
        warp_row!(
            format!("both(cuda.{ours}({pointer}, {operands}), {pointer})"),
            theirs,
            |lane, a: T, b: T| {
                let (old, operand) = (a[lane], b[lane]);
                let left = if compares && lane >= 16 { Some(old) } else { new(old, operand) };
                left.map_or(Expected::Anything, |left| {
                    let is_nan = left.partial_cmp(&left).is_none();
                    old.word()
                        .wrapping_mul(3)
                        .wrapping_add(if is_nan { 0 } else { left.word() })
                        .into()
                })
            }
        )
    };
    places.map(row).into()
}

#[test]
fn of_32_bits() {
    // Whether a subnormal counts as zero depends on the kind of memory.
    let sum = |a: f32, b: f32| [a, b, a + b].iter().all(|x| !x.is_subnormal()).then_some(a + b);
    let rows = [
        forms("add", "Add", |a: u32, b| Some(a.wrapping_add(b))),
        forms("add", "Add", sum),
        forms("sub", "Sub", |a: i32, b| Some(a.wrapping_sub(b))),
        forms("min", "Min", |a: i32, b| Some(a.min(b))),
        forms("min", "Min", |a: u32, b| Some(a.min(b))),
        forms("max", "Max", |a: i32, b| Some(a.max(b))),
        forms("max", "", |a: f32, b| (a != b).then_some(a.max(b))),
        forms("exchange", "Exch", |_: f32, b| Some(b)),
        forms("bitAnd", "And", |a: u32, b| Some(a & b)),
        forms("bitOr", "Or", |a: i32, b| Some(a | b)),
        forms("bitXor", "Xor", |a: u32, b| Some(a ^ b)),
        forms("increment", "Inc", |a: u32, b| Some(if a >= b { 0 } else { a + 1 })),
        forms("decrement", "Dec", |a: u32, b| Some(if a == 0 || a > b { b } else { a - 1 })),
        forms("compareAndSwap", "CAS", |_: i32, b| Some(b)),
    ];
    check(&Vec::from_iter(rows.into_iter().flatten()));
}

#[test]
fn of_64_bits() {
    let rows = [
        forms("add", "Add", |a: u64, b| Some(a.wrapping_add(b))),
        forms("add", "Add", |a: f64, b| Some(a + b)),
        forms("sub", "", |a: f64, b| Some(a - b)),
        forms("sub", "", |a: i64, b| Some(a.wrapping_sub(b))),
        forms("min", "Min", |a: i64, b| Some(a.min(b))),
        forms("min", "", |a: f64, b| (a != b).then_some(a.min(b))),
        forms("max", "Max", |a: u64, b| Some(a.max(b))),
        forms("exchange", "Exch", |_: u64, b| Some(b)),
        forms("bitAnd", "And", |a: u64, b| Some(a & b)),
        forms("bitOr", "Or", |a: u64, b| Some(a | b)),
        forms("bitXor", "Xor", |a: u64, b| Some(a ^ b)),
        forms("compareAndSwap", "CAS", |_: u64, b| Some(b)),
        forms("compareAndSwap", "", |_: f64, b| Some(b)),
    ];
    check(&Vec::from_iter(rows.into_iter().flatten()));
}

#[test]
fn many_threads_lose_no_update_and_each_is_one_instruction() {
    let source = "export fn k(sum: [*]f32, wide: *f64, word: *u32) callconv(.kernel) void {
        const count = cuda.shared_mem.SharedArray(u32, 1).ptr();
        const thread = cuda.types.globalThreadIdx();
        cuda.shared_mem.clearShared(u32, count, 1);
        cuda.__syncthreads();
        _ = cuda.atomicAdd(count, 1);
        _ = cuda.atomicAdd(sum, 0.5);
        _ = cuda.atomicAdd_f64(wide, 2);
        _ = cuda.atomicMax(&sum[1], @floatFromInt(thread * 7 % 1024));
        cuda.__syncthreads();
        if (cuda.threadIdx().x == 0) _ = cuda.atomic.system.add(word, @bitCast(count[0]));
    }";
    for program in programs("sm_75", source) {
        let (mut sum, mut wide, mut word) = ([0f32; 2], [0f64], [0u32]);
        program.run("k", 1024, [buffer(&mut sum), buffer(&mut wide), buffer(&mut word)]);
        assert_eq!((sum, wide, word), ([512.0, 1023.0], [2048.0], [1024]));
        crate::support::assert_mentions(
            &program.ptx,
            &[
                "atom.shared.add.u32",
                "atom.global.add.f32",
                "atom.global.add.f64",
                "atom.sys.add.u32",
            ],
        );
    }
}
