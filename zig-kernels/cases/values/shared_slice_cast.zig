// Zig writes a cast that LLVM cannot read for a slice of shared memory.
// needs: pointer_spaces
// in: 0 1 2 3 4 5
// want: 5
const std = @import("std");
var tile: [8]u32 addrspace(.shared) = undefined;

export fn run(in: [*]const u64, out: [*]u64) callconv(.kernel) void {
    for (&tile) |*x| x.* = 1;
    const part: []const u32 = @addrSpaceCast(tile[0..in[5]]);
    out[0] = std.mem.count(u32, part, &.{1});
}
