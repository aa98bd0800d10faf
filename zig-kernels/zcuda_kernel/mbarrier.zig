//! A barrier in shared memory that counts arrivals and the bytes of bulk copies.

const inlinePtx = @import("inline_ptx.zig").inlinePtx;
const reflect = @import("reflect.zig");
const target = @import("target.zig");

/// A barrier that goes through phases, numbered from 0. A phase ends when all its arrivals and all its expected bytes
/// have come. Needs sm_90.
pub const Mbarrier = extern struct {
    state: u64,

    /// Sets the barrier up for `arrivals` arrivals in each phase. One thread calls it. That thread and all users of the
    /// barrier must then synchronise at `__syncthreads` or `cluster.sync`.
    pub inline fn init(barrier: anytype, arrivals: u32) void {
        inlinePtx("mbarrier.init.shared::cta.b64 [%[at]], %[arrivals];", .{ .in = .{ .at = address(barrier), .arrivals = arrivals } });
    }

    /// Invalidates the barrier, so that its memory can be used for something else.
    pub inline fn invalidate(barrier: anytype) void {
        inlinePtx("mbarrier.inval.shared::cta.b64 [%[at]];", .{ .in = .{ .at = address(barrier) } });
    }

    /// Counts one arrival in the current phase. Threads that wait for the phase see this thread's earlier writes.
    pub inline fn arrive(barrier: anytype) void {
        inlinePtx("mbarrier.arrive.shared::cta.b64 _, [%[at]];", .{ .in = .{ .at = address(barrier) } });
    }

    /// `arrive`, at the same barrier in the cluster's block of rank `rank`.
    pub inline fn arriveInBlock(barrier: anytype, rank: u32) void {
        inlinePtx("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%[at]];", .{ .in = .{ .at = inBlock(address(barrier), rank) } });
    }

    /// Makes the current phase wait for `bytes` more bytes from bulk copies.
    pub inline fn expect(barrier: anytype, bytes: u32) void {
        inlinePtx("mbarrier.expect_tx.shared::cta.b64 [%[at]], %[bytes];", .{ .in = .{ .at = address(barrier), .bytes = bytes } });
    }

    /// `expect`, and then `arrive`.
    pub inline fn arriveExpecting(barrier: anytype, bytes: u32) void {
        inlinePtx("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%[at]], %[bytes];", .{ .in = .{ .at = address(barrier), .bytes = bytes } });
    }

    /// Waits for the end of `phase`, which must be the current phase or the previous one. Only the lowest bit of
    /// `phase` (its parity) counts.
    pub inline fn wait(barrier: anytype, phase: u32) void {
        while (!tryWait(barrier, phase)) {}
    }

    /// `wait`, for a phase in which other blocks arrive with `arriveInBlock`.
    pub inline fn waitForCluster(barrier: anytype, phase: u32) void {
        while (!testPhase(".acquire.cluster", address(barrier), phase)) {}
    }

    /// Whether `phase` has ended. The call may block for a limited time before it returns false.
    pub inline fn tryWait(barrier: anytype, phase: u32) bool {
        return testPhase("", address(barrier), phase);
    }
};

inline fn testPhase(comptime ordering: []const u8, at: u32, phase: u32) bool {
    var has_ended: bool = undefined;
    inlinePtx("mbarrier.try_wait.parity" ++ ordering ++ ".shared::cta.b64 %[has_ended], [%[at]], %[parity];", .{
        .out = .{ .has_ended = &has_ended },
        .in = .{ .at = at, .parity = phase & 1 },
    });
    return has_ended;
}

pub inline fn address(barrier: anytype) u32 {
    target.require(.sm_90, "Mbarrier");
    if (reflect.Pointee(@TypeOf(barrier)) != Mbarrier) @compileError("expected a pointer to an 'Mbarrier', found '" ++ @typeName(@TypeOf(barrier)) ++ "'");
    return reflect.sharedAddress(barrier);
}

/// The address that corresponds to `own` in the shared memory of the block of rank `rank`.
pub inline fn inBlock(own: u32, rank: u32) u32 {
    return asm ("mapa.shared::cluster.u32 %[theirs], %[own], %[rank];"
        : [theirs] "=r" (-> u32),
        : [own] "r" (own),
          [rank] "r" (rank),
    );
}
