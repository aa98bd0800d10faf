// LLVM does not pack narrow lanes in a table.
// needs: static_data
// in: 1
// want: 5 6 7 8
const nibbles = [_]@Vector(4, u4){ .{ 1, 2, 3, 4 }, .{ 5, 6, 7, 8 } };
export fn run(in: [*]const u64, out: [*]u64) callconv(.kernel) void {
    const n = nibbles[in[0]];
    inline for (0..4) |k| out[k] = n[k];
}
