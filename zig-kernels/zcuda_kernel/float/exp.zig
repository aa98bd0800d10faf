//! Exponentials, of `f32` or `f64`.

const basics = @import("basics.zig");
const target = @import("../target.zig");
const Format = basics.Format;
const Pair = basics.Pair;
const fma = basics.fma;
const saturate = @import("../math.zig").__saturatef;

pub fn exp(comptime T: type, x: T) T {
    if (T == f64 or target.is_deterministic) return ofPair(T, .{ .high = x, .low = 0 });
    // The power of two is kept a normal number, and the hardware's `ex2` handles the remainder, so that overflow,
    // underflow and NaN need no special cases.
    const log2e = Pair(f32).of(basics.log2e);
    // Clamping to 2^-126 … 2^127 costs nothing, since it is done by saturating the first product.
    const share = saturate(fma(x, basics.log2e / 253.0, 126.0 / 253.0));
    const shifted = fma(share, 253, Format(f32).rounder + 1);
    const doublings = shifted - (Format(f32).rounder + 127);
    const rest = fma(x, log2e.low, fma(x, log2e.high, -doublings));
    return basics.approximateExp2(rest) * @as(f32, @bitCast(Format(f32).bits(shifted) << 23));
}

pub fn exp2(comptime T: type, x: T) T {
    const limit = Format(T).bias + 2 * Format(T).fraction_bits;
    const bounded = if (@abs(x) > limit) Format(T).withSignOf(x, limit) else x;
    const shifted = bounded + Format(T).rounder;
    const rest = bounded - (shifted - Format(T).rounder);
    const ln2 = Pair(T).of(basics.ln2);
    return scaled(T, fma(rest, ln2.high, rest * ln2.low), shifted);
}

pub inline fn ofPair(comptime T: type, x: Pair(T)) T {
    const ln2 = Pair(T).of(basics.ln2);
    const shifted = fma(x.high, basics.log2e, Format(T).rounder);
    const doublings = shifted - Format(T).rounder;
    const rest = fma(doublings, -ln2.high, x.high) + fma(doublings, -ln2.low, x.low);
    const beyond: T = if (x.high < 0) 0 else Format(T).infinity;
    return if (@abs(x.high) > Format(T).bias) beyond else scaled(T, rest, shifted);
}

/// e to the small power `r`, times 2 to the integer in the low bits of `shifted`.
inline fn scaled(comptime T: type, r: T, shifted: T) T {
    const F = Format(T);
    const power = basics.polynomial(r, basics.factorials(T, 0, 1, 1, if (T == f32) 8 else 14));
    const doublings: i32 = @bitCast(@as(u32, @truncate(F.bits(shifted) -% F.bits(F.rounder))));
    // In two steps, since one power of two may not be a normal number.
    return power * F.powerOfTwo(doublings >> 1) * F.powerOfTwo(doublings -% (doublings >> 1));
}
