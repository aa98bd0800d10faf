//! The factors (input matrices) of a `wgmma`. A line is a row of A or a column of B. Its length is the depth, K.

const reflect = @import("reflect.zig");

/// The number of bytes of each line that one instruction consumes.
pub const step_bytes = 32;

/// How the lines of a factor lie in a `Tile`.
pub const Layout = struct {
    /// The bytes in one row of a panel, which is also the width of the swizzle.
    span: u32,
    panel_bytes: u32,
    /// Whether the lines are the tile's columns.
    is_transposed: bool,
};

/// A factor in shared memory, with `line_count` lines of `depth_count` elements. A `Tile` makes it.
pub fn Descriptor(comptime T: type, comptime line_count: u32, comptime depth_count: u32, comptime layout: Layout) type {
    requireWholeSteps(T, depth_count);
    return struct {
        bits: u64,

        pub const Element = T;
        pub const lines = line_count;
        pub const depth = depth_count;
        pub const is_transposed = layout.is_transposed;

        pub inline fn at(address: u32) @This() {
            // The rows of a panel come in contiguous groups of eight. With a swizzle, the two strides swap roles.
            const eight_rows, const is_plain = .{ 8 * layout.span, layout.span == 16 };
            const leading: u64, const stride: u64 = if (is_transposed and is_plain)
                .{ eight_rows, layout.panel_bytes }
            else
                .{ if (is_transposed or is_plain) layout.panel_bytes else 16, eight_rows };
            const swizzle: u64 = if (is_plain) 0 else 8 - @ctz(layout.span);
            return .{ .bits = swizzle << 62 | stride >> 4 << 32 | leading >> 4 << 16 | (address & 0x3ffff) >> 4 };
        }

        /// The operand of the `index`th `wgmma` instruction, which covers 32 bytes of the depth.
        pub inline fn step(descriptor: @This(), comptime index: u32) u64 {
            const byte = index * step_bytes;
            const offset = if (is_transposed) index * 16 * layout.span else byte / layout.span * layout.panel_bytes + byte % layout.span;
            return descriptor.bits +% (offset >> 4);
        }
    };
}

/// The factor A held in registers: one thread's part of a matrix of 64 rows and `depth_count` columns.
pub fn Fragment(comptime T: type, comptime depth_count: u32) type {
    requireWholeSteps(T, depth_count);
    return struct {
        /// The thread's registers. Each group of four is laid out as the A fragment of an `mma`, for this warp's 16
        /// rows.
        words: [depth_count * @sizeOf(T) / step_bytes * 4]u32,

        /// The type of its elements.
        pub const Element = T;
        /// The number of rows of the matrix, which is 64.
        pub const lines = 64;
        /// The number of columns of the matrix, along which the product sums.
        pub const depth = depth_count;

        /// The operand of the `index`th `wgmma` instruction, which covers 32 bytes of the depth.
        pub inline fn step(fragment: *const @This(), comptime index: u32) [4]u32 {
            return fragment.words[4 * index ..][0..4].*;
        }
    };
}

fn requireWholeSteps(comptime T: type, comptime depth: u32) void {
    if (depth == 0 or depth * @sizeOf(T) % step_bytes != 0)
        @compileError("the depth of a factor must be a multiple of " ++ reflect.decimal(step_bytes / @sizeOf(T)) ++ " elements, not " ++ reflect.decimal(depth));
}
