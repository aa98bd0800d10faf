// LLVM leaves out the padding between a vector of three lanes and the next field.
// needs: static_data
// in: 0 1
// want: 1 2 3 4 5 6 7 8
const Sphere = struct { centre: @Vector(3, f32), radius: f32 };
const scene = [_]Sphere{
    .{ .centre = .{ 1, 2, 3 }, .radius = 4 },
    .{ .centre = .{ 5, 6, 7 }, .radius = 8 },
};
export fn run(in: [*]const u64, out: [*]u64) callconv(.kernel) void {
    for (0..2) |i| {
        const s = scene[in[i]];
        inline for (0..3) |k| out[4 * i + k] = @intFromFloat(s.centre[k]);
        out[4 * i + 3] = @intFromFloat(s.radius);
    }
}
