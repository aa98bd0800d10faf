//! The layers that process each row independently, with one block per row.

const cuda = @import("zcuda_kernel");
const cast = cuda.half.cast;

const threads = 256;

pub fn Convert(comptime T: type) type {
    return struct {
        /// Rounds weights to the model's type.
        /// @safe
        /// @block threads
        /// @grid to.shape[0]
        /// @requires from.shape[0] == to.shape[0] and from.shape[1] == to.shape[1]
        pub fn kernel(from: cuda.View(f32, 2), to: cuda.ViewMut(T, 2)) callconv(.kernel) void {
            const row = cuda.blockIdx().x;
            var column: usize = cuda.threadIdx().x;
            while (column < to.shape[1]) : (column += threads) to.at(.{ row, column }).* = cast(T, from.at(.{ row, column }).*);
        }
    };
}

pub fn Embed(comptime T: type) type {
    return struct {
        /// Adds each token's row of `words` to its row of `positions`. A token outside the vocabulary is skipped.
        /// @safe
        /// @block threads
        /// @grid tokens.len
        /// @requires out.shape[0] == tokens.len and positions.shape[0] == tokens.len
        /// @requires words.shape[1] == out.shape[1] and positions.shape[1] == out.shape[1]
        pub fn kernel(tokens: []const u32, words: cuda.View(T, 2), positions: cuda.View(T, 2), out: cuda.ViewMut(T, 2)) callconv(.kernel) void {
            const row = cuda.blockIdx().x;
            if (tokens[row] >= words.shape[0]) return;
            var column: usize = cuda.threadIdx().x;
            while (column < out.shape[1]) : (column += threads) {
                const sum = cast(f32, words.at(.{ tokens[row], column }).*) + cast(f32, positions.at(.{ row, column }).*);
                out.at(.{ row, column }).* = cast(T, sum);
            }
        }
    };
}

pub fn LayerNorm(comptime T: type) type {
    return struct {
        /// Normalises each row to a mean of 0 and a variance of 1, and then applies `scale` and `bias`.
        /// @safe
        /// @block threads
        /// @grid x.shape[0]
        /// @requires out.shape[0] == x.shape[0] and out.shape[1] == x.shape[1]
        /// @requires scale.len == x.shape[1] and bias.len == x.shape[1]
        pub fn kernel(x: cuda.View(T, 2), scale: []const f32, bias: []const f32, epsilon: f32, out: cuda.ViewMut(T, 2)) callconv(.kernel) void {
            const row, const first: usize = .{ cuda.blockIdx().x, cuda.threadIdx().x };
            const width: f32 = @floatFromInt(x.shape[1]);

            var sum: f32, var column = .{ 0, first };
            while (column < x.shape[1]) : (column += threads) sum += cast(f32, x.at(.{ row, column }).*);
            const mean = cuda.block.sum(sum) / width;

            sum, column = .{ 0, first };
            while (column < x.shape[1]) : (column += threads) {
                const distance = cast(f32, x.at(.{ row, column }).*) - mean;
                sum += distance * distance;
            }
            const factor = cuda.rsqrtf(cuda.block.sum(sum) / width + epsilon);

            column = first;
            while (column < x.shape[1]) : (column += threads) {
                const normal = (cast(f32, x.at(.{ row, column }).*) - mean) * factor;
                out.at(.{ row, column }).* = cast(T, normal * scale[column] + bias[column]);
            }
        }
    };
}
