//! Counts samples in bins of equal width. A block counts in shared memory, and adds its counts at the end.

const cuda = @import("zcuda_kernel");
const visit = @import("lib/visit.zig").visit;

/// One for each value of a byte.
const threads = 256;

/// With more bins than this, each sample goes straight to global memory.
const most_shared_bins = 8192;

/// A block's counts have 32 bits, so it takes fewer samples than this.
const most_samples = 1 << 31;

/// A sample is in the bin `(sample - low) * (whole + fraction / 2¹²⁸)`, if that difference is at most `span`.
/// The fraction is rounded up, which makes this exact.
pub const Scale = extern struct { low: u64, span: u64, whole: u64, fraction_high: u64, fraction_low: u64 };

/// `Bits` is the unsigned integer with the samples' width.
fn Integers(comptime Bits: type) type {
    return struct {
        const tile = 64 * threads;

        /// `scale` must give no bin beyond the last.
        /// @block threads
        /// @grid max(min(divCeil(samples.len, tile), resident_blocks), divCeil(samples.len, most_samples))
        /// @shared_bytes 4 * max(256, min(counts.len, most_shared_bins))
        pub fn kernel(samples: []const Bits, scale: Scale, counts: []u64) callconv(.kernel) void {
            if (Bits == u8) countBytes(samples, scale, counts) else count(Bits, samples, scale, bin, counts);
        }

        fn bin(scale: Scale, sample: Bits) ?u32 {
            const distance = sample -% @as(Bits, @truncate(scale.low));
            if (distance > @as(Bits, @truncate(scale.span))) return null;
            // Twice the sample's bits of the fraction are enough.
            const part = if (Bits == u64)
                (@as(u192, distance) * (@as(u128, scale.fraction_high) << 64 | scale.fraction_low)) >> 128
            else
                cuda.mulhi(@as(u64, distance), scale.fraction_high +% @intFromBool(scale.fraction_low != 0));
            return @as(u32, @truncate(distance)) *% @as(u32, @truncate(scale.whole)) +% @as(u32, @truncate(part));
        }

        /// It counts each value of a byte, and finds their bins only at the end.
        fn countBytes(samples: []const u8, scale: Scale, counts: []u64) void {
            const own = cuda.shared_mem.dynamicShared(u32);
            own[cuda.threadIdx().x] = 0;
            cuda.__syncthreads();
            visit(u8, samples, own, struct {
                fn add(bins: [*]u32, sample: u8) void {
                    _ = cuda.atomicAdd(&bins[sample], 1);
                }
            }.add);
            cuda.__syncthreads();
            const total = own[cuda.threadIdx().x];
            if (bin(scale, @intCast(cuda.threadIdx().x))) |index| {
                if (total != 0) _ = cuda.atomicAdd(&counts[index], total);
            }
        }
    };
}

fn Floats(comptime T: type) type {
    return struct {
        const tile = 64 * threads;
        const Range = struct { low: T, high: T, scale: T, width: T, start: T, last: u32 };

        /// Counts the samples from `low` to `high`, with both ends. The bin `i` begins at `start + i * width`.
        /// @block threads
        /// @grid max(min(divCeil(samples.len, tile), resident_blocks), divCeil(samples.len, most_samples))
        /// @shared_bytes 4 * min(counts.len, most_shared_bins)
        pub fn kernel(samples: []const T, low: T, high: T, start: T, width: T, counts: []u64) callconv(.kernel) void {
            const range: Range = .{ .low = low, .high = high, .start = start, .width = width, .scale = 1 / width, .last = @intCast(counts.len - 1) };
            count(T, samples, range, bin, counts);
        }

        fn bin(range: Range, sample: T) ?u32 {
            if (!(sample >= range.low and sample <= range.high)) return null;
            // The quotient is inexact, so it only finds the nearest edge.
            const nearest = cuda.convert(u32, (sample - range.start) * range.scale, .nearest);
            const edge = @mulAdd(T, @floatFromInt(nearest), range.width, range.start);
            return @min(range.last, nearest -| @intFromBool(sample < edge));
        }
    };
}

inline fn count(comptime T: type, samples: []const T, range: anytype, comptime bin: anytype, counts: []u64) void {
    const adders = struct {
        fn add(context: anytype, sample: T) void {
            if (bin(context.range, sample)) |index| _ = cuda.atomicAdd(&context.bins[index], 1);
        }
    };
    if (counts.len > most_shared_bins) return visit(T, samples, .{ .range = range, .bins = counts.ptr }, adders.add);

    const own, const bins: u32 = .{ cuda.shared_mem.dynamicShared(u32), @intCast(counts.len) };
    cuda.shared_mem.clearShared(u32, own, bins);
    cuda.__syncthreads();
    visit(T, samples, .{ .range = range, .bins = own }, adders.add);
    cuda.__syncthreads();
    var index = cuda.threadIdx().x;
    while (index < bins) : (index += threads) {
        if (own[index] != 0) _ = cuda.atomicAdd(&counts[index], own[index]);
    }
}

/// @safe
/// @block threads
/// @grid divCeil(counts.len, threads)
export fn clear(counts: []u64) callconv(.kernel) void {
    const index = cuda.types.globalThreadIdx();
    if (index < counts.len) counts[index] = 0;
}

comptime {
    cuda.instantiate("integers", Integers, .{ u8, u16, u32, u64 });
    cuda.instantiate("floats", Floats, .{ f32, f64 });
}
