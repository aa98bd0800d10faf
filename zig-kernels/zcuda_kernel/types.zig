//! Grid-stride loops, and typed pointers.

const atomic = @import("atomic.zig");
const position = @import("position.zig");

/// This thread's index in the grid, along `x`.
pub inline fn globalThreadIdx() u32 {
    return position.blockIdx().x * position.blockDim().x + position.threadIdx().x;
}

/// The number of threads in the grid, along `x`.
pub inline fn gridStride() u32 {
    return position.gridDim().x * position.blockDim().x;
}

/// A grid-stride loop over this thread's share of the indices below `n`. Iterate with `while (loop.next()) |i|`.
pub inline fn gridStrideLoop(n: u32) GridStrideIterator {
    return .{ .index = globalThreadIdx() -% gridStride(), .end = n, .has_next = globalThreadIdx() < n };
}

/// The iterator that `gridStrideLoop` returns.
pub const GridStrideIterator = struct {
    // One stride before the next index.
    index: u32,
    end: u32,
    has_next: bool,

    /// The next index, or null at the end. The index does not overflow, however large `n` is.
    pub inline fn next(loop: *GridStrideIterator) ?u32 {
        if (!loop.has_next) return null;
        loop.index = opaqueSum(loop.index, gridStride());
        loop.has_next = loop.index < loop.end -| gridStride();
        return loop.index;
    }

    /// Restarts the loop from this thread's first index.
    pub inline fn reset(loop: *GridStrideIterator) void {
        loop.* = gridStrideLoop(loop.end);
    }
};

/// `a +% b`, hidden from LLVM, which would otherwise give the loop a second counter.
inline fn opaqueSum(a: u32, b: u32) u32 {
    return asm ("add.u32 %[sum], %[a], %[b];"
        : [sum] "=r" (-> u32),
        : [a] "r" (a),
          [b] "r" (b),
    );
}

/// A pointer and a 32-bit length. `optimize = "safe"` checks its indices.
pub fn DeviceSlice(comptime T: type) type {
    return extern struct {
        /// A pointer to the first element.
        ptr: [*]T,
        /// The number of elements.
        len: u32,

        /// A slice of the `len` elements that start at `ptr`.
        pub inline fn init(ptr: [*]T, len: u32) @This() {
            return .{ .ptr = ptr, .len = len };
        }

        /// Reads an element.
        pub inline fn get(slice: @This(), index: u32) T {
            return slice.ptr[0..slice.len][index];
        }

        /// Writes an element.
        pub inline fn set(slice: @This(), index: u32, value: T) void {
            slice.ptr[0..slice.len][index] = value;
        }
    };
}

/// A pointer to one value.
pub fn DevicePtr(comptime T: type) type {
    return extern struct {
        /// The address of the value.
        ptr: *T,

        /// Reads the value.
        pub inline fn load(pointer: @This()) T {
            return pointer.ptr.*;
        }

        /// Writes the value.
        pub inline fn store(pointer: @This(), value: T) void {
            pointer.ptr.* = value;
        }

        /// Atomically adds `value` to the value in memory, and returns the old value.
        pub inline fn atomicAdd(pointer: @This(), value: T) T {
            return atomic.device.add(pointer.ptr, value);
        }
    };
}
