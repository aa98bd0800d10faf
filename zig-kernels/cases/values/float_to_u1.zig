// LLVM inverts a float that it converts to one bit. The inputs are 0, 1, 0.5, 1.5, -1 and an `f64` 1.
// needs: bit_conversions
// in: 0 0x3f800000 0x3f000000 0x3fc00000 0xbf800000 0x3ff0000000000000
// want: 0 1 0 1 -1 0 1
fn f(bits: u64) f32 {
    return @bitCast(@as(u32, @truncate(bits)));
}
export fn run(in: [*]const u64, out: [*]u64) callconv(.kernel) void {
    for (0..4) |i| out[i] = @as(u1, @intFromFloat(f(in[i])));
    out[4] = @bitCast(@as(i64, @as(i1, @intFromFloat(f(in[4])))));
    out[5] = @bitCast(@as(i64, @as(i1, @intFromFloat(f(in[0])))));
    out[6] = @as(u1, @intFromFloat(@as(f64, @bitCast(in[5]))));
}
