//! Reductions and scans among the threads of a block of any size and shape, for any type.
//!
//! Every thread of the block must make the same call, which waits at two barriers. Values are combined in the order of
//! `rank`. The operators are the same as in `warp`.

const barrier = @import("barrier.zig");
const lanes = @import("lanes.zig");
const operator = @import("operator.zig");
const position = @import("position.zig");
const target = @import("target.zig");
const warpSize = position.warpSize;

/// This thread's linear index in its block: `x` varies fastest, then `y`, then `z`.
pub inline fn rank() u32 {
    const index, const shape = .{ position.threadIdx(), position.blockDim() };
    return (index.z *% shape.y +% index.y) *% shape.x +% index.x;
}

/// The number of threads in a block.
pub inline fn size() u32 {
    const shape = position.blockDim();
    return shape.x *% shape.y *% shape.z;
}

/// Combines the values of all threads of the block by `op`, and gives every thread the result: `block.reduce(.max, x)`.
pub inline fn reduce(comptime op: anytype, value: anytype) @TypeOf(value) {
    const scratch = Scratch(@TypeOf(value));
    const thread, const last = .{ lateRank(), size() - 1 };
    const skips_missing = comptime lanes.reduxName(op, @TypeOf(value)) != null;
    const total = if (skips_missing or size() % warpSize == 0)
        lanes.reduce(op, position.FULL_MASK, value)
    else
        lanes.fold(op, value, last - thread);
    if (thread % warpSize == 0) scratch.totals[thread / warpSize] = total;
    barrier.__syncthreads();
    if (thread < warpSize) {
        const all = lanes.fold(op, scratch.totals[thread], last / warpSize -| thread);
        if (thread == 0) scratch.through[0] = all;
    }
    barrier.__syncthreads();
    return scratch.through[0];
}

/// `reduce(.add, value)`. The order of the additions depends only on the block's size.
pub inline fn sum(value: anytype) @TypeOf(value) {
    return reduce(.add, value);
}

/// The values of all threads up to and including this one, combined by `op`.
pub inline fn inclusiveScan(comptime op: anytype, value: anytype) @TypeOf(value) {
    const within = scanWarps(op, value);
    const warp = rank() / warpSize;
    return if (warp == 0) within else operator.apply(op, Scratch(@TypeOf(value)).through[warp - 1], within);
}

/// `initial` and the values of all threads before this one, combined by `op`.
pub inline fn exclusiveScan(comptime op: anytype, value: anytype, initial: @TypeOf(value)) @TypeOf(value) {
    const within = lanes.shuffle(.up, position.FULL_MASK, scanWarps(op, value), 1, warpSize);
    const warp = rank() / warpSize;
    const before = if (warp == 0) initial else operator.apply(op, initial, Scratch(@TypeOf(value)).through[warp - 1]);
    return if (position.__lane_id() == 0) before else operator.apply(op, before, within);
}

/// `rank`, for use after a kernel's main loop. ptxas would read the z index before that loop, and hold it in a register
/// throughout. A branch prevents that, and the empty `asm` keeps the branch from being optimised away.
inline fn lateRank() u32 {
    const index, const shape = .{ position.threadIdx(), position.blockDim() };
    if (shape.z == 1) return index.y *% shape.x +% index.x;
    asm volatile ("");
    return rank();
}

/// With two arrays, a barrier always lies between one call's reads and the next one's writes.
fn Scratch(comptime T: type) type {
    return struct {
        /// Each warp's total.
        var totals: [warpSize]lanes.Sized(T) addrspace(target.shared) = undefined;
        /// For a scan, the running total up to and including each warp. For `reduce`, element 0 is the block's total.
        var through: [warpSize]T addrspace(target.shared) = undefined;
    };
}

/// Fills the scratch arrays, and gives the inclusive scan within this warp.
inline fn scanWarps(comptime op: anytype, value: anytype) @TypeOf(value) {
    const scratch = Scratch(@TypeOf(value));
    const thread = rank();
    const within = lanes.scan(op, value);
    if (position.__lane_id() == warpSize - 1 or thread == size() - 1) scratch.totals[thread / warpSize] = within;
    barrier.__syncthreads();
    if (thread < warpSize) scratch.through[thread] = lanes.scan(op, scratch.totals[@min(thread, (size() - 1) / warpSize)]);
    barrier.__syncthreads();
    return within;
}
