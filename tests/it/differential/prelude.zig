//! What the random cases call. With these, every operation has exactly one right result.

const std = @import("std");

fn isFloat(comptime T: type) bool {
    return @typeInfo(T) == .float;
}

fn Unsigned(comptime T: type) type {
    return @Int(.unsigned, @bitSizeOf(T));
}

fn fromWord(comptime T: type, word: u64) T {
    // Most patterns of bits are huge or tiny as a float.
    if (comptime isFloat(T)) if (word & 0x30 != 0) return @as(T, @floatFromInt(@as(i10, @bitCast(@as(u10, @truncate(word >> 6)))))) / 7;
    return @bitCast(@as(Unsigned(T), @truncate(@as(u256, word) * 0x1_0000_0000_0000_0001_0000_0000_0000_0001)));
}

/// A NaN's bits differ between processors.
fn toWord(x: anytype) u64 {
    if (x != x) return 0x7ff;
    const bits: u256 = @as(Unsigned(@TypeOf(x)), @bitCast(x));
    return @truncate(bits ^ (bits >> 64) *% 3 ^ (bits >> 128) *% 5);
}

fn convert(comptime T: type, x: anytype) T {
    const From = @TypeOf(x);
    // The host has the fault that the `wide_integers` pass mends on the device.
    if (comptime isFloat(T) and T != f64 and @bitSizeOf(From) > 128) if (@abs(x) >= 1 << 128) return if (x < 0) -std.math.inf(T) else std.math.inf(T);
    if (comptime isFloat(T)) return if (comptime isFloat(From)) @floatCast(x) else @floatFromInt(x);
    if (comptime isFloat(From)) {
        const limit: f64 = 1 << (@bitSizeOf(T) - 1);
        return if (@abs(x) < limit and (x >= 0 or @typeInfo(T).int.signedness == .signed)) @intFromFloat(x) else 0;
    }
    return @bitCast(@as(Unsigned(T), @truncate(@as(u256, @bitCast(@as(i256, x))))));
}

fn divisor(x: anytype) @TypeOf(x) {
    return if (x == 0 or x == -1) 3 else x;
}

fn shift(x: anytype) std.math.Log2Int(@TypeOf(x)) {
    return @intCast(toWord(x) % @bitSizeOf(@TypeOf(x)));
}

/// Which of two zeros is the smaller is left open.
fn unsignedZero(x: anytype) @TypeOf(x) {
    return if (x == 0) 0 else x;
}

/// So is what `@min` makes of a signalling NaN.
fn quiet(x: anytype) @TypeOf(x) {
    return if (x != x) 1 else x;
}

/// The address keeps a literal from being folded by Zig, which would refuse an overflow.
inline fn hidden(comptime T: type, x: T) T {
    var copy = x;
    return (&copy).*;
}
