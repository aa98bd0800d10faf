//! Gives each warp of a launch the total of all the warps before it, in one pass.
//!
//! This is the decoupled look-back of Merrill and Garland (2016). A block posts its own total at once, and then joins
//! those of the blocks before it, until it meets one that has posted the total of all.

const cuda = @import("zcuda_kernel");
const Board = @import("board.zig").Board;
const Operator = @import("operator.zig").Operator;
const tiles = @import("tiles.zig");

/// The whole block calls it, once. `total` is the warp's, and `initial` goes before all.
pub inline fn before(comptime T: type, comptime op: Operator(T), board: Board(T), total: T, initial: T) T {
    const totals = cuda.shared_mem.DistinctArray(T, tiles.warps, opaque {}).ptr();
    const lane = tiles.lane();
    if (lane == 0) totals[tiles.warp()] = total;
    cuda.__syncthreads();
    if (tiles.warp() == 0) {
        const within = cuda.warp.inclusiveScan(op.join, if (lane < tiles.warps) totals[lane] else op.identity);
        const is_last = lane == tiles.warps - 1;
        if (is_last and board.ticket > 0) board.post(board.ticket, .own, within);
        const earlier = if (board.ticket == 0) initial else lookBack(T, op, board);
        const through = op.join(earlier, within);
        if (is_last) board.post(board.ticket, .through, through);
        const previous = cuda.warp.shuffleUp(cuda.FULL_MASK, through, 1, cuda.warpSize);
        if (lane < tiles.warps) totals[lane] = if (lane == 0) earlier else previous;
    }
    cuda.__syncthreads();
    return totals[tiles.warp()];
}

/// One warp reads the 32 slots before `end` at a time, a slot in each lane.
inline fn lookBack(comptime T: type, comptime op: Operator(T), board: Board(T)) T {
    var total, var end = .{ op.identity, board.ticket };
    while (true) {
        const distance = cuda.warpSize - tiles.lane();
        var entry: Board(T).Entry = .{ .state = .own, .value = op.identity };
        if (distance <= end) entry = board.read(end - distance);

        // Only the slots from the last complete one on count.
        const complete = cuda.__ballot_sync(cuda.FULL_MASK, entry.state == .through);
        const counts = complete >> @intCast(tiles.lane()) <= 1;
        if (cuda.__any_sync(cuda.FULL_MASK, counts and entry.state == .empty)) {
            // Asking at once would slow down the block that is being waited for.
            cuda.__nanosleep(200);
            continue;
        }
        total = op.join(cuda.warp.reduce(op.join, if (counts) entry.value else op.identity), total);
        if (complete != 0 or end <= cuda.warpSize) return total;
        end -= cuda.warpSize;
    }
}
