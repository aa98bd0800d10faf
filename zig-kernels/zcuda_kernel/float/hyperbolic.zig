//! The hyperbolic functions that `std.math` gets wrong for some arguments, or computes less exactly than CUDA.

const basics = @import("basics.zig");
const exp = @import("exp.zig");
const log = @import("log.zig");
const sigmoid = @import("sigmoid.zig");
const Format = basics.Format;
const Pair = basics.Pair;
const fma = basics.fma;

/// From this `x` on, e^-x is negligible beside e^x.
const far = 20;

pub fn sinh(comptime T: type, x: T) T {
    const size = @abs(x);
    if (size > far) {
        const ln2 = Pair(T).of(basics.ln2);
        return Format(T).withSignOf(x, exp.ofPair(T, Pair(T).plus(.{ .high = size, .low = 0 }, .{ .high = -ln2.high, .low = -ln2.low })));
    }
    const grown = expMinusOne(T, size);
    return Format(T).withSignOf(x, 0.5 * (grown.high + (grown.low + grown.over(plus(T, grown, 1)))));
}

pub fn tanh(comptime T: type, x: T) T {
    if (T == f32) return sigmoid.tanhf(x);
    const grown = expMinusOne(T, 2 * @abs(x));
    return Format(T).withSignOf(x, if (@abs(x) > far) 1 else grown.over(plus(T, grown, 2)));
}

pub fn acosh(comptime T: type, x: T) T {
    if (!(x >= 1)) return Format(T).nan;
    if (x > 1 << 28) return if (x == Format(T).infinity) x else log.precise(T, x).plus(.of(basics.ln2)).rounded();
    const above = x - 1;
    const argument = plus(T, .{ .high = above + @sqrt(fma(above, above, 2 * above)), .low = 0 }, 1);
    const logarithm = log.precise(T, argument.high);
    return logarithm.high + (logarithm.low + argument.low / argument.high);
}

/// For an `a` that is not negative.
inline fn plus(comptime T: type, a: Pair(T), b: T) Pair(T) {
    const main = Pair(T).sum(@max(a.high, b), @min(a.high, b));
    return .{ .high = main.high, .low = main.low + a.low };
}

/// e^x - 1, for an `x` that is not negative, and too small to overflow.
inline fn expMinusOne(comptime T: type, x: T) Pair(T) {
    const F = Format(T);
    const ln2 = Pair(T).of(basics.ln2);
    const shifted = fma(x, basics.log2e, F.rounder);
    const doublings = shifted - F.rounder;
    const r = fma(doublings, -ln2.high, x);
    const small = doublings * -ln2.low;

    const start = Pair(T).plus(.{ .high = r, .low = 0 }, .product(0.5 * r, r));
    const rest = r * r * r * basics.polynomial(r, basics.factorials(T, 3, 1, 1, if (T == f32) 6 else 12));
    const of_r = Pair(T).sum(start.high, start.low + fma(small, 1 + (start.high + rest), rest));
    const power = F.powerOfTwo(@bitCast(@as(u32, @truncate(F.bits(shifted) -% F.bits(F.rounder)))));
    const total = Pair(T).sum(power, -1).plus(.{ .high = power * of_r.high, .low = power * of_r.low });
    return .sum(total.high, total.low);
}
