// LLVM drops the guard of a shift, and a GPU ignores the high half of the count.
// needs: guarded_shifts
// in: 255 0x100000004 4 64
// want: 0 0 0 0 4080 0
const std = @import("std");
export fn run(in: [*]const u64, out: [*]u64) callconv(.kernel) void {
    const x = in[0];
    const n = in[1];
    out[0] = std.math.shl(u64, x, n);
    out[1] = std.math.shr(u64, x, n);
    out[2] = if (n < 64) x << @intCast(n) else 0;
    out[3] = if (n > 63) 0 else x >> @intCast(n);
    out[4] = std.math.shl(u64, x, in[2]);
    out[5] = std.math.shl(u64, x, in[3]);
}
