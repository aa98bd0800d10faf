//! Shared memory, accessed through ordinary pointers. A plain `var tile: [256]f32 addrspace(.shared) = undefined;`
//! works too, and each such declaration is a separate array.

const barrier = @import("barrier.zig");
const block = @import("block.zig");
const operator = @import("operator.zig");
const reflect = @import("reflect.zig");
const target = @import("target.zig");

/// An array of `n` elements in each block's shared memory. All uses with the same `T` and `n` are the same array, and
/// the build warns if one function has two. For a separate array, use `DistinctArray`. Both have the same functions.
pub fn SharedArray(comptime T: type, comptime n: usize) type {
    return DistinctArray(T, n, void);
}

/// A `SharedArray` that is separate from all those with another `Identity`: `DistinctArray(f32, 256, opaque {})`. Each
/// `opaque {}` is a new type.
pub fn DistinctArray(comptime T: type, comptime n: usize, comptime Identity: type) type {
    // `wmma` needs an alignment of 32 bytes, and has no matrix smaller than 256 bytes.
    const alignment = if (n * @sizeOf(T) < 256) 16 else 32;
    return struct {
        var storage: [n]T align(@max(alignment, @alignOf(T))) addrspace(target.shared) = undefined;

        comptime {
            // Zig gives these structs distinct types only by the parameters that their bodies mention.
            _ = Identity;
        }

        /// A pointer to the first element. It is aligned to 16 bytes, or to 32 if the array has 256 bytes or more.
        pub inline fn ptr() [*]T {
            return @ptrCast(@addrSpaceCast(&storage));
        }

        /// The whole array, as a slice.
        pub inline fn slice() []T {
            return ptr()[0..n];
        }

        /// The number of elements.
        pub inline fn len() u32 {
            return n;
        }

        /// The size of the array in bytes.
        pub inline fn sizeBytes() u32 {
            return n * @sizeOf(T);
        }
    };
}

extern var zcuda_dynamic_shared: [16]u8 align(32) addrspace(target.shared);

/// The dynamic shared memory, whose size the launch sets with `shared_bytes`. Every call returns the same address.
pub inline fn dynamicShared(comptime T: type) [*]T {
    target.requireGpu();
    // The build gives all such variables one address, with the largest of their alignments.
    if (@alignOf(T) > 32) {
        const name = "zcuda_dynamic_shared_" ++ reflect.decimal(@alignOf(T));
        return @ptrCast(@addrSpaceCast(@extern([*]align(@alignOf(T)) addrspace(target.shared) u8, .{ .name = name })));
    }
    return @ptrCast(@alignCast(@addrSpaceCast(&zcuda_dynamic_shared)));
}

/// `dynamicShared(u8)`. The pointer is aligned to 32 bytes.
pub inline fn dynamicSharedBytes() [*]u8 {
    return dynamicShared(u8);
}

/// Zeroes `n` elements. The whole block must call it, and pass a barrier before the elements are read.
pub inline fn clearShared(comptime T: type, ptr: [*]T, n: u32) void {
    var index = block.rank();
    while (index < n) : (index += block.size()) ptr[index] = @import("std").mem.zeroes(T);
}

/// Copies `n` elements into shared memory. The whole block must call it, and pass a barrier before the elements are
/// read.
pub inline fn loadToShared(comptime T: type, destination: [*]T, source: [*]const T, n: u32) void {
    var index = block.rank();
    while (index < n) : (index += block.size()) destination[index] = source[index];
}

/// Copies `n` elements out of shared memory. The whole block must call it, and pass a barrier between writing the
/// elements and this call.
pub const storeFromShared = loadToShared;

/// Sums `n` elements into `ptr[0]`, and overwrites other elements on the way. The whole block must call it, with
/// `block.rank()` as `thread`. It begins and ends with a barrier.
pub inline fn reduceSum(comptime T: type, ptr: [*]T, thread: u32, n: u32) void {
    barrier.__syncthreads();
    var count = n;
    while (count > 1) {
        const kept = count - count / 2;
        var index = thread;
        while (index < count / 2) : (index += block.size()) ptr[index] = operator.apply(.add, ptr[index], ptr[index + kept]);
        barrier.__syncthreads();
        count = kept;
    }
}
