//! The parts of the library that CUDA has no twin of.

use super::programs;
use crate::pipeline::{buffer, value};

#[test]
fn philox_gives_its_authors_known_answers() {
    let source = "export fn k(io: [*][6]u32) callconv(.kernel) void {
        const own = &io[cuda.threadIdx().x];
        own[0..4].* = cuda.random.philox(own[0..4].*, own[4..6].*);
    }
    export fn stream(out: *[2][4]u32) callconv(.kernel) void {
        var generator: cuda.random.Philox = .init(0x299f31d0_a4093822, 0x03707344_13198a2e, 4 * 0x1_243f6a88 - 3);
        for (0..3) |_| _ = generator.next();
        for (&out[0]) |*word| word.* = generator.next();
        out[1] = comptime cuda.random.philox(.{ 0x243f6a88, 1, 0x13198a2e, 0x03707344 }, .{ 0xa4093822, 0x299f31d0 });
    }
    export fn spread(out: [*][2]f32) callconv(.kernel) void {
        var generator: cuda.random.Philox = .init(7, cuda.types.globalThreadIdx(), 1);
        out[cuda.types.globalThreadIdx()] = .{ generator.uniform(), generator.normal() };
    }";
    for program in programs("sm_75", source) {
        // From the `kat_vectors` of Random123.
        let pi = [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822, 0x299f31d0];
        let answers = program.map([[0; 6], [u32::MAX; 6], pi]).map(|words| words[..4].to_vec());
        assert_eq!(answers[0], [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]);
        assert_eq!(answers[1], [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd]);
        assert_eq!(answers[2], [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1]);

        let mut words = [[0u32; 4]; 2];
        program.run("stream", 1, [buffer(&mut words)]);
        assert_eq!(words[0], words[1]);

        let mut samples = vec![[0f32; 2]; 16384];
        program.run("spread", samples.len(), [buffer(&mut samples)]);
        assert!(samples.iter().all(|&[uniform, _]| uniform > 0.0 && uniform <= 1.0));
        let moment = |column: usize, power| {
            samples.iter().map(|pair| pair[column].powi(power)).sum::<f32>() / 16384.0
        };
        // Each allows four standard errors.
        for (got, expected, error) in [
            (moment(0, 1), 0.5, 0.01),
            (moment(0, 2), 1.0 / 3.0, 0.01),
            (moment(1, 1), 0.0, 0.032),
            (moment(1, 2), 1.0, 0.045),
            (moment(1, 4), 3.0, 0.31),
        ] {
            assert!((got - expected).abs() < error, "{got} is not {expected}");
        }
    }
}

#[test]
fn a_grid_stride_loop_visits_each_index_once() {
    let source = "export fn k(counts: []u32, total: cuda.types.DevicePtr(u32), far: u32) callconv(.kernel) void {
        const slice: cuda.types.DeviceSlice(u32) = .init(counts.ptr, @intCast(counts.len));
        var loop = cuda.types.gridStrideLoop(slice.len);
        while (loop.next()) |i| slice.set(i, slice.get(i) + 1);
        loop.reset();
        while (loop.next()) |i| slice.set(i, slice.get(i) + cuda.types.gridStride());
        loop = .{ .index = far - 512, .end = 0xffff_ffff, .has_next = true };
        while (loop.next()) |_| _ = total.atomicAdd(1);
    }
    export fn doubled(x: cuda.types.DevicePtr(u32)) callconv(.kernel) void { x.store(2 * x.load() + cuda.SM.asInt() + @intFromBool(cuda.SM.atLeast(.sm_80))); }";
    for (program, architecture) in programs("sm_75", source).into_iter().zip([75, 81]) {
        let (mut counts, mut total) = ([0u32; 1300], [0u32]);
        program.run("k", 512, [buffer(&mut counts), buffer(&mut total), value(u32::MAX - 5)]);
        assert_eq!((counts, total), ([513; 1300], [512]));
        program.run("doubled", 1, [buffer(&mut total)]);
        assert_eq!(total, [1024 + architecture]);
    }
}

#[test]
fn vectors_and_matrices() {
    let source = "const shared = cuda.shared;
    export fn k(v: *[3]shared.Vec3, m: *shared.Matrix3x3, out: *[4]f32) callconv(.kernel) void {
        const a, const b, _ = v.*;
        v.* = .{ a.cross(b), a.add(b).scale(2), a.sub(b) };
        m.* = .identity();
        m.set(0, 2, a.dot(b));
        const parts = shared.Int2.init(1, 2).y + shared.Int3.init(3, 4, 5).z;
        out.* = .{ shared.Vec2.init(a.x, a.y).dot(.{ .y = 3 }), shared.Vec4.init(1, 2, 3, b.z).dot(.{ .x = 1, .w = 2 }), m.get(0, 2) + shared.Matrix4x4.identity().get(3, 3), @floatFromInt(parts) };
    }";
    for program in programs("sm_75", source) {
        let (mut v, mut m, mut out) =
            ([[1f32, 2.0, 3.0], [4.0, 5.0, 6.0], [0.0; 3]], [9f32; 9], [0f32; 4]);
        program.run("k", 1, [buffer(&mut v), buffer(&mut m), buffer(&mut out)]);
        assert_eq!(v, [[-3.0, 6.0, -3.0], [10.0, 14.0, 18.0], [-3.0; 3]]);
        assert_eq!(
            (m, out),
            ([1.0, 0.0, 32.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0], [6.0, 13.0, 33.0, 7.0])
        );
    }
}

#[test]
fn printf_and_assertions_print() {
    let source = r#"export fn k(x: *[2]i32) callconv(.kernel) void {
        const name: [:0]const u8 = "slice";
        cuda.debug.assertf(x[0] == -7);
        cuda.debug.assertInBounds(1, @intCast(x[1]));
        cuda.debug.printf("<%d %5.1f%% %s %s %llu %lld %*u %c %x %g>\n", .{ @as(i8, @intCast(x[0])), @as(f16, 2.5), "text", name, @as(usize, 1 << 40), -1, 3, true, 'z', x[0], 4 });
    }"#;
    if let Some(printed) = crate::support::in_own_process(&[]) {
        let lines = [
            "<-7   2.5% text slice 1099511627776 -1   1 z fffffff9 4>",
            "assertion failed",
            "index 1, len 1",
        ];
        return crate::support::assert_mentions(printed, &lines);
    }
    let ptx = programs("sm_75", source).remove(0).ptx;
    for (input, passes) in [([-7, 2], true), ([0, 2], false), ([-7, 1], false)] {
        let program = crate::pipeline::Program::new(ptx.clone());
        let launch =
            std::panic::AssertUnwindSafe(|| program.run("k", 1, [buffer(&mut input.clone())]));
        assert_eq!(std::panic::catch_unwind(launch).is_ok(), passes);
    }
}

#[test]
#[ignore = "slow: it compiles six very large kernels"]
fn a_kernel_of_many_calls_stays_within_zigs_branch_quota() {
    let calls = [
        "x[j] = cuda.block.reduce(.add, x[j])",
        "x[j] = cuda.__reduce_add_sync(x[0], x[j])",
        "x[j] = cuda.__popc(x[j]) + cuda.popcount(x[1])",
        "x[j] = @bitCast(cuda.tensor_core.mma_f16_f32(@splat(x[j]), @splat(0), @splat(1))[0])",
        "cuda.debug.printf(\"%u %llu\", .{ x[j], j })",
        "x[j] = cuda.atomicAdd(x, 1)",
    ];
    for call in calls {
        let kernel = format!(
            "export fn k(x: [*]u32) callconv(.kernel) void {{ inline for (0..150) |j| {call}; }}"
        );
        let settings = crate::pipeline::Settings { arch: "sm_75", ..crate::pipeline::DEFAULT };
        assert_eq!(settings.try_source(&format!("{}{kernel}", super::IMPORTS)).err(), None);
    }
}
