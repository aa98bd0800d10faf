//! Strided windows into a buffer, which Rust's `View` and `ViewMut` pass to a kernel.

const builtin = @import("builtin");
const memory = @import("memory.zig");
const panic = @import("panic.zig");
const reflect = @import("reflect.zig");
const small = @import("small.zig");
const target = @import("target.zig");

/// A tensor of `rank` axes that the kernel only reads. It has a `shape` and `strides`, which count elements, and
/// `len()`. `at(.{ row, column })` gives a pointer; `optimize = "safe"` checks each index.
pub fn View(comptime T: type, comptime rank: usize) type {
    return Strided(T, rank, false);
}

/// A `View` that the kernel may write. No two of its elements overlap. Both types have the members below.
pub fn ViewMut(comptime T: type, comptime rank: usize) type {
    return Strided(T, rank, true);
}

fn Strided(comptime T: type, comptime rank: usize, comptime is_writable: bool) type {
    return extern struct {
        /// Points to the element whose indices are all 0. In a `View`, the pointer is `const`.
        ptr: if (is_writable) [*]T else [*]const T,
        /// The number of elements along each axis.
        shape: [rank]u32,
        /// The distance between neighbouring elements along each axis, counted in elements.
        strides: [rank]u32,

        /// The type of its elements.
        pub const Element = T;
        /// The build knows a view by this.
        pub const zigkernel_view = .{ .rank = rank, .is_writable = is_writable };

        /// A pointer to one element, which is `const` in a `View`. `index` has an integer for each axis. For one axis, a bare integer will do.
        pub inline fn at(view: @This(), index: anytype) if (is_writable) *T else *const T {
            target.spareQuota();
            const indices = if (@typeInfo(@TypeOf(index)) == .int or @TypeOf(index) == comptime_int) .{index} else index;
            if (indices.len != rank) @compileError("this view has " ++ reflect.decimal(rank) ++ " axes, but the index has " ++ reflect.decimal(indices.len));
            var offset: usize = 0;
            inline for (0..rank) |axis| {
                const position: usize = @intCast(indices[axis]);
                if (is_checked and position >= view.shape[axis]) outOfBounds(position, view.shape[axis]);
                offset += position * view.strides[axis];
            }
            return &view.ptr[offset];
        }

        /// The 16 bytes of elements from `index` on along the last axis, with zeros beyond its end. It is one load if they are contiguous and aligned.
        pub inline fn load128(view: @This(), index: [rank]u32) [16 / @sizeOf(T)]T {
            const first, const left = .{ view.at(index), view.shape[rank - 1] - index[rank - 1] };
            var run: [16 / @sizeOf(T)]T = undefined;
            if (view.strides[rank - 1] == 1 and left >= run.len and @intFromPtr(first) % 16 == 0) return memory.load128(first);
            inline for (&run, 0..) |*element, step| element.* = if (step < left) @as([*]const T, @ptrCast(first))[step * view.strides[rank - 1]] else small.zero(T);
            return run;
        }

        /// The same elements, with the last two axes swapped.
        pub inline fn transposed(view: @This()) @This() {
            var swapped = view;
            swapped.shape[rank - 2 ..].* = .{ view.shape[rank - 1], view.shape[rank - 2] };
            swapped.strides[rank - 2 ..].* = .{ view.strides[rank - 1], view.strides[rank - 2] };
            return swapped;
        }

        /// The same view, only to be read.
        pub inline fn asView(view: @This()) View(T, rank) {
            return .{ .ptr = view.ptr, .shape = view.shape, .strides = view.strides };
        }

        /// The number of elements.
        pub inline fn len(view: @This()) usize {
            var count: usize = 1;
            inline for (view.shape) |size| count *= size;
            return count;
        }
    };
}

const is_checked = builtin.mode.runtimeSafety();

inline fn outOfBounds(index: usize, len: usize) noreturn {
    if (target.onGpu()) panic.outOfBounds(index, len) else @panic("index out of bounds");
}
