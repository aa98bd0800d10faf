//! A barrier and a sum over all the threads of a launch.

const atomic = @import("atomic.zig");
const barrier = @import("barrier.zig");
const block = @import("block.zig");
const inlinePtx = @import("inline_ptx.zig").inlinePtx;
const operator = @import("operator.zig");
const position = @import("position.zig");
const small = @import("small.zig");

/// Waits for all threads of the launch, and makes their earlier writes visible to the whole grid. The kernel must be
/// `@cooperative`.
pub inline fn sync() void {
    barrier.__syncthreads();
    if (block.rank() == 0) {
        // The driver gives a cooperative launch two words of workspace. The second is the barrier's counter.
        var address: [2]u32 = undefined;
        inlinePtx("mov.u32 %[at.0], %envreg2; mov.u32 %[at.1], %envreg1;", .{ .out = .{ .at = &address }, .memory = false });
        const counter: *u32 = @ptrFromInt((@as(u64, address[1]) << 32 | address[0]) + 4);

        // The blocks' shares add up to 2^31, which flips the top bit and leaves the other bits as they were.
        const index, const shape = .{ position.blockIdx(), position.gridDim() };
        const share = if (index.x | index.y | index.z == 0) (1 << 31) - (shape.x * shape.y * shape.z - 1) else 1;
        barrier.__threadfence();
        const before = atomic.device.add(counter, share);
        while ((@as(*volatile u32, counter).* ^ before) >> 31 == 0) {}
        barrier.__threadfence();
    }
    barrier.__syncthreads();
}

/// Sums one float or integer from every thread of the grid, in an order that depends only on the launch's shape. One
/// thread of the last block to arrive gets the sum, and all other threads get null. Every thread must call it, and only
/// once per launch with the same `arrivals`. `partials` is scratch space with an element for each block. `arrivals` is
/// a counter that must start at 0, and is 0 again afterwards.
pub inline fn sum(value: anytype, partials: [*]@TypeOf(value), arrivals: *u32) ?@TypeOf(value) {
    const index, const shape = .{ position.blockIdx(), position.gridDim() };
    const blocks = shape.x * shape.y * shape.z;
    const published: [*]volatile @TypeOf(value) = partials;

    const own = block.sum(value);
    var is_last = false;
    if (block.rank() == 0) {
        published[(index.z * shape.y + index.y) * shape.x + index.x] = own;
        barrier.__threadfence();
        is_last = atomic.device.increment(arrivals, blocks - 1) == blocks - 1;
        barrier.__threadfence();
    }
    if (barrier.__syncthreads_or(is_last) == 0) return null;

    var share = small.zero(@TypeOf(value));
    var next: usize = block.rank();
    while (next < blocks) : (next += block.size()) share = operator.apply(.add, share, published[next]);
    const total = block.sum(share);
    return if (is_last) total else null;
}
