// Zig writes limits that LLVM cannot read for `<<|` of a signed vector.
// needs: lane_types
// in: 3 -3 0 2 200 200
// want: 12 -128 0
export fn run(in: [*]const u64, out: [*]u64) callconv(.kernel) void {
    const x: @Vector(3, u8) = @truncate(@as(@Vector(3, u64), in[0..3].*));
    const counts: @Vector(3, u8) = @truncate(@as(@Vector(3, u64), in[3..6].*));
    const shifted: @Vector(3, i64) = @as(@Vector(3, i8), @bitCast(x)) <<| counts;
    out[0..3].* = @as(@Vector(3, u64), @bitCast(shifted));
}
