//! How two values are joined.

const std = @import("std");

/// `join` must be associative, and have no illegal behaviour for any two values.
pub fn Operator(comptime T: type) type {
    return struct {
        join: fn (T, T) T,
        /// Joined to a value from either side, it leaves that as it is.
        identity: T,
        /// Whether `join(a, b)` is always `join(b, a)`. That makes a reduction quicker.
        commutes: bool = false,
    };
}

pub const Named = enum { sum, min, max };

/// Integers wrap. `min` and `max` pass over a NaN, which is therefore their identity.
pub fn named(comptime T: type, comptime name: Named) Operator(T) {
    const is_float = @typeInfo(T) == .float;
    const join = struct {
        fn join(a: T, b: T) T {
            return switch (name) {
                .sum => if (is_float) a + b else a +% b,
                .min => @min(a, b),
                .max => @max(a, b),
            };
        }
    }.join;
    const identity: T = switch (name) {
        .sum => if (is_float) -0.0 else 0,
        .min => if (is_float) std.math.nan(T) else std.math.maxInt(T),
        .max => if (is_float) std.math.nan(T) else std.math.minInt(T),
    };
    return .{ .join = join, .identity = identity, .commutes = true };
}
