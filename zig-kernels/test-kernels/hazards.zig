//! Kernels that give the right result on most runs, and have a bug when `fixed` is false.

const cuda = @import("zcuda_kernel");

var tile: [64]u32 addrspace(.shared) = undefined;

export fn missingBarrier(values: [*]u32, fixed: bool) callconv(.kernel) void {
    const i = cuda.threadIdx().x;
    tile[i] = i;
    if (fixed) cuda.__syncthreads();
    values[i] = tile[i ^ 1];
}

export fn unguardedSum(total: *u32, fixed: bool) callconv(.kernel) void {
    if (cuda.threadIdx().x != 0) return;
    if (fixed) _ = @atomicRmw(u32, total, .Add, 1, .monotonic) else total.* += 1;
}

export fn unclearedTile(values: [*]u32, fixed: bool) callconv(.kernel) void {
    const i = cuda.threadIdx().x;
    if (fixed or i < 60) tile[i] = 0;
    cuda.__syncthreads();
    values[i] = tile[63 - i] + 1;
}

export fn skippedBarrier(values: [*]u32, n: u32, fixed: bool) callconv(.kernel) void {
    const i = cuda.threadIdx().x;
    if (fixed or i < n) cuda.__syncthreads();
    values[i] = i;
}

/// No bug: the threads past `n` have work of their own, and then leave before the barrier.
export fn earlyExit(values: [*]u32, n: u32) callconv(.kernel) void {
    const i = cuda.threadIdx().x;
    if (i >= n) {
        values[i] = 0;
        return;
    }
    tile[i] = i;
    cuda.__syncthreads();
    values[i] = tile[n - 1 - i];
}

export fn endless(flag: *volatile u32) callconv(.kernel) void {
    while (flag.* == 0) {}
}
