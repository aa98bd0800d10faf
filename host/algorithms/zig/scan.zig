//! Running totals, in one pass over the buffer.

const cuda = @import("zcuda_kernel");
const Board = @import("board.zig").Board;
const ScratchWord = @import("board.zig").ScratchWord;
const chain = @import("chain.zig");
const Operator = @import("operator.zig").Operator;
const tiles = @import("tiles.zig");

/// The kernel takes `x`, `totals` and `scratch`.
pub fn InclusiveScan(comptime T: type, comptime op: Operator(T)) type {
    return struct {
        const threads = tiles.threads;
        const tile = tiles.warps * tiles.Strip(T).len;
        const words = Board(T).words;

        /// Makes each of `totals` the elements of `x` up to and with its own, joined in their order.
        /// @safe
        /// @block threads
        /// @grid divCeil(x.len, tile)
        /// @requires totals.len == x.len
        /// @requires scratch.len > words * grid.x
        pub fn kernel(x: []const T, totals: []T, scratch: []ScratchWord) callconv(.kernel) void {
            scan(T, op, true, op.identity, x, totals, scratch);
        }
    };
}

/// The kernel takes `initial`, `x`, `totals` and `scratch`.
pub fn ExclusiveScan(comptime T: type, comptime op: Operator(T)) type {
    return struct {
        const threads = tiles.threads;
        const tile = tiles.warps * tiles.Strip(T).len;
        const words = Board(T).words;

        /// Makes each of `totals` the value `initial` and the elements of `x` before its own, joined in their order.
        /// @safe
        /// @block threads
        /// @grid divCeil(x.len, tile)
        /// @requires totals.len == x.len
        /// @requires scratch.len > words * grid.x
        pub fn kernel(initial: T, x: []const T, totals: []T, scratch: []ScratchWord) callconv(.kernel) void {
            scan(T, op, false, initial, x, totals, scratch);
        }
    };
}

pub inline fn scan(comptime T: type, comptime op: Operator(T), is_inclusive: bool, initial: T, x: []const T, totals: []T, scratch: []ScratchWord) void {
    const Strip = tiles.Strip(T);
    const board: Board(T) = .enter(scratch);
    if (board.ticket >= cuda.gridDim().x) return;
    const first = (@as(usize, board.ticket) * tiles.warps + tiles.warp()) * Strip.len;
    var runs = Strip.load(x, first, op.identity);

    // For each run, what comes before it in the strip.
    var starts: [Strip.rounds]T = undefined;
    var strip_total = op.identity;
    inline for (&runs, &starts) |*run, *start| {
        inline for (1..Strip.run) |index| run[index] = op.join(run[index - 1], run[index]);
        const through = op.join(strip_total, cuda.warp.inclusiveScan(op.join, run[Strip.run - 1]));
        const previous = cuda.warp.shuffleUp(cuda.FULL_MASK, through, 1, cuda.warpSize);
        start.* = if (tiles.lane() == 0) strip_total else previous;
        strip_total = cuda.warp.shuffle(cuda.FULL_MASK, through, cuda.warpSize - 1, cuda.warpSize);
    }

    const earlier = chain.before(T, op, board, strip_total, initial);
    inline for (&runs, starts) |*run, within| {
        const start = op.join(earlier, within);
        var previous = start;
        inline for (run) |*value| {
            const through = op.join(start, value.*);
            value.* = if (is_inclusive) through else previous;
            previous = through;
        }
    }
    Strip.store(totals, first, runs);
}
