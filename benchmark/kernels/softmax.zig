const cuda = @import("zcuda_kernel");
const std = @import("std");

const threads = 256;
const Four = @Vector(4, f32);

/// The softmax of each row, a block to a row, which it keeps in registers. `width` counts groups of four,
/// and is at most 1,024.
/// @launch_bounds 256
export fn softmax(noalias x: [*]const Four, noalias y: [*]Four, width: u32) callconv(.kernel) void {
    const row = @as(usize, cuda.blockIdx().x) * width;
    const in, const out = .{ x + row, y + row };
    var own: [4]Four = undefined;

    var most = -std.math.inf(f32);
    inline for (&own, 0..) |*four, step| {
        const i = cuda.threadIdx().x + @as(u32, step) * threads;
        four.* = if (i < width) in[i] else @splat(-std.math.inf(f32));
        most = @max(most, @reduce(.Max, four.*));
    }
    most = cuda.block.reduce(.max, most);

    var sum: f32 = 0;
    inline for (&own) |*four| {
        four.* = @exp(four.* - @as(Four, @splat(most)));
        sum += @reduce(.Add, four.*);
    }
    const scale: Four = @splat(1 / cuda.block.sum(sum));

    inline for (own, 0..) |four, step| {
        const i = cuda.threadIdx().x + @as(u32, step) * threads;
        if (i < width) out[i] = four * scale;
    }
}
