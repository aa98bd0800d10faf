//! Barriers. Threads that have returned do not take part; all others must reach the same one.

extern fn @"llvm.nvvm.barrier.cta.sync.aligned.all"(id: u32) void;
extern fn @"llvm.nvvm.barrier.cta.red.popc.aligned.all"(id: u32, predicate: bool) u32;
extern fn @"llvm.nvvm.barrier.cta.red.and.aligned.all"(id: u32, predicate: bool) bool;
extern fn @"llvm.nvvm.barrier.cta.red.or.aligned.all"(id: u32, predicate: bool) bool;
extern fn @"llvm.nvvm.bar.warp.sync"(mask: u32) void;

/// Waits for the whole block, and makes its earlier writes visible to it.
pub inline fn __syncthreads() void {
    @"llvm.nvvm.barrier.cta.sync.aligned.all"(0);
}

/// `__syncthreads`, returning the number of threads whose `predicate` is true.
pub inline fn __syncthreads_count(predicate: bool) u32 {
    return @"llvm.nvvm.barrier.cta.red.popc.aligned.all"(0, predicate);
}

/// `__syncthreads`, returning 1 if `predicate` is true in every thread, and otherwise 0.
pub inline fn __syncthreads_and(predicate: bool) u32 {
    return @intFromBool(@"llvm.nvvm.barrier.cta.red.and.aligned.all"(0, predicate));
}

/// `__syncthreads`, returning 1 if `predicate` is true in any thread, and otherwise 0.
pub inline fn __syncthreads_or(predicate: bool) u32 {
    return @intFromBool(@"llvm.nvvm.barrier.cta.red.or.aligned.all"(0, predicate));
}

/// Waits for the lanes of this warp that `mask` names.
pub inline fn __syncwarp(mask: u32) void {
    @"llvm.nvvm.bar.warp.sync"(mask);
}
