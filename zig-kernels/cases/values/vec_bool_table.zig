// LLVM overruns its buffer on a table of masks.
// in: 1
// want: 2863311530
fn alternate(first: bool) @Vector(32, bool) {
    var lanes: [32]bool = undefined;
    for (&lanes, 0..) |*lane, i| lane.* = (i % 2 == 0) == first;
    return lanes;
}
const masks = [_]@Vector(32, bool){ alternate(true), alternate(false), @splat(true), @splat(true) };
export fn run(in: [*]const u64, out: [*]u64) callconv(.kernel) void {
    out[0] = @as(u32, @bitCast(masks[in[0]]));
}
