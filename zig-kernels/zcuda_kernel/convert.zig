//! Conversions between floats and integers, by value or by bit pattern. All are pure.
//!
//! Unlike `@intFromFloat`, a conversion to an integer is defined for every input: it saturates. NaN gives 0 when an
//! `f32` is converted to a 32-bit integer. In other conversions, NaN gives the integer with only its top bit set.

const std = @import("std");
const bits = @import("bits.zig");
const reflect = @import("reflect.zig");
const target = @import("target.zig");

/// The rounding mode of `convert`, for a result that cannot be represented exactly.
pub const Rounding = enum {
    /// Rounds to nearest, with ties to even (CUDA's `_rn`).
    nearest,
    /// Rounds towards zero (CUDA's `_rz`).
    zero,
    /// Rounds towards positive infinity (CUDA's `_ru`).
    up,
    /// Rounds towards negative infinity (CUDA's `_rd`).
    down,
};

/// Converts between `f32`, `f64` and the integers of 32 and 64 bits: `convert(i32, x, .down)`.
pub inline fn convert(comptime To: type, x: anytype, comptime rounding: Rounding) To {
    const From = @TypeOf(x);
    const name = comptime "nvvm." ++ abbreviation(From) ++ "2" ++ abbreviation(To) ++ switch (rounding) {
        .nearest => ".rn",
        .zero => ".rz",
        .up => ".rp",
        .down => ".rm",
    };
    if (!reflect.isFloat(From) and !reflect.isFloat(To)) @compileError("'convert' needs a float on one side; use '@intCast' or '@truncate'");
    if (reflect.isFloat(From) and reflect.isFloat(To) and @sizeOf(To) >= @sizeOf(From)) return x;
    if (target.onGpu()) return target.intrinsic(name, To, .{x});
    return if (reflect.isFloat(To)) toFloat(To, x, rounding) else toInteger(To, x, rounding);
}

/// Rounds to the 10 bits of fraction that tensor cores take as `tf32`, with ties away from zero.
pub inline fn __float_to_tf32(x: f32) f32 {
    const word: u32 = @bitCast(x);
    const is_nan = word & 0x7fff_ffff > 0x7f80_0000;
    return @bitCast((if (is_nan) 0x7fff_ffff else word + 0x1000) & 0xffff_e000);
}

/// The high word of the bits of `x`.
pub inline fn __double2hiint(x: f64) i32 {
    return @truncate(@as(i64, @bitCast(x)) >> 32);
}

/// The low word of the bits of `x`.
pub inline fn __double2loint(x: f64) i32 {
    return @truncate(@as(i64, @bitCast(x)));
}

/// The `f64` whose bits are the words `high` and `low`.
pub inline fn __hiloint2double(high: i32, low: i32) f64 {
    return @bitCast(bits.joined(@bitCast(high), @bitCast(low)));
}

fn abbreviation(comptime T: type) []const u8 {
    return switch (T) {
        f32 => "f",
        f64 => "d",
        i32 => "i",
        u32 => "ui",
        i64, isize => "ll",
        u64, usize => "ull",
        else => @compileError("'convert' takes f32, f64 and integers of 32 and 64 bits, not '" ++ @typeName(T) ++ "'"),
    };
}

fn toInteger(comptime To: type, x: anytype, comptime rounding: Rounding) To {
    if (x != x) return if (@sizeOf(To) == 4 and @TypeOf(x) == f32) 0 else @bitCast(@as(reflect.Bits(To), 1 << (@bitSizeOf(To) - 1)));
    const whole: f128 = switch (rounding) {
        .nearest => if (@abs(x - @trunc(x)) == 0.5) 2 * @round(x / 2) else @round(x),
        .zero => @trunc(x),
        .up => @ceil(x),
        .down => @floor(x),
    };
    return @intFromFloat(@min(@max(whole, std.math.minInt(To)), std.math.maxInt(To)));
}

fn toFloat(comptime To: type, x: anytype, comptime rounding: Rounding) To {
    const exact: f128 = if (reflect.isFloat(@TypeOf(x))) x else @floatFromInt(x);
    const nearest: To = @floatCast(exact);
    const is_on_wrong_side = switch (rounding) {
        .nearest => false,
        .zero => @abs(nearest) > @abs(exact),
        .up => nearest < exact,
        .down => nearest > exact,
    };
    if (!is_on_wrong_side) return nearest;
    const magnitude: reflect.Bits(To) = @bitCast(nearest);
    return @bitCast(if (@abs(nearest) > @abs(exact)) magnitude - 1 else magnitude + 1);
}
