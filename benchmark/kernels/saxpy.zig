const cuda = @import("zcuda_kernel");

const Four = @Vector(4, f32);

/// `y += a * x`, for `n` groups of four.
export fn saxpy(a: f32, noalias x: [*]const Four, noalias y: [*]Four, n: u32) callconv(.kernel) void {
    var loop = cuda.types.gridStrideLoop(n);
    while (loop.next()) |i| y[i] += @as(Four, @splat(a)) * x[i];
}
