//! Matrix products on tensor cores, with one interface for `f16`, `Bf16` and `f32`.
//!
//! A block fills tiles in shared memory from views, and each warp multiplies rows of two tiles. Both tiles have the
//! depth of the product along their rows, so the result is `a × bᵀ`.

const async_copy = @import("async_copy.zig");
const barrier = @import("barrier.zig");
const block = @import("block.zig");
const half = @import("half.zig");
const lanes = @import("lanes.zig");
const memory = @import("memory.zig");
const operator = @import("operator.zig");
const position = @import("position.zig");
const small = @import("small.zig");
const target = @import("target.zig");
const tensor_core = @import("tensor_core.zig");

/// `row_count` × `column_count` elements, for a variable in shared memory. A row is a multiple of 32 bytes, and is padded against bank conflicts.
pub fn Tile(comptime T: type, comptime row_count: u32, comptime column_count: u32) type {
    if (T != f16 and T != half.Bf16 and T != f32) @compileError("a tile for 'mma' has 'f16', 'Bf16' or 'f32', not '" ++ @typeName(T) ++ "'");
    if (column_count * @sizeOf(T) % 32 != 0) @compileError("a row of a tile for 'mma' must be a multiple of 32 bytes");
    return struct {
        storage: [row_count][column_count + run]T align(16),

        /// The type of its elements.
        pub const Element = T;
        /// The number of its columns.
        pub const columns = column_count;

        const run = 16 / @sizeOf(T);

        /// A pointer to an element.
        pub inline fn at(tile: anytype, row: u32, column: u32) @TypeOf(&tile.storage[row][column]) {
            return &tile.storage[row][column];
        }

        /// The whole block starts to fill it from a `View` of two axes, from `[top, left]` on, with zeros for what lies outside the view. `waitForTiles` must follow. It is quickest if the view's rows are contiguous, and start at multiples of 16 bytes.
        pub inline fn fill(tile: anytype, view: anytype, top: u32, left: u32) void {
            if (@typeInfo(@TypeOf(tile)).pointer.attrs.@"addrspace" != target.shared) @compileError("a tile for 'mma' must be in shared memory; declare it with 'addrspace(.shared)'");
            if (@TypeOf(view).Element != T) @compileError("this tile has '" ++ @typeName(T) ++ "', but the view has '" ++ @typeName(@TypeOf(view).Element) ++ "'; give both the same type");
            const rows_left, const columns_left = .{ view.shape[0] -| top, view.shape[1] -| left };
            const is_aligned = (@intFromPtr(view.ptr) / @sizeOf(T) | view.strides[0] | left | @min(columns_left, columns)) % run == 0;
            var index = block.rank();
            if (is_aligned and view.strides[1] == 1) {
                while (index < row_count * columns / run) : (index += block.size()) {
                    const row, const column = .{ index / (columns / run), index % (columns / run) * run };
                    if (row < rows_left and column < columns_left)
                        async_copy.start(tile.at(row, column), view.at(.{ top + row, left + column }), 16)
                    else
                        memory.store128(tile.at(row, column), @splat(small.zero(T)));
                }
                return;
            }
            // Neighbouring threads take elements that are neighbours in the view.
            const is_by_columns = view.strides[0] == 1;
            while (index < row_count * columns) : (index += block.size()) {
                const row = if (is_by_columns) index % row_count else index / columns;
                const column = if (is_by_columns) index / row_count else index % columns;
                tile.at(row, column).* = if (row < rows_left and column < columns_left) view.at(.{ top + row, left + column }).* else small.zero(T);
            }
        }
    };
}

/// Waits until all the tiles that the block has started to fill are complete. It is also a `__syncthreads`.
pub inline fn waitForTiles() void {
    async_copy.waitForAll();
    barrier.__syncthreads();
}

/// A lane's part of `row_count` × `column_count` sums of `f32`, in `values`. Both are multiples of 16.
pub fn Accumulator(comptime row_count: u32, comptime column_count: u32) type {
    if (row_count % 16 != 0 or column_count % 16 != 0) @compileError("the rows and the columns of an accumulator for 'mma' must be multiples of 16");
    return struct {
        /// This lane's sums. `row(i)` and `column(i)` give the position of `values[i]` in the matrix.
        values: [row_count * column_count / position.warpSize]f32,

        /// All sums at 0.
        pub const zero: @This() = .{ .values = @splat(0) };

        /// The whole warp adds the product of the tile `a`, from its row `a_row` on, and the tile `b`, from `b_row` on. `Bf16` and `f32` need sm_80. For `f32` it takes three products of `tf32`, which is nearly exact, but makes NaN of an infinity.
        pub inline fn multiply(sums: *@This(), a: anytype, a_row: u32, b: anytype, b_row: u32) void {
            target.spareQuota();
            if (@typeInfo(@TypeOf(a)) != .pointer or @typeInfo(@TypeOf(b)) != .pointer) @compileError("'multiply' takes pointers to the tiles; write '&tile'");
            if (a.storage.len < row_count or b.storage.len < column_count) @compileError("the first tile must have at least the accumulator's rows, and the second as many rows as the accumulator has columns");
            const A, const B = .{ @TypeOf(a.*), @TypeOf(b.*) };
            if (A.Element != B.Element or A.columns != B.columns) @compileError("both tiles must have the same type and the same number of columns");
            const lane, const run = .{ position.__lane_id(), A.run };
            inline for (0..A.columns / (2 * run)) |step| {
                const start: u32 = 2 * run * step;
                var rights: [column_count / 16][4]u32 = undefined;
                inline for (&rights, 0..) |*pair, j| pair.* = tensor_core.ldmatrix(4, b.at(b_row + @as(u32, 16 * j) + lane / 16 * 8 + lane % 8, start + lane / 8 % 2 * run));
                inline for (0..row_count / 16) |i| {
                    const left = tensor_core.ldmatrix(4, a.at(a_row + @as(u32, 16 * i) + lane % 16, start + lane / 16 * run));
                    inline for (0..column_count / 8) |j| {
                        const four = sums.values[4 * (i * column_count / 8 + j) ..][0..4];
                        four.* = product(A.Element, left, rights[j / 2][j % 2 * 2 ..][0..2].*, four.*);
                    }
                }
            }
        }

        /// The row of `values[element]`. In each 16 rows a lane has two, and `element / 2 % 2` says which.
        pub inline fn row(element: usize) u32 {
            return @as(u32, @intCast(element / (column_count / 2) * 16 + element / 2 % 2 * 8)) + position.__lane_id() / 4;
        }

        /// The column of `values[element]`.
        pub inline fn column(element: usize) u32 {
            return @as(u32, @intCast(element % (column_count / 2) / 4 * 8 + element % 2)) + position.__lane_id() % 4 * 2;
        }
    };
}

/// Joins the values of the four lanes that share a row of an `Accumulator`, by an operator that commutes. The whole warp calls it.
pub inline fn acrossRow(comptime op: anytype, value: anytype) @TypeOf(value) {
    const pair = operator.apply(op, value, lanes.shuffle(.bfly, position.FULL_MASK, value, 1, position.warpSize));
    return operator.apply(op, pair, lanes.shuffle(.bfly, position.FULL_MASK, pair, 2, position.warpSize));
}

/// The fragments of all three types have the same bytes.
fn product(comptime T: type, a: [4]u32, b: [2]u32, sums: [4]f32) [4]f32 {
    if (T == f16) return tensor_core.mma_f16_f32(a, b, sums);
    if (T == half.Bf16) return tensor_core.mma_bf16_f32(a, b, sums);
    const corrections = tensor_core.mma_tf32_f32(beyondTf32(a), b, tensor_core.mma_tf32_f32(a, beyondTf32(b), sums));
    return tensor_core.mma_tf32_f32(a, b, corrections);
}

/// What the tensor cores cut off each float.
inline fn beyondTf32(words: anytype) @TypeOf(words) {
    var rest = words;
    inline for (&rest) |*word| word.* = @bitCast(@as(f32, @bitCast(word.*)) - @as(f32, @bitCast(word.* & 0xffff_e000)));
    return rest;
}
