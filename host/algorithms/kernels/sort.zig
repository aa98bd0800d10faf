//! A stable radix sort, by one digit of 8 bits in each pass: the Onesweep of Adinets and Merrill (2022).
//!
//! `count` counts every digit at once, and `accumulate` turns the counts into the place where each bin starts.
//! Then each launch of `scatter` reads and writes the keys once.

const cuda = @import("zcuda_kernel");
const digits = @import("lib/digits.zig");
const scatter = @import("lib/scatter.zig");
const visit = @import("lib/visit.zig").visit;

/// @host
pub const bins = digits.bins;

/// The keys that a block of `scatter` takes.
/// @host
pub const tile = scatter.tile;

fn Count(comptime Key: type) type {
    return struct {
        const passes = @max(2, @sizeOf(Key));
        const share = 64 * bins;
        const most_keys = 1 << 31;
        var own: [passes][bins]u32 addrspace(.shared) = undefined;

        /// Adds to `counts` how many keys have each value of each digit.
        /// @safe
        /// @block bins
        /// @grid max(min(divCeil(keys.len, share), resident_blocks), divCeil(keys.len, most_keys))
        /// @requires counts.len >= passes * bins
        pub fn kernel(keys: []const Key, order: digits.Order, counts: [*]u64) callconv(.kernel) void {
            const bin = cuda.threadIdx().x;
            inline for (0..passes) |pass| own[pass][bin] = 0;
            cuda.__syncthreads();
            visit(Key, keys, order, add);
            cuda.__syncthreads();
            inline for (0..passes) |pass| {
                if (own[pass][bin] != 0) _ = cuda.atomicAdd(&counts[pass * bins + bin], own[pass][bin]);
            }
        }

        fn add(order: digits.Order, key: Key) void {
            inline for (0..passes) |pass| _ = cuda.atomicAdd(&own[pass][order.digit(key, pass)], 1);
        }
    };
}

/// Replaces each digit's counts by the sums of those before them.
/// @safe
/// @block bins
/// @grid counts.len / bins
export fn accumulate(counts: []u64) callconv(.kernel) void {
    const count = &counts[cuda.types.globalThreadIdx()];
    count.* = cuda.block.exclusiveScan(.add, count.*, 0);
}

comptime {
    cuda.instantiate("count", Count, .{ u8, u16, u32, u64 });
    cuda.instantiate("scatter", scatter.Scatter, .{ u8, u16, u32, u64 });
}
