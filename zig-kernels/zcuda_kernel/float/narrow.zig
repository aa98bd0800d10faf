//! Converts to and from floats of 16 and 8 bits by integer operations, for builds that cannot use a conversion
//! instruction.

const std = @import("std");

/// An IEEE-like format with a sign bit.
pub const Format = struct {
    Bits: type,
    fraction_bits: comptime_int,
    bias: comptime_int,
    /// The bits of the largest finite number.
    largest: comptime_int,
    /// Whether the bit pattern just above `largest` is infinity. All other patterns above `largest` are NaN.
    has_infinity: bool,
    /// Whether a number that is too large becomes `largest`.
    saturates: bool,
};

pub const half: Format = .{ .Bits = u16, .fraction_bits = 10, .bias = 15, .largest = 0x7bff, .has_infinity = true, .saturates = false };
pub const e4m3: Format = .{ .Bits = u8, .fraction_bits = 3, .bias = 7, .largest = 0x7e, .has_infinity = false, .saturates = true };
pub const e5m2: Format = .{ .Bits = u8, .fraction_bits = 2, .bias = 15, .largest = 0x7b, .has_infinity = true, .saturates = true };

/// Rounds an `f32` or an `f64` to nearest, with ties to even.
pub inline fn narrow(comptime format: Format, x: anytype) format.Bits {
    const T = @TypeOf(x);
    const Wide = @Int(.unsigned, @bitSizeOf(T));
    const fraction_bits = std.math.floatMantissaBits(T);
    const sign_bit = 1 << (@bitSizeOf(format.Bits) - 1);
    const bits: Wide = @bitCast(x);
    const size = bits & std.math.maxInt(Wide) >> 1;
    if (size > @as(Wide, @bitCast(std.math.inf(T)))) return sign_bit - 1;

    // Below the smallest normal number, each step of the exponent drops one more bit.
    const least_exponent = std.math.floatExponentMax(T) - format.bias + 1;
    const exponent = size >> fraction_bits;
    const significand = size & (1 << fraction_bits) - 1 | 1 << fraction_bits;
    const dropped: std.math.Log2Int(Wide) = @intCast(@min(fraction_bits - format.fraction_bits + (least_exponent -| exponent), fraction_bits + 2));
    const rounded = (significand + (@as(Wide, 1) << dropped - 1) - 1 + (significand >> dropped & 1)) >> dropped;

    // The significand's leading bit, or a carry out of it, adds to the exponent.
    const result = ((exponent -| least_exponent) << format.fraction_bits) + rounded;
    const sign: format.Bits = if (bits != size) sign_bit else 0;
    return sign | @as(format.Bits, @intCast(@min(result, format.largest + @as(Wide, @intFromBool(!format.saturates)))));
}

/// Converts to `f32`, exactly.
pub inline fn widen(comptime format: Format, bits: format.Bits) f32 {
    const size: u32 = bits & std.math.maxInt(format.Bits) >> 1;
    if (size > format.largest + @as(u32, @intFromBool(format.has_infinity))) return @bitCast(@as(u32, 0x7fff_ffff));
    const step = 1.0 / @as(comptime_float, 1 << (format.bias - 1 + format.fraction_bits));
    const wide: u32 = if (size > format.largest)
        0x7f80_0000
    else if (size >> format.fraction_bits == 0)
        @bitCast(@as(f32, @floatFromInt(size)) * step)
    else
        (size << 23 - format.fraction_bits) + (127 - format.bias << 23);
    return @bitCast(wide | @as(u32, @intFromBool(bits != size)) << 31);
}
