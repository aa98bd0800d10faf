//! Logarithms and powers, of `f32` or `f64`.

const basics = @import("basics.zig");
const exp = @import("exp.zig");
const Format = basics.Format;
const Pair = basics.Pair;
const fma = basics.fma;

pub fn log(comptime T: type, x: T) T {
    if (T == f64) return orSpecial(T, x, precise(T, x).rounded());
    const parts = split(T, x, 2.0 / 3.0);
    const f = parts.mantissa - 1;
    return orSpecial(T, x, fma(parts.exponent, basics.ln2, fma(tail(f), f, f)));
}

pub fn log2(comptime T: type, x: T) T {
    return inBase(T, x, basics.log2e, 1);
}

pub fn log10(comptime T: type, x: T) T {
    return inBase(T, x, basics.log10e, basics.ln2 * basics.log10e);
}

inline fn inBase(comptime T: type, x: T, comptime of_e: comptime_float, comptime of_2: comptime_float) T {
    const factor = Pair(T).of(of_e);
    if (T == f64) return orSpecial(T, x, precise(T, x).times(factor).rounded());
    const parts = split(T, x, 2.0 / 3.0);
    const f = parts.mantissa - 1;
    var of_mantissa = Pair(T).product(f, factor.high);
    of_mantissa.low = fma(fma(tail(f), factor.high, factor.low), f, of_mantissa.low);
    return orSpecial(T, x, Pair(T).of(of_2).scaled(parts.exponent).plus(of_mantissa).rounded());
}

/// The polynomial p in ln(1 + f) = f + f · p. It is a minimax fit of the relative error, for f within ±1/3.
inline fn tail(f: f32) f32 {
    return f * basics.polynomial(f, [_]f32{
        -0.5,         3.3333215e-1,   -2.4999805e-1, 2.001043e-1,   -1.6680248e-1,
        1.4005668e-1, -1.21868856e-1, 1.3984945e-1,  -1.2882249e-1,
    });
}

/// As C's `pow`, with all its special cases.
pub fn pow(comptime T: type, x: T, y: T) T {
    const F = Format(T);
    var magnitude = exp.ofPair(T, precise(T, @abs(x)).scaled(y));
    if (x > 0 and x < F.infinity and @abs(y) < F.infinity) {
        @branchHint(.likely);
        return magnitude;
    }

    if (y == 0 or x == 1 or (x == -1 and @abs(y) == F.infinity)) return 1;
    if (x != x or y != y) return x + y;
    if (x == 0 or @abs(x) == F.infinity or @abs(y) == F.infinity) {
        magnitude = if ((@abs(x) < 1) == (y < 0)) F.infinity else 0;
    } else if (@trunc(y) != y) return F.nan;
    const is_odd = @abs(y - 2 * @trunc(0.5 * y)) == 1;
    return if (is_odd) F.withSignOf(x, magnitude) else magnitude;
}

/// `result` if `x` is positive and finite, and otherwise the logarithm's special value.
inline fn orSpecial(comptime T: type, x: T, result: T) T {
    const F = Format(T);
    // Times infinity, a negative number plus infinity is NaN, and the others stay.
    const special = if (x == 0) -F.infinity else fma(x, F.infinity, F.infinity);
    return if (x > 0 and x < F.infinity) result else special;
}

/// x = mantissa · 2^exponent, with the mantissa from `least` up to twice that.
inline fn split(comptime T: type, x: T, comptime least: T) struct { mantissa: T, exponent: T } {
    const F = Format(T);
    const is_subnormal = x < F.smallest_normal;
    const bits = F.bits(if (is_subnormal) x * (1 << F.fraction_bits) else x);
    const scale: F.Signed = @bitCast((bits -% F.bits(least)) & ~@as(F.Bits, (1 << F.fraction_bits) - 1));
    return .{
        .mantissa = @bitCast(bits -% @as(F.Bits, @bitCast(scale))),
        .exponent = fma(@as(T, @floatFromInt(scale)), F.powerOfTwo(-F.fraction_bits), if (is_subnormal) -F.fraction_bits else 0),
    };
}

/// The natural logarithm, with some ten bits more than `T` has, which a power needs.
///
/// With s = (m - 1) / (m + 1), ln m = 2 (s + s³/3 + s⁵/5 + …).
pub inline fn precise(comptime T: type, x: T) Pair(T) {
    const parts = split(T, x, 0.7071067811865476);
    const f = parts.mantissa - 1;
    const inverse = basics.approximateReciprocal(parts.mantissa + 1);
    const high = f * inverse;
    const s: Pair(T) = .{ .high = high, .low = fma(-high, f, fma(high, -2, f)) * inverse };

    const later_terms = comptime terms: {
        var terms: [if (T == f32) 4 else 11]T = undefined;
        for (&terms, 0..) |*term, index| term.* = 2.0 / @as(T, 2 * index + 5);
        break :terms terms;
    };
    const square = s.times(s);
    const first_term = Pair(T).of(2.0 / 3.0);
    var factor = Pair(T).sum(first_term.high, square.high * basics.polynomial(square.high, later_terms));
    factor.low += first_term.low;
    const of_mantissa = Pair(T).plus(.{ .high = 2 * s.high, .low = 2 * s.low }, square.times(s).times(factor));

    return Pair(T).of(basics.ln2).scaled(parts.exponent).plus(of_mantissa);
}
