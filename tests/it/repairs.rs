//! The kernels that plain Zig gets wrong.

use zigkernel_build::tool::Float;
use zigkernel_tests::kernels::repairs::{contraction, contraction_off, convergent};

use crate::pipeline::{DEFAULT, MODES, Settings, buffer, value};
use crate::support::{Device, Outcome, assert_mentions, threads};

#[test]
fn a_barrier_between_two_branches_stays_one_barrier() -> Outcome {
    let device = Device::new();
    let module = convergent::load(&device.ctx)?;
    let x = device.upload(&Vec::from_iter((0..40).map(|i| i as f32)));
    let (mut first, mut second) = (device.zeros(40), device.zeros(40));
    unsafe {
        module.barrier_in_assembly(&device.stream, threads(64), &x, &mut first, 40)?;
        module.barrier_in_function(&device.stream, threads(64), &x, &mut second, 40)?;
    }
    let reversed = Vec::from_iter((0..40).rev().map(|i| i as f32));
    assert_eq!((device.read(&first), device.read(&second)), (reversed.clone(), reversed));
    Ok(())
}

#[test]
fn a_shuffle_stays_outside_the_branch_that_uses_it() -> Outcome {
    let device = Device::new();
    let (x, mut y) = (device.upload(&[5, 6, 7]), device.upload(&[9; 3]));
    unsafe {
        convergent::load(&device.ctx)?.shuffle_in_assembly(
            &device.stream,
            threads(32),
            &x,
            &mut y,
            3,
        )?
    };
    assert_eq!(device.read(&y), [6, 7, 0]);
    Ok(())
}

#[test]
fn only_the_users_code_is_fused_and_only_when_asked() -> Outcome {
    // (1 + e)(1 - e) - 1 is exactly -e², but the product alone rounds to 1.
    let (a, b, c) = (1.0 + f32::EPSILON, 1.0 - f32::EPSILON, -1.0);
    let device = Device::new();
    let (fused, strict) = (contraction::load(&device.ctx)?, contraction_off::load(&device.ctx)?);
    let (stream, mut out) = (&device.stream, device.upload(&[9.0; 3]));
    unsafe {
        fused.multiply_add(stream, threads(1), a, b, c, &mut out)?;
        fused.in_library(stream, threads(1), a, b, c, 1.0, &mut out.slice_mut(1..))?;
        strict.multiply_add(stream, threads(1), a, b, c, &mut out.slice_mut(2..))?;
    }
    assert_eq!(device.read(&out), [-f32::EPSILON * f32::EPSILON, 0.0, 0.0]);
    Ok(())
}

#[test]
fn every_atomic_keeps_its_ordering() {
    // What must stand before the operation, and after it.
    let orderings = [
        ("monotonic", "", ""),
        ("acquire", "", "acq_rel"),
        ("release", "acq_rel", ""),
        ("acq_rel", "acq_rel", "acq_rel"),
        ("seq_cst", "sc", "acq_rel"),
    ];
    let operations = "u32 Add,u64 Xchg,i32 Min,u32 Sub,u64 And,u32 Or,u32 Xor,u32 Nand,f32 Add,f64 Max,u8 Add,u16 Xchg";
    let all: Vec<_> = operations
        .split(',')
        .flat_map(|operation| {
            orderings.map(|ordering| (operation.split_once(' ').unwrap(), ordering))
        })
        .collect();
    let kernel = |(index, ((ty, operation), (ordering, ..))): (
        usize,
        &((&str, &str), (&str, _, _)),
    )| {
        format!(
            "export fn k{index}(x: *{ty}) callconv(.kernel) void {{ _ = @atomicRmw({ty}, x, .{operation}, 3, .{ordering}); }}\n"
        )
    };
    let program = DEFAULT.load(&all.iter().enumerate().map(kernel).collect::<String>());
    for (index, (operation, (ordering, before, after))) in all.into_iter().enumerate() {
        let body = program
            .ptx
            .split(&format!(".entry k{index}("))
            .nth(1)
            .unwrap()
            .split("\n}")
            .next()
            .unwrap();
        let fence = |text: &str| {
            text.split_once("fence.")
                .map_or(String::new(), |(_, rest)| rest.split('.').next().unwrap().to_owned())
        };
        let (first, rest) = body.split_once("atom.").unwrap();
        assert_eq!((&*fence(first), &*fence(rest)), (before, after), "{operation:?}, {ordering}");
    }
}

#[test]
fn loads_stores_and_swaps_keep_theirs() {
    let program = DEFAULT.load(
        "var count: u32 addrspace(.shared) = undefined;
        export fn k(x: [*]u32) callconv(.kernel) void {
            @atomicStore(u32, &x[0], @atomicLoad(u32, &x[1], .acquire), .release);
            _ = @cmpxchgStrong(u32, &x[0], 2, 3, .acq_rel, .acquire);
            count = 5;
            x[1] = @atomicRmw(u32, &count, .Add, 1, .release);
        }",
    );
    assert_mentions(
        &program.ptx,
        &["ld.acquire", "st.release", "atom.acq_rel", "fence.acq_rel.cta"],
    );
    let mut x = [1u32, 2];
    program.run("k", 1, [buffer(&mut x)]);
    assert_eq!(x, [3, 5]);
}

#[test]
fn noalias_gives_way_however_a_barrier_is_reached() {
    let body = |sync: &str| {
        format!(
            "const before = x[0]; {sync}; if (@workItemId(0) == 0) x[0] = 42; {sync}; y[@workItemId(0)] = before * 100 + x[0];"
        )
    };
    let kernel = |name: &str, body: &str| {
        format!(
            "export fn {name}(noalias x: [*]u32, noalias y: [*]u32) callconv(.kernel) void {{ {body} }}\n"
        )
    };
    let source = [
        "fn sync() void { @import(\"zcuda_kernel\").__syncthreads(); }
        noinline fn far() void { sync(); }
        var pointer: *const fn () void = far;
        export fn keep() callconv(.kernel) void { pointer = sync; }
        export fn plain(noalias x: [*]const u32, noalias y: [*]u32) callconv(.kernel) void { sync(); y[0] = x[0]; }\n".to_owned(),
        format!("fn helper(noalias x: [*]u32, noalias y: [*]u32) void {{ {} }}\n", body("sync()")),
        kernel("assembly", &body("asm volatile (\"bar.sync 0;\")")),
        kernel("call", &body("far()")),
        kernel("indirect", &body("pointer()")),
        kernel("counting", &body("_ = @import(\"zcuda_kernel\").__syncthreads_count(true)")),
        kernel("inner", "helper(x, y);"),
    ];
    for optimize in MODES {
        let program = Settings { optimize, ..DEFAULT }.load(&source.concat());
        for name in ["assembly", "call", "indirect", "counting", "inner"] {
            let mut seen = [0u32; 64];
            program.run(name, 64, [buffer(&mut [7u32]), buffer(&mut seen)]);
            assert_eq!(seen, [742; 64], "{name}, {optimize:?}");
        }
        assert_eq!(program.count("ld.global.nc"), 1);
    }
}

#[test]
fn pointers_in_slices_and_structs_are_to_global_memory() {
    let program = DEFAULT.load(
        "const Inner = struct { flag: u8, rows: [2][]const f32 };
        const Outer = struct { out: *f32, inner: Inner, maybe: ?[*]const f32 };
        export fn k(o: Outer, s: ?[]const f32) callconv(.kernel) void {
            o.out.* = o.inner.rows[0][1] + o.inner.rows[1][2] + (o.maybe orelse return)[3] + (s orelse return)[4];
        }",
    );
    assert_eq!(
        (
            program.count("ld.global"),
            program.count("st.global"),
            program.count("ld.b") + program.count("st.b")
        ),
        (4, 1, 0)
    );
}

#[test]
fn copies_and_fills_move_words_and_miss_no_byte() {
    for (align, word) in [(1, ".b32"), (2, ".b16"), (4, ".b32"), (8, ".b64"), (16, ".v")] {
        let program = DEFAULT.load(&format!(
            "export fn k(bytes: [*]u8, at: u32, from: u32, n: u32) callconv(.kernel) void {{
                const to: [*]align({align}) u8 = @alignCast(bytes + at);
                @memset(to[64..][0..n], @truncate(n));
                @memcpy(to[0..n], @as([*]align({align}) u8, @alignCast(bytes + from)));
                @memmove(to[16..][0..n], to[0..n]);
                @memmove(to[48..][0..n], to[64..][0..n]);
            }}"
        ));
        assert!(
            program.count(&format!("ld.global{word}")) >= 1
                && program.count(&format!("st.global{word}")) >= 2,
            "{}",
            program.ptx
        );
        for (at, from, n) in [(0, 160, 0), (0, 160, 35), (align, 160, 48), (0, 160 + align, 3)] {
            let mut bytes: [u8; 256] = std::array::from_fn(|i| i as u8);
            let mut expected = bytes;
            expected[at + 64..][..n].fill(n as u8);
            expected.copy_within(from..from + n, at);
            expected.copy_within(at..at + n, at + 16);
            expected.copy_within(at + 64..at + 64 + n, at + 48);
            program.run(
                "k",
                1,
                [buffer(&mut bytes), value(at as u32), value(from as u32), value(n as u32)],
            );
            assert_eq!(bytes, expected);
        }
    }
    let fixed = DEFAULT.load("export fn k(a: *[500]f32, b: *[500]f32) callconv(.kernel) void { a.* = b.*; b.* = @splat(0); }");
    assert_eq!(fixed.count(".b8"), 0);
}

#[test]
fn fast_floats_are_as_with_use_fast_math() {
    let source = "export fn k(x: [*]f32) callconv(.kernel) void {
        x[0] = @sin(x[0]) / @sqrt(x[1]) + @exp(x[2]) * @log(x[3]);
        x[4] *= 0.5;
    }";
    let (fast, fused) =
        (Settings { float: Float::Fast, ..DEFAULT }.load(source), DEFAULT.load(source));
    assert_mentions(
        &fast.ptx,
        &[
            "sin.approx.ftz",
            "div.approx.ftz",
            "sqrt.approx.ftz",
            "ex2.approx.ftz",
            "lg2.approx.ftz",
            "fma.rn.ftz",
        ],
    );
    assert_mentions(&fused.ptx, &["div.rn.f32", "sqrt.rn.f32"]);
    for (program, halved) in [(fast, 0.0), (fused, f32::MIN_POSITIVE / 2.0)] {
        let mut x = [1.0, 4.0, 0.5, 3.0, f32::MIN_POSITIVE];
        program.run("k", 1, [buffer(&mut x)]);
        assert!(
            (x[0] - (1f32.sin() / 2.0 + 0.5f32.exp() * 3f32.ln())).abs() < 1e-5 && x[4] == halved,
            "{x:?}"
        );
    }
}

#[test]
fn an_integer_beyond_a_floats_range_becomes_infinity() {
    let source = "export fn k(x: [*]f32) callconv(.kernel) void {
        const one: i1100 = @intFromFloat(x[0]);
        x[0] = @floatFromInt(@as(i130, @intCast(-3 * one << 127)));
        x[1] = @floatFromInt(@as(u200, @intCast(5 * one << 150)));
        x[2] = @as(f16, @floatFromInt(@as(i140, @intCast(-7 * one << 130))));
        x[3] = @floatCast(@as(f64, @floatFromInt(3 * one << 1050)));
        const lanes: @Vector(2, i150) = .{ @intCast(3 * one << 140), @intCast(3 * one << 100) };
        x[4..6].* = @as(@Vector(2, f32), @floatFromInt(lanes));
    }";
    let inf = f32::INFINITY;
    let mut x = [1.0; 6];
    DEFAULT.load(source).run("k", 1, [buffer(&mut x)]);
    assert_eq!(x, [-inf, inf, -inf, inf, inf, 3.0 * 2f32.powi(100)]);
}

#[test]
fn a_switch_chooses_among_shared_arrays() {
    let source = "var a: [2]u32 addrspace(.shared) = undefined;
    var b: [2]u32 addrspace(.shared) = undefined;
    var c: [2]u32 addrspace(.shared) = undefined;
    var d: [2]u32 addrspace(.shared) = undefined;
    export fn k(x: [*]u32) callconv(.kernel) void {
        const i = @workItemId(0);
        const own = switch (i % 4) { 0 => &a, 1 => &b, 2 => &c, else => &d };
        own[1] = x[i];
        @import(\"zcuda_kernel\").__syncthreads();
        x[i] = a[1] * 1000 + b[1] * 100 + c[1] * 10 + d[1];
    }";
    for optimize in MODES {
        assert_eq!(Settings { optimize, ..DEFAULT }.load(source).map([1u32, 2, 3, 4]), [1234; 4]);
    }
}

#[test]
fn compare_and_swap_works_on_the_stack() {
    let source = "export fn k(x: [*]u32) callconv(.kernel) void {
        const own = &x[@workItemId(0)];
        var word = own.*;
        var wide: u64 = word;
        var byte: u8 = @truncate(word);
        _ = @cmpxchgStrong(u32, &word, 1, 5, .seq_cst, .seq_cst);
        _ = @cmpxchgWeak(u64, &wide, 2, 6, .monotonic, .monotonic);
        _ = @cmpxchgStrong(u8, &byte, 3, 7, .acquire, .monotonic);
        own.* = word * 100 + @as(u32, @truncate(wide)) * 10 + byte;
    }";
    for optimize in MODES {
        let program = Settings { optimize, ..DEFAULT }.load(source);
        assert_eq!(program.map([1u32, 2, 3]), [511, 262, 337]);
    }
}

#[test]
fn extern_shared_variables_are_one() {
    let source = "extern var first: u32 addrspace(.shared);
    extern var second: [0]u32 addrspace(.shared);
    export fn k(x: [*]u32) callconv(.kernel) void {
        first = 5;
        @as([*]addrspace(.shared) u32, @ptrCast(&second))[0] = x[0] + 1;
        x[0] = first;
    }";
    assert_eq!(DEFAULT.load(source).map([8u32]), [9]);
}

#[test]
fn a_move_between_address_spaces_is_in_words() {
    let program = DEFAULT.load(
        "var tile: [100]u32 addrspace(.shared) = undefined;
    export fn k(x: [*]u32) callconv(.kernel) void {
        @memmove(&tile, x[0..100]);
        const generic: [*]u32 = @ptrCast(@addrSpaceCast(&tile));
        @memmove(tile[1..][0..x[99]], generic[0..x[99]]);
        @memmove(x[0..100], &tile);
    }",
    );
    let mut x = Vec::from_iter(0..100u32);
    program.run("k", 1, [buffer(&mut x)]);
    assert!(x.into_iter().eq([0].into_iter().chain(0..99)));
    assert_eq!(program.count("ld.global.b8"), 0);
}

#[test]
fn neighbours_share_one_address() {
    let program = DEFAULT.load(
        "export fn k(x: [*]u32, i: u32) callconv(.kernel) void { x[0] = x[i - 2] + x[i - 1] * x[i]; }",
    );
    let mut x = [0u32, 3, 5, 7];
    program.run("k", 1, [buffer(&mut x), value(3u32)]);
    assert_eq!((x[0], program.count("mul.wide")), (38, 1), "{}", program.ptx);
}
