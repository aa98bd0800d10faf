//! A cluster is a group of blocks that run at the same time and can access each other's shared memory. `@cluster` sets
//! the number of blocks; without it, each block is a cluster of its own. The blocks must all call `sync` before the
//! first access to another block's memory, and again after the last.

const inlinePtx = @import("inline_ptx.zig").inlinePtx;
const Dim3 = @import("position.zig").Dim3;
const reflect = @import("reflect.zig");
const target = @import("target.zig");

/// This block's index in its cluster. Needs sm_90.
pub inline fn rank() u32 {
    return register("cluster.ctarank");
}

/// The number of blocks in a cluster. Needs sm_90.
pub inline fn size() u32 {
    return register("cluster.nctarank");
}

/// This cluster's index in the grid. Needs sm_90.
pub inline fn index() Dim3 {
    return .{ .x = register("clusterid.x"), .y = register("clusterid.y"), .z = register("clusterid.z") };
}

/// The size of the grid, in clusters. Needs sm_90.
pub inline fn count() Dim3 {
    return .{ .x = register("nclusterid.x"), .y = register("nclusterid.y"), .z = register("nclusterid.z") };
}

/// Waits for all threads of the cluster, and makes their earlier writes visible to the whole cluster. Needs sm_90.
pub inline fn sync() void {
    arrive();
    wait();
}

/// The first half of `sync`: signals that this thread has arrived, without waiting. Needs sm_90.
pub inline fn arrive() void {
    target.require(.sm_90, "cluster");
    inlinePtx("barrier.cluster.arrive;", .{});
}

/// The second half of `sync`: waits until all threads of the cluster have arrived. Needs sm_90.
pub inline fn wait() void {
    target.require(.sm_90, "cluster");
    inlinePtx("barrier.cluster.wait;", .{});
}

/// Maps `ptr`, a pointer into this block's shared memory, to the same place in the cluster's block of rank
/// `block_rank`. Needs sm_90.
pub inline fn inBlock(ptr: anytype, block_rank: u32) Generic(@TypeOf(ptr)) {
    target.require(.sm_90, "cluster");
    const own: Generic(@TypeOf(ptr)) = @addrSpaceCast(ptr);
    return @ptrFromInt(asm ("mapa.u64 %[theirs], %[own], %[rank];"
        : [theirs] "=l" (-> usize),
        : [own] "l" (own),
          [rank] "r" (block_rank),
    ));
}

fn Generic(comptime Pointer: type) type {
    var attrs = @typeInfo(Pointer).pointer.attrs;
    attrs.@"addrspace" = .generic;
    return @Pointer(@typeInfo(Pointer).pointer.size, attrs, reflect.Pointee(Pointer), null);
}

inline fn register(comptime name: []const u8) u32 {
    target.require(.sm_90, "cluster");
    return target.intrinsic("nvvm.read.ptx.sreg." ++ name, u32, .{});
}
