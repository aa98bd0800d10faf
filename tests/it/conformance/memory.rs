//! Loads, stores, fences and clocks.

use super::programs;
use super::table::{Row, check};
use super::value::Value;
use crate::pipeline::buffer;
use crate::support::assert_mentions;

fn hinted<T: Value>() -> Vec<Row> {
    let loads =
        ["ldg", "ldca", "ldcg", "ldcs"].map(|name| row!(format!("__{name}(global)") => |a: T| a));
    let stores = ["stwb", "stcg", "stcs"].map(|name| {
        let zig = format!("stored: {{ cuda.__{name}(global, b); break :stored global.*; }}");
        row!(
            zig,
            format!("(__{name}(global, b), *(volatile decltype(b) *)global)"),
            |_a: T, b: T| b
        )
    });
    loads.into_iter().chain(stores).collect()
}

#[test]
fn hints_and_address_spaces() {
    let mut rows = vec![row!("cuda.__ldg_u32(global)", "__ldg(global)", |a: u32| a)];
    rows.extend([hinted::<u16>(), hinted::<f32>(), hinted::<i64>()].into_iter().flatten());
    for space in ["Global", "Shared", "Constant", "Local"] {
        let zig = format!("cuda.__is{space}(if (a > 0) global else shared)");
        let cuda = format!("__is{space}(a > 0 ? global : shared)");
        let chosen = |a| if a > 0 { "Global" } else { "Shared" };
        rows.push(row!(zig, cuda, |a: i32| u32::from(space == chosen(a))));
    }
    check(&rows);
}

#[test]
fn wide_accesses_are_one_instruction() {
    let source = "export const table: [2]u32 addrspace(.constant) = .{ 5, 6 };
    var tile: [4]u32 align(16) addrspace(.shared) = undefined;
    export fn k(x: [*]u32) callconv(.kernel) void {
        cuda.store128(&tile[0], cuda.load128(x) * @as(@Vector(4, u32), @splat(10)));
        cuda.__syncthreads();
        cuda.store128(x + 4, cuda.load128(&tile[0]));
        const four: *cuda.shared.Vec4 = @ptrCast(x + 4);
        cuda.store128(four, cuda.load128(four));
        const wide: [*]@Vector(4, u32) = @ptrCast(@alignCast(x));
        cuda.__stcs(&wide[2], cuda.__ldg(&wide[0]));
        var own: u32 = 0;
        x[12..16].* = .{ @intFromBool(cuda.__isLocal(&own)), @intFromBool(cuda.__isConstant(@ptrCast(@addrSpaceCast(&table)))), @intFromBool(cuda.__isShared(@ptrCast(@addrSpaceCast(&tile)))), table[x[0]] };
    }";
    for program in programs("sm_75", source) {
        let mut x: [u32; 16] = std::array::from_fn(|index| index as u32 + 1);
        program.run("k", 1, [buffer(&mut x)]);
        assert_eq!(x, [1, 2, 3, 4, 10, 20, 30, 40, 1, 2, 3, 4, 1, 1, 1, 6]);
        assert_mentions(
            &program.ptx,
            &[
                "ld.global.v4.b32",
                "st.shared.v4.b32",
                "ld.global.nc.v2.b64",
                "st.global.cs.v2.b64",
                "ld.const",
            ],
        );
    }
}

#[test]
fn fences_and_clocks_are_the_instructions_that_nvcc_writes() {
    let cuda = crate::nvidia::nvcc(
        "__global__ void k(long long *out) {
            __threadfence(); __threadfence_block(); __threadfence_system(); __syncwarp(); __nanosleep(5); *out = clock64(); __brkpt(); __trap();
        }",
    );
    let source = "fn times() [6]u64 {
        return .{ cuda.clock(), cuda.clock64(), cuda.__clock(), cuda.__clock64(), cuda.globaltimer(), cuda.wall_clock64() };
    }
    export fn k(out: *[2][6]u64) callconv(.kernel) void {
        out[0] = times();
        cuda.__threadfence(); cuda.__threadfence_block(); cuda.__threadfence_system(); cuda.__syncwarp(1); cuda.__nanosleep(50_000);
        out[1] = times();
    }
    export fn stops() callconv(.kernel) void { cuda.debug.__brkpt(); cuda.debug.__trap(); }";
    let instructions = [
        "membar.gl",
        "membar.cta",
        "membar.sys",
        "bar.warp.sync",
        "nanosleep.u32",
        "%clock64",
        "brkpt",
        "trap",
    ];
    assert_mentions(cuda, &instructions);
    for program in programs("sm_75", source) {
        assert_mentions(&program.ptx, &instructions);
        let mut times = [[0u64; 6]; 2];
        program.run("k", 1, [buffer(&mut times)]);
        assert!((0..6).all(|clock| times[0][clock] < times[1][clock]), "{times:?}");
    }
}
