//! Copies some elements of a buffer to the start of another, in their order and in one pass.

const cuda = @import("zcuda_kernel");
const Board = @import("board.zig").Board;
const ScratchWord = @import("board.zig").ScratchWord;
const chain = @import("chain.zig");
const operator = @import("operator.zig");
const tiles = @import("tiles.zig");

/// The kernel takes `x`, `kept`, `count` and `scratch`. `keep` must have no illegal behaviour for any value.
pub fn Select(comptime T: type, comptime keep: fn (T) bool) type {
    return struct {
        const rounds = @max(1, @min(16, tiles.bytes_per_thread / @sizeOf(T)));
        const threads = tiles.threads;
        const tile = @as(comptime_int, rounds) * threads;
        const words = Board(usize).words;

        /// Copies the elements that pass the test to the start of `kept`, as far as there is room, and counts all of them.
        /// @safe
        /// @block threads
        /// @grid max(1, divCeil(x.len, tile))
        /// @requires scratch.len > words * grid.x
        pub fn kernel(x: []const T, kept: []T, count: *usize, scratch: []ScratchWord) callconv(.kernel) void {
            const share = Share(rounds).take(x.len, scratch) orelse return;
            var values: [rounds]T = undefined;
            var is_kept: [rounds]bool = @splat(false);
            inline for (&values, 0..) |*value, round| {
                if (share.has(round)) value.* = x[share.index(round)];
            }
            inline for (&is_kept, values, 0..) |*flag, value, round| flag.* = share.has(round) and keep(value);

            const places = share.places(is_kept, count);
            // With spoilt scratch memory two blocks could write one element, which only `volatile` makes legal.
            const target: []volatile T = kept;
            inline for (values, is_kept, places.offsets) |value, flag, offset| {
                if (flag and places.first +% offset < kept.len) target[places.first +% offset] = value;
            }
        }
    };
}

/// A thread's elements: in each round, a warp takes 32 that lie side by side.
pub fn Share(comptime rounds: u32) type {
    return struct {
        board: Board(usize),
        first: usize,
        /// The elements from `first` to the end of the buffer, but no more than a warp takes.
        left: u32,

        /// A kept element of a round goes to `first` plus that round's offset.
        pub const Places = struct { first: usize, offsets: [rounds]u32 };

        /// The whole block calls it, once.
        pub inline fn take(len: usize, scratch: []ScratchWord) ?@This() {
            const board: Board(usize) = .enter(scratch);
            if (board.ticket >= cuda.gridDim().x) return null;
            const first = (@as(usize, board.ticket) * tiles.warps + tiles.warp()) * rounds * cuda.warpSize + tiles.lane();
            return .{ .board = board, .first = first, .left = @min(rounds * cuda.warpSize, len -| first) };
        }

        pub inline fn has(share: @This(), round: u32) bool {
            return round * cuda.warpSize < share.left;
        }

        pub inline fn index(share: @This(), round: u32) usize {
            return share.first + round * cuda.warpSize;
        }

        /// The whole block calls it, once. The last one sets `count`.
        pub inline fn places(share: @This(), is_kept: [rounds]bool, count: *usize) Places {
            const lower_lanes = (@as(u32, 1) << @intCast(tiles.lane())) - 1;
            var offsets: [rounds]u32 = undefined;
            var total: u32 = 0;
            inline for (&offsets, is_kept) |*offset, flag| {
                const lanes = cuda.__ballot_sync(cuda.FULL_MASK, flag);
                offset.* = total + @popCount(lanes & lower_lanes);
                total += @popCount(lanes);
            }
            const first = chain.before(usize, operator.named(usize, .sum), share.board, total, 0);
            if (share.board.ticket == cuda.gridDim().x - 1 and cuda.threadIdx().x == tiles.threads - 1) count.* = first +% total;
            return .{ .first = first, .offsets = offsets };
        }
    };
}
