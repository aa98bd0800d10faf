//! Barriers and memory fences. Threads that have returned take no part in a barrier; all other threads must reach the
//! same barrier.

const target = @import("target.zig");

const intrinsic = target.intrinsic;

/// Waits for all threads of the block, and makes their earlier writes visible to the whole block.
pub inline fn __syncthreads() void {
    intrinsic("nvvm.barrier.cta.sync.aligned.all", void, .{@as(u32, 0)});
}

/// `__syncthreads`, returning the number of threads whose `predicate` is true.
pub inline fn __syncthreads_count(predicate: bool) u32 {
    return reducing("popc", u32, predicate);
}

/// `__syncthreads`, returning 1 if `predicate` is true in every thread, and otherwise 0.
pub inline fn __syncthreads_and(predicate: bool) u32 {
    return @intFromBool(reducing("and", bool, predicate));
}

/// `__syncthreads`, returning 1 if `predicate` is true in any thread, and otherwise 0.
pub inline fn __syncthreads_or(predicate: bool) u32 {
    return @intFromBool(reducing("or", bool, predicate));
}

/// `__syncthreads` for part of a block: waits until `threads` threads (a multiple of 32) have reached the named barrier
/// `id` (1 to 15).
pub inline fn syncAt(id: u32, threads: u32) void {
    intrinsic("nvvm.barrier.cta.sync.aligned.count", void, .{ id, threads });
}

/// Counts this warp as having reached the named barrier `id` of `syncAt`, and continues without waiting.
pub inline fn arriveAt(id: u32, threads: u32) void {
    intrinsic("nvvm.barrier.cta.arrive.aligned.count", void, .{ id, threads });
}

/// Waits for the lanes of this warp that `mask` names.
pub inline fn __syncwarp(mask: u32) void {
    intrinsic("nvvm.bar.warp.sync", void, .{mask});
}

/// A memory fence: every thread of the GPU sees this thread's earlier accesses before its later ones.
pub inline fn __threadfence() void {
    intrinsic("nvvm.membar.gl", void, .{});
}

/// `__threadfence`, for the block only.
pub inline fn __threadfence_block() void {
    intrinsic("nvvm.membar.cta", void, .{});
}

/// `__threadfence`, also for the host and other GPUs.
pub inline fn __threadfence_system() void {
    intrinsic("nvvm.membar.sys", void, .{});
}

/// Orders this thread's accesses to shared memory before later bulk copies and `wgmma`s. Call it after those accesses
/// and before the barrier. Needs sm_90.
pub inline fn fenceAsyncProxy() void {
    target.require(.sm_90, "fenceAsyncProxy");
    asm volatile ("fence.proxy.async.shared::cta;" ::: .{ .memory = true });
}

/// `fenceAsyncProxy`, for global memory too. Needs sm_90.
pub inline fn fenceAsyncProxyGlobal() void {
    target.require(.sm_90, "fenceAsyncProxyGlobal");
    asm volatile ("fence.proxy.async;" ::: .{ .memory = true });
}

inline fn reducing(comptime operation: []const u8, comptime Result: type, predicate: bool) Result {
    return intrinsic("nvvm.barrier.cta.red." ++ operation ++ ".aligned.all", Result, .{ @as(u32, 0), predicate });
}
