//! Linear layers: `out = x × weightsᵀ + bias`, with a fused epilogue.

const cuda = @import("zcuda_kernel");
const cast = cuda.half.cast;
const mma = cuda.mma;

/// What to do with each sum after its bias is added.
pub const Epilogue = enum(u8) {
    /// Store the sum unchanged.
    store,
    /// Apply GELU, GPT-2's activation, and store the result.
    gelu,
    /// Add the sum to the output, for a residual connection.
    add,
};

inline fn finish(epilogue: Epilogue, sum: f32, out: anytype) void {
    out.* = cast(@TypeOf(out.*), switch (epilogue) {
        .store => sum,
        .gelu => 0.5 * sum * (1 + cuda.tanhf(0.7978845608 * (sum + 0.044715 * sum * sum * sum))),
        .add => sum + cast(f32, out.*),
    });
}

pub fn Matmul(comptime T: type) type {
    return struct {
        const side = 64;
        const depth = 128 / @sizeOf(T);
        const Sums = mma.Accumulator(side / 2, side / 2);

        /// Double buffering: one tile of each pair is filled while the other is multiplied.
        var x_tiles: [2]mma.Tile(T, side, depth) addrspace(.shared) = undefined;
        var weight_tiles: [2]mma.Tile(T, side, depth) addrspace(.shared) = undefined;

        /// Uses tensor cores, for the many rows of a prompt. Each of four warps computes a quarter of the block's output tile.
        /// @safe
        /// @block 128
        /// @grid divCeil(out.shape[1], side), divCeil(out.shape[0], side)
        /// @requires x.shape[0] == out.shape[0] and x.shape[1] == weights.shape[1]
        /// @requires weights.shape[0] == out.shape[1] and bias.len == out.shape[1]
        pub fn kernel(x: cuda.View(T, 2), weights: cuda.View(T, 2), bias: []const f32, epilogue: Epilogue, out: cuda.ViewMut(T, 2)) callconv(.kernel) void {
            const top, const left = .{ cuda.blockIdx().y * side, cuda.blockIdx().x * side };
            const warp = cuda.threadIdx().x / cuda.warpSize;
            const warp_top, const warp_left = .{ warp / 2 * (side / 2), warp % 2 * (side / 2) };

            x_tiles[0].fill(x, top, 0);
            weight_tiles[0].fill(weights, left, 0);
            var sums: Sums = .zero;
            var done: u32 = 0;
            while (true) : (done += depth) {
                const stage, const is_last = .{ done / depth % 2, x.shape[1] - done <= depth };
                mma.waitForTiles();
                if (!is_last) {
                    x_tiles[stage ^ 1].fill(x, top, done + depth);
                    weight_tiles[stage ^ 1].fill(weights, left, done + depth);
                }
                if (top + warp_top < x.shape[0]) sums.multiply(&x_tiles[stage], warp_top, &weight_tiles[stage], warp_left);
                if (is_last) break;
            }

            inline for (sums.values, 0..) |sum, i| {
                const row, const column = .{ top + warp_top + Sums.row(i), left + warp_left + Sums.column(i) };
                if (row < out.shape[0] and column < out.shape[1]) finish(epilogue, sum + bias[column], out.at(.{ row, column }));
            }
        }
    };
}

/// The warps per block in `Matvec` and `Logits`. Each warp handles one row of the weights.
const warps = 8;

pub fn Matvec(comptime T: type) type {
    return struct {
        /// For the single row of a new token. Reading the weights dominates, so tensor cores would not help.
        /// @safe
        /// @block 32, warps
        /// @grid divCeil(out.shape[1], warps)
        /// @requires x.shape[0] == 1 and out.shape[0] == 1 and x.shape[1] == weights.shape[1]
        /// @requires weights.shape[0] == out.shape[1] and bias.len == out.shape[1]
        pub fn kernel(x: cuda.View(T, 2), weights: cuda.View(T, 2), bias: []const f32, epilogue: Epilogue, out: cuda.ViewMut(T, 2)) callconv(.kernel) void {
            const row = cuda.blockIdx().x * warps + cuda.threadIdx().y;
            if (dot(T, x, weights, row)) |sum| finish(epilogue, sum + bias[row], out.at(.{ 0, row }));
        }
    };
}

pub fn Logits(comptime T: type) type {
    return struct {
        /// Computes each word's logit for one row. Logits stay `f32`, since close ones would round to the same 16-bit value.
        /// @safe
        /// @block 32, warps
        /// @grid divCeil(scores.len, warps)
        /// @requires x.shape[0] == 1 and x.shape[1] == words.shape[1] and words.shape[0] == scores.len
        pub fn kernel(x: cuda.View(T, 2), words: cuda.View(T, 2), scores: []f32) callconv(.kernel) void {
            const row = cuda.blockIdx().x * warps + cuda.threadIdx().y;
            if (dot(T, x, words, row)) |sum| scores[row] = sum;
        }
    };
}

/// Returns the dot product of `x` and a row of `weights` in lane 0. Returns null in other lanes, or if `row` is out of range.
inline fn dot(comptime T: type, x: cuda.View(T, 2), weights: cuda.View(T, 2), row: u32) ?f32 {
    if (row >= weights.shape[0]) return null;
    const run = 16 / @sizeOf(T);
    var sum: f32, var column = .{ 0, cuda.threadIdx().x * run };
    while (column < x.shape[1]) : (column +|= cuda.warpSize * run) {
        inline for (x.load128(.{ 0, column }), weights.load128(.{ row, column })) |value, weight| sum += cast(f32, value) * cast(f32, weight);
    }
    sum = cuda.warp.reduce(.add, sum);
    return if (cuda.threadIdx().x == 0) sum else null;
}
