// LLVM writes 12 bytes for each vector of three lanes, and steps by 16.
// needs: static_data
// in: 0 1 2
// want: 1 2 3 4 5 6 7 8 9
const corners = [_]@Vector(3, f32){ .{ 1, 2, 3 }, .{ 4, 5, 6 }, .{ 7, 8, 9 } };
export fn run(in: [*]const u64, out: [*]u64) callconv(.kernel) void {
    for (0..3) |i| {
        const c = corners[in[i]];
        inline for (0..3) |k| out[3 * i + k] = @intFromFloat(c[k]);
    }
}
