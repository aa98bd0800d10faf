//! Joins all the elements of a buffer. The order depends only on the length and the GPU, so a sum of floats is the
//! same in every run.

const std = @import("std");
const cuda = @import("zcuda_kernel");
const Board = @import("board.zig").Board;
const ScratchWord = @import("board.zig").ScratchWord;
const Operator = @import("operator.zig").Operator;
const tiles = @import("tiles.zig");

/// The kernel takes `x`, `result` and `scratch`. The result for no elements is the identity.
pub fn Reduce(comptime T: type, comptime op: Operator(T)) type {
    return struct {
        const threads = tiles.threads;
        const tile = tiles.warps * tiles.Strip(T).len;
        const words = Board(T).words;

        /// Joins all of `x` in its order.
        /// @safe
        /// @block threads
        /// @grid max(1, min(divCeil(x.len, tile), resident_blocks))
        /// @requires scratch.len > words * grid.x
        pub fn kernel(x: []const T, result: *T, scratch: []ScratchWord) callconv(.kernel) void {
            if (total(T, T, op, prepend, x, scratch)) |all| result.* = all;
        }

        fn prepend(value: T, _: usize, later: T) T {
            return op.join(value, later);
        }
    };
}

pub const Extreme = enum { min, max };

/// Finds the first of the smallest or the largest numbers.
pub fn Find(comptime T: type, comptime extreme: Extreme) type {
    return struct {
        const Found = struct { index: usize, value: T };

        const threads = tiles.threads;
        const tile = tiles.warps * tiles.Strip(T).len;
        const words = Board(Found).words;

        /// Passes over a NaN. If there is nothing else, `index` becomes the largest `usize`.
        /// @safe
        /// @block threads
        /// @grid max(1, min(divCeil(x.len, tile), resident_blocks))
        /// @requires scratch.len > words * grid.x
        pub fn kernel(x: []const T, index: *usize, scratch: []ScratchWord) callconv(.kernel) void {
            const nothing: Found = comptime .{ .index = std.math.maxInt(usize), .value = worst() };
            const op: Operator(Found) = .{ .join = better, .identity = nothing, .commutes = true };
            if (total(T, Found, op, prepend, x, scratch)) |found| index.* = found.index;
        }

        fn worst() T {
            if (@typeInfo(T) == .float) return if (extreme == .min) std.math.inf(T) else -std.math.inf(T);
            return if (extreme == .min) std.math.maxInt(T) else std.math.minInt(T);
        }

        fn isAsGood(a: T, b: T) bool {
            return if (extreme == .min) a <= b else a >= b;
        }

        fn prepend(value: T, index: usize, later: Found) Found {
            return if (isAsGood(value, later.value)) .{ .index = index, .value = value } else later;
        }

        fn better(a: Found, b: Found) Found {
            return if (if (a.value == b.value) a.index < b.index else isAsGood(a.value, b.value)) a else b;
        }
    };
}

/// The total, in one thread of the block that finishes last.
inline fn total(comptime T: type, comptime Sum: type, comptime op: Operator(Sum), comptime prepend: fn (T, usize, Sum) Sum, x: []const T, scratch: []ScratchWord) ?Sum {
    const own = cuda.block.reduce(op.join, share(T, Sum, op, prepend, x));
    const blocks, const thread = .{ cuda.gridDim().x, cuda.threadIdx().x };
    if (blocks == 1) return if (thread == 0) own else null;

    const board: Board(Sum) = .enter(scratch);
    if (thread == 0) board.post(cuda.blockIdx().x, .own, own);
    if (board.ticket != blocks - 1) return null;

    const each = (blocks + tiles.threads - 1) / tiles.threads;
    var sum, var slot = .{ op.identity, thread * each };
    while (slot < @min(blocks, (thread + 1) * each)) {
        const entry = board.read(slot);
        if (entry.state == .empty) continue;
        sum = op.join(sum, entry.value);
        slot += 1;
    }
    const all = cuda.block.reduce(op.join, sum);
    return if (thread == 0) all else null;
}

/// This thread's part of the total. It goes from the end to the start, so that of two equal values `Find` keeps the later one it meets.
inline fn share(comptime T: type, comptime Sum: type, comptime op: Operator(Sum), comptime prepend: fn (T, usize, Sum) Sum, x: []const T) Sum {
    const Strip = tiles.Strip(T);
    const strips = (x.len + Strip.len - 1) / Strip.len;
    const warps, const warp = .{ cuda.gridDim().x * tiles.warps, cuda.blockIdx().x * tiles.warps + tiles.warp() };

    // Unless the operator commutes, a warp needs strips that follow each other, and must join each round by itself.
    const step = if (op.commutes) warps else 1;
    const lowest = if (op.commutes) 0 else strips * warp / warps;
    var end = if (op.commutes) strips -| warp else strips * (warp + 1) / warps;
    var sum = op.identity;
    while (end > lowest) : (end -|= step) {
        const first = (end - 1) * Strip.len;
        if (Strip.isWhole(x, first)) {
            const runs = Strip.loadWhole(x, first);
            inline for (1..Strip.rounds + 1) |back| {
                const round = Strip.rounds - back;
                var part = if (op.commutes) sum else op.identity;
                inline for (1..Strip.run + 1) |from_end| {
                    const index = Strip.run - from_end;
                    part = prepend(runs[round][index], first + Strip.offset(round) + index, part);
                }
                sum = if (op.commutes) part else op.join(cuda.warp.reduce(op.join, part), sum);
            }
        } else for (1..Strip.rounds + 1) |back| {
            const start = first + Strip.offset(@intCast(Strip.rounds - back));
            var part = if (op.commutes) sum else op.identity;
            inline for (1..Strip.run + 1) |from_end| {
                const index = start + Strip.run - from_end;
                if (index < x.len) part = prepend(x[index], index, part);
            }
            sum = if (op.commutes) part else op.join(cuda.warp.reduce(op.join, part), sum);
        }
    }
    return if (op.commutes or tiles.lane() == 0) sum else op.identity;
}
