const cuda = @import("zcuda_kernel");

var counts: [256]u32 addrspace(.shared) = undefined;

/// Counts the bytes in `n` groups of sixteen, with a thread for each bin in a block.
/// @launch_bounds 256
export fn histogram(noalias data: [*]const @Vector(4, u32), noalias bins: [*]u32, n: u32) callconv(.kernel) void {
    const thread = cuda.threadIdx().x;
    counts[thread] = 0;
    cuda.__syncthreads();
    var loop = cuda.types.gridStrideLoop(n);
    while (loop.next()) |i| {
        const words: [4]u32 = data[i];
        inline for (words) |word| {
            inline for (0..4) |byte| _ = cuda.atomicAdd(&counts[(word >> 8 * byte) & 0xff], 1);
        }
    }
    cuda.__syncthreads();
    _ = cuda.atomicAdd(&bins[thread], counts[thread]);
}
