//! How a buffer is shared out among blocks, warps and lanes.
//!
//! A block takes a tile, and each of its warps a strip of that. In each round, a warp's lanes take runs of elements
//! that lie side by side, so its loads are coalesced.

const cuda = @import("zcuda_kernel");

pub const threads = 256;
pub const warps = threads / cuda.warpSize;

/// What a thread holds at once. `scratch` in Rust counts on this and on `most_rounds`.
pub const bytes_per_thread = 96;
const most_rounds = 6;

pub inline fn lane() u32 {
    return cuda.threadIdx().x % cuda.warpSize;
}

pub inline fn warp() u32 {
    return cuda.threadIdx().x / cuda.warpSize;
}

pub fn Strip(comptime T: type) type {
    if (@sizeOf(T) == 0) @compileError("the elements must have a size, but '" ++ @typeName(T) ++ "' has none");
    if (@sizeOf(T) > 256) @compileError("an element can have at most 256 bytes, but '" ++ @typeName(T) ++ "' has more; split it into parts, with a buffer for each");
    return struct {
        /// The elements that a lane loads with one instruction.
        pub const run = if (16 % @sizeOf(T) == 0) @min(4, 16 / @sizeOf(T)) else 1;
        pub const rounds = @max(1, @min(most_rounds, bytes_per_thread / (run * @sizeOf(T))));
        pub const len = rounds * cuda.warpSize * @as(comptime_int, run);
        pub const Runs = [rounds][run]T;

        const run_align = if (16 % @sizeOf(T) == 0) @sizeOf([run]T) else @alignOf(T);

        /// LLVM would take an array apart, but moves a vector whole.
        const Whole = if (run_align >= 8 and run_align == @sizeOf([run]T)) @Vector(run_align / 4, u32) else [run]T;

        /// Where a run of this lane starts in the strip.
        pub inline fn offset(round: u32) u32 {
            return (round * cuda.warpSize + lane()) * run;
        }

        /// Whether the strip that starts at `first` is all within `x`, and aligned for wide accesses.
        pub inline fn isWhole(x: []const T, first: usize) bool {
            return first + len <= x.len and @intFromPtr(x.ptr) % run_align == 0;
        }

        pub inline fn loadWhole(x: []const T, first: usize) Runs {
            const source: [*]align(run_align) const Whole = @ptrCast(@alignCast(x.ptr + first + offset(0)));
            var runs: Runs = undefined;
            inline for (&runs, 0..) |*each, round| @as(*align(@alignOf(T)) Whole, @ptrCast(each)).* = source[round * cuda.warpSize];
            return runs;
        }

        /// `filler` stands for what lies beyond the end.
        pub inline fn load(x: []const T, first: usize, filler: T) Runs {
            if (isWhole(x, first)) return loadWhole(x, first);
            const own, const left = .{ x.ptr + first + offset(0), remaining(x.len, first) };
            var runs: Runs = undefined;
            inline for (&runs, 0..) |*each, round| {
                inline for (each, round * cuda.warpSize * run..) |*value, index| value.* = if (index < left) own[index] else filler;
            }
            return runs;
        }

        pub inline fn store(x: []T, first: usize, runs: Runs) void {
            const own = x.ptr + first + offset(0);
            if (isWhole(x, first)) {
                const target: [*]align(run_align) Whole = @ptrCast(@alignCast(own));
                inline for (&runs, 0..) |*each, round| target[round * cuda.warpSize] = @as(*align(@alignOf(T)) const Whole, @ptrCast(each)).*;
                return;
            }
            const left = remaining(x.len, first);
            inline for (runs, 0..) |each, round| {
                inline for (each, round * cuda.warpSize * run..) |value, index| {
                    if (index < left) own[index] = value;
                }
            }
        }

        /// The elements from this lane's first one to the end of the buffer, but no more than a strip.
        inline fn remaining(buffer_len: usize, first: usize) u32 {
            return @min(len, buffer_len -| (first + offset(0)));
        }
    };
}
