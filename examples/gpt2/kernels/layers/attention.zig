//! Causal flash attention. The scores of one tile of keys at a time are folded into the result, and never stored.

const cuda = @import("zcuda_kernel");
const mma = cuda.mma;

pub const head_size = 64;

/// The queries per block, all of one head. Each warp has 16.
const queries = 64;

/// The keys in a tile.
const keys = 32;

/// The score of a masked key, which a query may not see.
const hidden = -1e30;

const Scores = mma.Accumulator(16, keys);
const Sums = mma.Accumulator(16, head_size);

pub fn Attention(comptime T: type) type {
    return struct {
        var query_tile: mma.Tile(T, queries, head_size) addrspace(.shared) = undefined;
        var key_tile: mma.Tile(T, keys, head_size) addrspace(.shared) = undefined;
        var value_tile: mma.Tile(T, head_size, keys) addrspace(.shared) = undefined;
        var weight_tile: mma.Tile(T, queries, keys) addrspace(.shared) = undefined;

        /// A row is a token, with its heads side by side. The queries are those of the last tokens of `k` and `v`.
        /// @safe
        /// @block 128
        /// @grid divCeil(q.shape[0], queries), q.shape[1] / head_size
        /// @requires q.shape[1] % head_size == 0 and k.shape[1] == q.shape[1] and v.shape[1] == q.shape[1]
        /// @requires k.shape[0] >= q.shape[0] and v.shape[0] == k.shape[0] and k.shape[0] < 1_000_000_000
        /// @requires out.shape[0] == q.shape[0] and out.shape[1] == q.shape[1]
        pub fn kernel(q: cuda.View(T, 2), k: cuda.View(T, 2), v: cuda.View(T, 2), out: cuda.ViewMut(T, 2)) callconv(.kernel) void {
            const top, const left = .{ cuda.blockIdx().x * queries, cuda.blockIdx().y * head_size };
            const warp_top = cuda.threadIdx().x / cuda.warpSize * 16;
            // The position of the block's first query among the keys.
            const position = k.shape[0] - q.shape[0] + top;

            query_tile.fill(q, top, left);
            var softmax: Softmax = .{};
            var first: u32 = 0;
            while (first < @min(position + queries, k.shape[0])) : (first += keys) {
                key_tile.fill(k, first, left);
                value_tile.fill(v.transposed(), left, first);
                mma.waitForTiles();
                if (top + warp_top < q.shape[0]) {
                    var scores: Scores = .zero;
                    scores.multiply(&query_tile, warp_top, &key_tile, 0);
                    inline for (&scores.values, 0..) |*score, i| {
                        const is_seen = first + Scores.column(i) <= position + warp_top + Scores.row(i);
                        score.* = if (is_seen) score.* * (1.0 / @sqrt(@as(f32, head_size))) else hidden;
                    }
                    softmax.turnIntoWeights(&scores);
                    inline for (scores.values, 0..) |weight, i| weight_tile.at(warp_top + Scores.row(i), Scores.column(i)).* = cuda.half.cast(T, weight);
                    cuda.__syncwarp(cuda.FULL_MASK);
                    softmax.sums.multiply(&weight_tile, warp_top, &value_tile, 0);
                }
                cuda.__syncthreads();
            }

            const totals: [2]f32 = .{ mma.acrossRow(.add, softmax.totals[0]), mma.acrossRow(.add, softmax.totals[1]) };
            inline for (softmax.sums.values, 0..) |sum, i| {
                const row = top + warp_top + Sums.row(i);
                if (row < out.shape[0]) out.at(.{ row, left + Sums.column(i) }).* = cuda.half.cast(T, sum / totals[i / 2 % 2]);
            }
        }
    };
}

/// One lane's online softmax state for its two rows. `totals` and `sums` are relative to each row's highest score so far.
const Softmax = struct {
    highest: [2]f32 = @splat(hidden),
    totals: [2]f32 = @splat(0),
    sums: Sums = .zero,

    fn turnIntoWeights(softmax: *Softmax, scores: *Scores) void {
        var highest = softmax.highest;
        inline for (scores.values, 0..) |score, i| highest[i / 2 % 2] = @max(highest[i / 2 % 2], score);

        var factors: [2]f32 = undefined;
        inline for (&factors, &softmax.highest, &softmax.totals, highest) |*factor, *old, *total, own| {
            const new = mma.acrossRow(.max, own);
            factor.* = cuda.__expf(old.* - new);
            total.* *= factor.*;
            old.* = new;
        }
        inline for (&softmax.sums.values, 0..) |*sum, i| sum.* *= factors[i / 2 % 2];
        inline for (&scores.values, 0..) |*score, i| {
            score.* = cuda.__expf(score.* - softmax.highest[i / 2 % 2]);
            softmax.totals[i / 2 % 2] += score.*;
        }
    }
};
