//! The library's `mma`, and the views that feed it.

const cuda = @import("zcuda_kernel");
const mma = cuda.mma;

fn Product(comptime T: type) type {
    return struct {
        const Sums = mma.Accumulator(32, 48);
        var left: mma.Tile(T, 32, 32) addrspace(.shared) = undefined;
        var right: mma.Tile(T, 48, 32) addrspace(.shared) = undefined;

        /// `out = a × b`, and each row's largest element.
        /// @block 32
        /// @grid 1
        pub fn kernel(a: cuda.View(T, 2), b: cuda.View(T, 2), out: *[32][48]f32, most: *[32]f32) callconv(.kernel) void {
            left.fill(a, 0, 0);
            right.fill(b.transposed(), 0, 0);
            mma.waitForTiles();
            var sums: Sums = .zero;
            sums.multiply(&left, 0, &right, 0);

            var own: [4]f32 = @splat(-1e30);
            inline for (sums.values, 0..) |sum, i| {
                out[Sums.row(i)][Sums.column(i)] = sum;
                own[i / 24 * 2 + i / 2 % 2] = @max(own[i / 24 * 2 + i / 2 % 2], sum);
            }
            inline for (own, .{ 0, 2, 24, 26 }) |value, i| most[Sums.row(i)] = mma.acrossRow(.max, value);
        }
    };
}

/// @block 1
/// @grid 1
export fn run(x: cuda.View(u32, 2), row: u32, column: u32, out: *[4]u32) callconv(.kernel) void {
    out.* = x.load128(.{ row, column });
}

comptime {
    cuda.instantiate("product", Product, .{ f32, f16, cuda.half.Bf16 });
}
