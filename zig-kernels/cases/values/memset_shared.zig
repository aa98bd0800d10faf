// Zig writes a loop that LLVM cannot read for `@memset` of shared memory.
// needs: pointer_spaces
// in: 0 1 2 3
// want: 1
var tile: [64]u32 addrspace(.shared) = undefined;

export fn run(in: [*]const u64, out: [*]u64) callconv(.kernel) void {
    @memset(&tile, 1);
    out[0] = tile[in[3]];
}
