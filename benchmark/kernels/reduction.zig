const cuda = @import("zcuda_kernel");

/// Adds `n` groups of four to `total`.
/// @launch_bounds 256
export fn reduction(noalias x: [*]const @Vector(4, f32), noalias total: *f32, n: u32) callconv(.kernel) void {
    var sum: f32 = 0;
    var loop = cuda.types.gridStrideLoop(n);
    while (loop.next()) |i| sum += (x[i][0] + x[i][1]) + (x[i][2] + x[i][3]);
    sum = cuda.block.sum(sum);
    if (cuda.threadIdx().x == 0) _ = cuda.atomicAdd(total, sum);
}
