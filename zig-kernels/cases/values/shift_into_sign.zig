// LLVM changes the sign of an exact shift into the sign bit, if it is then widened.
// needs: sign_shifts
// in: -1 -1 -1 -1
// want: -2147483648 -32768 -2147483648 -32768
export fn run(in: [*]const u64, out: [*]u64) callconv(.kernel) void {
    const a: i32 = @truncate(@as(i64, @bitCast(in[0])));
    const b: i16 = @truncate(@as(i64, @bitCast(in[1])));
    out[0] = @bitCast(@as(i64, @shlExact(a, 31)));
    out[1] = @bitCast(@as(i64, widen(b)));
    const c: i32 = @truncate(@as(i64, @bitCast(in[2])));
    out[2] = @bitCast(@as(i64, c *% (-1 << 31)));
    const d: i16 = @truncate(@as(i64, @bitCast(in[3])));
    out[3] = @bitCast(@as(i64, d << 15));
}
noinline fn widen(b: i16) i32 {
    return @shlExact(b, 15);
}
