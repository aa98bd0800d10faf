// LLVM declares one byte for a vector of bools, and stores four.
// needs: odd_signatures
// in: 1 10 100 1000
// want: 1011
const V = @Vector(4, u32);
noinline fn keep(m: @Vector(4, bool), v: V) u32 {
    return @reduce(.Add, @select(u32, m, v, @as(V, @splat(0))));
}
export fn run(in: [*]const u64, out: [*]u64) callconv(.kernel) void {
    const a: V = .{ @intCast(in[0]), @intCast(in[1]), @intCast(in[2]), @intCast(in[3]) };
    out[0] = keep(a != @as(V, @splat(100)), a);
}
