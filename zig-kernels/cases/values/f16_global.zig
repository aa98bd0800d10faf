// LLVM writes the bits of a double for a lone `f16`.
// needs: static_data
// want: 3 5
export const scale: f16 addrspace(.constant) = 3;
export var gain: f16 = 5;

export fn run(_: [*]const u64, out: [*]u64) callconv(.kernel) void {
    out[0] = @intFromFloat(scale);
    out[1] = @intFromFloat(gain);
}
