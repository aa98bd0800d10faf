//! A matrix in shared memory, laid out for bulk copies and `wgmma`.

const builtin = @import("builtin");
const factor = @import("factor.zig");
const panic = @import("panic.zig");
const reflect = @import("reflect.zig");
const target = @import("target.zig");

const decimal = reflect.decimal;

/// The options of a `Tile`.
pub const TileOptions = struct {
    /// The width of the swizzle: how many bytes of each row are stored together in one panel.
    swizzle: enum {
        /// The widest swizzle that divides a row evenly, up to 128 bytes.
        widest,
        /// Panels that are 128 bytes wide. A row must be a multiple of 128 bytes.
        bytes128,
        /// Panels that are 64 bytes wide. A row must be a multiple of 64 bytes.
        bytes64,
        /// Panels that are 32 bytes wide. A row must be a multiple of 32 bytes.
        bytes32,
        /// Panels that are 16 bytes wide. A row must be a multiple of 16 bytes.
        bytes16,
        /// Plain row-major storage, which `wgmma` cannot read.
        none,
    } = .widest,
    /// The number of blocks that share the work of a multicast. Each fetches an equal part of the tile's rows.
    shares: u32 = 1,
};

/// A matrix of `row_count` × `column_count` elements, for a variable in shared memory. It is stored as a sequence of
/// panels, each as wide as the swizzle, so that a warp can read a column without bank conflicts.
pub fn Tile(comptime T: type, comptime row_count: u32, comptime column_count: u32, comptime options: TileOptions) type {
    const span = spanOf(column_count * @sizeOf(T), options);
    const is_swizzled = options.swizzle != .none and span > 16;
    const panel_bytes = row_count * span;
    const row_unit = options.shares * if (options.swizzle == .none) 1 else 8;
    if (row_count == 0 or row_unit == 0 or row_count % row_unit != 0)
        @compileError("this tile needs a multiple of " ++ decimal(row_unit) ++ " rows, not " ++ decimal(row_count));

    return extern struct {
        storage: [row_count * column_count]T align(if (is_swizzled) 8 * span else 128),

        /// The type of its elements.
        pub const Element = T;
        /// The number of its rows.
        pub const rows = row_count;
        /// The number of its columns.
        pub const columns = column_count;
        /// The tile's size in bytes, which is what a copy into it reports to an `Mbarrier`.
        pub const bytes = row_count * column_count * @sizeOf(T);
        /// What one copy instruction moves: one share of one panel.
        pub const zigkernel_box = .{ .rows = row_count / options.shares, .columns = span / @sizeOf(T), .swizzle = if (is_swizzled) span else 0 };

        /// A pointer to an element. Only each aligned 16 bytes of a row are sure to be contiguous. `optimize = "safe"`
        /// checks the indices.
        pub inline fn at(tile: anytype, row: u32, column: u32) @TypeOf(&tile.storage[row]) {
            target.spareQuota();
            if (comptime builtin.mode.runtimeSafety()) {
                if (row >= rows) panic.outOfBounds(row, rows);
                if (column >= columns) panic.outOfBounds(column, columns);
            }
            const byte = column * @sizeOf(T);
            const shuffle = if (is_swizzled) row * span / 128 % (span / 16) * 16 else 0;
            return &tile.storage[(byte / span * panel_bytes + row * span + (byte % span ^ shuffle)) / @sizeOf(T)];
        }

        /// The `index`th group of `count` rows, as a factor for `wgmma`. The product sums along each row (K-major).
        pub inline fn byRows(tile: anytype, comptime count: u32, index: u32) factor.Descriptor(T, count, columns, layout(false)) {
            if (count == 0 or count % 8 != 0 or rows % count != 0)
                @compileError("a group must have a multiple of 8 rows that divides the tile's " ++ decimal(rows) ++ ", not " ++ decimal(count));
            return .at(reflect.sharedAddress(tile) + checked(index, rows / count) * count * span);
        }

        /// The `index`th group of `count` columns, as a factor for `wgmma`. The product sums down each column
        /// (MN-major). Only for 16-bit elements.
        pub inline fn byColumns(tile: anytype, comptime count: u32, index: u32) factor.Descriptor(T, count, rows, layout(true)) {
            if (@sizeOf(T) != 2) @compileError("'wgmma' reads only types of 16 bits by columns; store the '" ++ @typeName(T) ++ "' transposed, and use 'byRows'");
            const width = span / 2;
            if (count == 0 or count % 8 != 0 or columns % count != 0 or count % width != 0 and width % count != 0)
                @compileError("a group must have whole panels of " ++ decimal(width) ++ " columns or an even part of one, and divide the tile's " ++ decimal(columns));
            const first = checked(index, columns / count) * count;
            return .at(reflect.sharedAddress(tile) + first / width * panel_bytes + first % width * 2);
        }

        fn layout(comptime is_transposed: bool) factor.Layout {
            if (options.swizzle == .none) @compileError("'wgmma' cannot read a tile of plain rows; leave out '.swizzle = .none'");
            return .{ .span = span, .panel_bytes = panel_bytes, .is_transposed = is_transposed };
        }
    };
}

inline fn checked(index: u32, comptime len: u32) u32 {
    if (comptime builtin.mode.runtimeSafety()) if (index >= len) panic.outOfBounds(index, len);
    return index;
}

/// The bytes in one row of a panel.
fn spanOf(comptime row_bytes: u32, comptime options: TileOptions) u32 {
    const unit = switch (options.swizzle) {
        .bytes128 => 128,
        .bytes64 => 64,
        .bytes32 => 32,
        .bytes16, .widest, .none => 16,
    };
    if (row_bytes == 0 or row_bytes % unit != 0)
        @compileError("a row of this tile must be a multiple of " ++ decimal(unit) ++ " bytes, not " ++ decimal(row_bytes));
    return switch (options.swizzle) {
        .none => row_bytes,
        .widest => @min(128, 1 << @ctz(row_bytes)),
        else => unit,
    };
}
