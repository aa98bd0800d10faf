// ptxas widens `neg.s16` without wrapping. Only a card would show it.
// in: -32768
// want: 32767
export fn run(in: [*]const u64, out: [*]u64) callconv(.kernel) void {
    const a: i16 = @truncate(@as(i64, @bitCast(in[0])));
    out[0] = @as(u16, @bitCast(0 -| a));
}
