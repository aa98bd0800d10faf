// LLVM takes a product of lanes that are all 0 or -1 to be 0 or 1.
// needs: vector_products
// in: 5 6 7
// want: -1
export fn run(in: [*]const u64, out: [*]u64) callconv(.kernel) void {
    const lanes: @Vector(3, u64) = in[0..3].*;
    const signs: @Vector(3, i1) = @bitCast(@intFromBool(lanes > @as(@Vector(3, u64), @splat(4))));
    out[0] = @bitCast(@reduce(.Mul, @as(@Vector(3, i64), signs)));
}
