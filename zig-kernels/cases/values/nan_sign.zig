// LLVM makes arithmetic of a change to the sign bit, and that replaces a NaN.
// needs: sign_bits
// in: 0x7fc01234 0xffc01234
// want: 0xffc01234 0x7fc01234
noinline fn flip(x: f32) u32 {
    return @as(u32, @bitCast(x)) ^ 0x8000_0000;
}
noinline fn clear(x: f32) u32 {
    return @as(u32, @bitCast(x)) & 0x7fff_ffff;
}
export fn run(in: [*]const u64, out: [*]u64) callconv(.kernel) void {
    out[0] = flip(@bitCast(@as(u32, @truncate(in[0]))));
    out[1] = clear(@bitCast(@as(u32, @truncate(in[1]))));
}
