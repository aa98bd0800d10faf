// LLVM never finishes a saturating product of one-bit numbers.
// Without the repair, the error must name line 8.
// in: 12 10
// want: 8
export fn run(in: [*]const u64, out: [*]u64) callconv(.kernel) void {
    const x: @Vector(8, u1) = @bitCast(@as(u8, @truncate(in[0])));
    const y: @Vector(8, u1) = @bitCast(@as(u8, @truncate(in[1])));
    out[0] = @as(u8, @bitCast(x *| y));
}
