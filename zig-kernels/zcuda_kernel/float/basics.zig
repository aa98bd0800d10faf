//! The building blocks of the math routines. On the host and at compile time, exact functions replace the GPU's
//! approximate instructions.

const target = @import("../target.zig");

pub const ln2 = 0.693147180559945309417232121458176568;
pub const log2e = 1.442695040888963407359924681001892137;
pub const log10e = 0.434294481903251827651128918916605082;
pub const half_pi = 1.570796326794896619231321691639751442;

/// The layout of `f32` or `f64`.
pub fn Format(comptime T: type) type {
    return struct {
        pub const Bits = @Int(.unsigned, @bitSizeOf(T));
        pub const Signed = @Int(.signed, @bitSizeOf(T));
        pub const fraction_bits = if (T == f32) 23 else 52;
        pub const bias = if (T == f32) 127 else 1023;
        pub const sign: Bits = 1 << (@bitSizeOf(T) - 1);
        pub const infinity: T = powerOfTwo(bias + 1);
        pub const nan: T = @bitCast(~sign);
        pub const smallest_normal: T = powerOfTwo(1 - bias);
        /// Adding this rounds a small number to an integer, which is then in the low bits.
        pub const rounder: T = 3 << (fraction_bits - 1);

        pub inline fn bits(x: T) Bits {
            return @bitCast(x);
        }

        pub inline fn powerOfTwo(exponent: i32) T {
            return @bitCast(@as(Signed, exponent +% bias) << fraction_bits);
        }

        /// The non-negative `magnitude`, with the sign of `x`.
        pub inline fn withSignOf(x: T, magnitude: T) T {
            return @bitCast(bits(magnitude) | (bits(x) & sign));
        }
    };
}

pub inline fn fma(a: anytype, b: @TypeOf(a), c: @TypeOf(a)) @TypeOf(a) {
    return if (target.is_deterministic) unfusedFma(@TypeOf(a), a, b, c) else @mulAdd(@TypeOf(a), a, b, c);
}

/// `a * b + c` without an FMA instruction, by Dekker's exact product and Knuth's exact sum. The result is exact if it
/// is representable, and otherwise very nearly the same as rounding once.
pub fn unfusedFma(comptime T: type, a: T, b: T, c: T) T {
    const x, const y = .{ halves(T, a), halves(T, b) };
    const product = a * b;
    const product_error = x.high * y.high - product + x.high * y.low + x.low * y.high + x.low * y.low;
    const sum = product + c;
    const taken = sum - product;
    const lost = (product - (sum - taken)) + (c - taken) + product_error;
    // With an infinity, `lost` is NaN. Adding a `lost` of zero would drop the sign of -0.
    return if (@abs(lost) > 0 and @abs(lost) < Format(T).infinity) sum + lost else sum;
}

/// Splits `x` into two numbers with half the digits each, so that their products are exact.
inline fn halves(comptime T: type, x: T) Pair(T) {
    const F = Format(T);
    const dropped = F.fraction_bits / 2 + 1;
    const high: T = @bitCast((F.bits(x) +% (1 << (dropped - 1))) >> dropped << dropped);
    return .{ .high = high, .low = x - high };
}

/// Evaluates a polynomial. The coefficients go from the lowest power to the highest.
pub inline fn polynomial(x: anytype, comptime coefficients: anytype) @TypeOf(x) {
    var sum: @TypeOf(x) = coefficients[coefficients.len - 1];
    inline for (2..coefficients.len + 1) |from_end| {
        const coefficient = coefficients[coefficients.len - from_end];
        // Only the last step's rounding counts for much.
        sum = if (target.is_deterministic and from_end < coefficients.len) sum * x + coefficient else fma(sum, x, coefficient);
    }
    return sum;
}

/// `count` terms of a Taylor series: 1/first!, sign/(first + step)!, sign²/(first + 2 step)!, …
pub inline fn factorials(comptime T: type, comptime first: u8, comptime step: u8, comptime sign: i2, comptime count: u8) [count]T {
    comptime {
        var terms: [count]T = undefined;
        var term: f128 = 1;
        for (1..first + 1) |n| term /= n;
        for (&terms, 0..) |*slot, index| {
            slot.* = @floatCast(term);
            for (1..step + 1) |n| term /= first + index * step + n;
            term *= sign;
        }
        return terms;
    }
}

/// A number with twice the precision of `T`, held as the sum `high + low`.
pub fn Pair(comptime T: type) type {
    return struct {
        high: T,
        low: T,

        pub inline fn of(comptime value: comptime_float) @This() {
            const high: T = comptime @floatCast(@as(f128, value));
            return .{ .high = high, .low = comptime @floatCast(@as(f128, value) - high) };
        }

        /// Exact if `large` is zero, or no smaller than `small`.
        pub inline fn sum(large: T, small: T) @This() {
            const high = large + small;
            return .{ .high = high, .low = large - high + small };
        }

        /// The exact product.
        pub inline fn product(a: T, b: T) @This() {
            const high = a * b;
            return .{ .high = high, .low = fma(a, b, -high) };
        }

        pub inline fn times(a: @This(), b: @This()) @This() {
            const main = product(a.high, b.high);
            return .{ .high = main.high, .low = fma(a.high, b.low, fma(a.low, b.high, main.low)) };
        }

        pub inline fn scaled(a: @This(), b: T) @This() {
            const main = product(a.high, b);
            return .{ .high = main.high, .low = fma(a.low, b, main.low) };
        }

        /// The sum, where `small` must be the smaller of the two.
        pub inline fn plus(large: @This(), small: @This()) @This() {
            const main = sum(large.high, small.high);
            return .{ .high = main.high, .low = main.low + (large.low + small.low) };
        }

        pub inline fn over(a: @This(), b: @This()) T {
            const inverse = 1 / b.high;
            const first = a.high * inverse;
            return fma(fma(-first, b.low, fma(-first, b.high, a.high) + a.low), inverse, first);
        }

        pub inline fn rounded(pair: @This()) T {
            return pair.high + pair.low;
        }
    };
}

/// Within 2 ULP, for a result that is not subnormal.
pub inline fn approximateExp2(x: f32) f32 {
    if (target.is_deterministic) return @import("exp.zig").exp2(f32, x);
    return if (target.onGpu()) target.intrinsic("nvvm.ex2.approx.ftz.f", f32, .{x}) else @exp2(x);
}

/// Within 1 ULP, if neither the result nor `x` is subnormal.
pub inline fn approximateReciprocal(x: anytype) @TypeOf(x) {
    return if (target.onGpu() and !target.is_deterministic and @TypeOf(x) == f32) target.intrinsic("nvvm.rcp.approx.ftz.f", f32, .{x}) else 1 / x;
}
