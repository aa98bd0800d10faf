//! Sine, cosine and tangent, of `f32` or `f64`.
//!
//! Each function reduces its argument by whole quarter turns (π/2), and evaluates a polynomial on the remainder. The
//! coefficients for `f32` are minimax fits of the relative error; those for `f64` come from the Taylor series.

const basics = @import("basics.zig");
const Format = basics.Format;
const Pair = basics.Pair;
const fma = basics.fma;
const polynomial = basics.polynomial;

pub fn sin(comptime T: type, x: T) T {
    const angle = reduce(T, x, .rounded);
    return onCircle(T, angle.rest.high, angle.quarters);
}

pub fn cos(comptime T: type, x: T) T {
    const angle = reduce(T, x, .rounded);
    return onCircle(T, angle.rest.high, angle.quarters +% 1);
}

pub fn tan(comptime T: type, x: T) T {
    const angle = reduce(T, x, .precise);
    const r = angle.rest;
    const square = Pair(T).product(r.high, r.high);
    const z = square.high;
    const sine = Pair(T).sum(r.high, fma(sineTail(z) * z, r.high, fma(r.low, -0.5 * z, r.low)));
    const start = Pair(T).sum(1, -0.5 * z);
    const cosine = Pair(T).sum(start.high, fma(cosineTail(z) * z, z, start.low - fma(r.high, r.low, 0.5 * square.low)));

    const is_odd = angle.quarters & 1 == 1;
    const above, const below = if (is_odd) .{ cosine, sine } else .{ sine, cosine };
    const quotient = above.over(below);
    return if (x == 0) x else if (is_odd) -quotient else quotient;
}

/// The polynomial p in sin r = r + r³ · p, where z = r².
inline fn sineTail(z: anytype) @TypeOf(z) {
    if (@TypeOf(z) == f32) return polynomial(z, [_]f32{ -1.6666655e-1, 8.332187e-3, -1.9517816e-4 });
    return -polynomial(z, basics.factorials(f64, 3, 2, -1, 8));
}

/// The polynomial p in cos r = 1 - z/2 + z² · p.
inline fn cosineTail(z: anytype) @TypeOf(z) {
    if (@TypeOf(z) == f32) return polynomial(z, [_]f32{ 4.1666646e-2, -1.3887301e-3, 2.4430661e-5 });
    return polynomial(z, basics.factorials(f64, 4, 2, -1, 7));
}

/// The sine of `r` plus a number of quarter turns.
inline fn onCircle(comptime T: type, r: T, quarters: u32) T {
    const z = r * r;
    // Adding zero to the cube keeps the sign of sin(-0).
    const sine = fma(sineTail(z), fma(z, r, 0), r);
    const cosine = fma(fma(cosineTail(z), z, -0.5), z, 1);
    const value = if (quarters & 1 == 0) sine else cosine;
    return if (quarters & 2 == 0) value else -value;
}

fn Angle(comptime T: type) type {
    return struct { quarters: u32, rest: Pair(T) };
}

inline fn reduce(comptime T: type, x: T, comptime precision: enum { rounded, precise }) Angle(T) {
    // π/2 in three parts. All are positive, so that -0 stays -0.
    const parts = switch (T) {
        f32 => [_]f32{ 0x1.921fb4p0, 0x1.4442dp-24, 0x1.846988p-48 },
        else => [_]f64{ 0x1.921fb54442d18p0, 0x1.1a62633145c06p-54, 0x1.c1cd129024e08p-107 },
    };
    if (@abs(x) > (if (T == f32) 0x1p15 else 0x1p30)) {
        @branchHint(.unlikely);
        const quarters, const high, const low = reduceHuge(T, x);
        return .{ .quarters = @intFromFloat(quarters), .rest = .{ .high = high, .low = low } };
    }
    const shifted = fma(x, 1.0 / basics.half_pi, Format(T).rounder);
    const count = shifted - Format(T).rounder;
    const first = fma(count, -parts[0], x);
    const high = fma(count, -parts[2], fma(count, -parts[1], first));
    var low: T = 0;
    if (precision == .precise) {
        const second = Pair(T).product(count, parts[1]);
        const difference = first - second.high;
        const taken = first - difference;
        const lost = (first - (difference + taken)) + (taken - second.high);
        low = fma(count, -parts[2], (difference - high) + (lost - second.low));
    }
    return .{ .quarters = @truncate(Format(T).bits(shifted)), .rest = .{ .high = high, .low = low } };
}

/// The first 1280 bits of 2/π, after 64 zeros, in words from the highest.
const two_over_pi = words: {
    const all = 0xa2f9836e4e441529fc2757d1f534ddc0db6295993c439041fe5163abdebbc561b7246e3a424dd2e006492eea09d1921cfe1deb1cb129a73ee88235f52ebb4484e99c7026b45f7e413991d639835339f49c845f8bbdf9283b1ff897ffde05980fef2f118b5a0a6d1f6d367ecf27cb09b74f463f669e5fea2d7527bac7ebe5f17b3d0739f78a5292ea6bfb5fb11f8d5d0856033046fc7b6babf0cfbc209af4361d;
    var words: [21]u64 = undefined;
    for (&words, 0..) |*word, index| word.* = (all >> 64 * (20 - index)) & 0xffff_ffff_ffff_ffff;
    break :words words;
};

/// Payne and Hanek's method: only a window of 2/π matters, since the bits before it give whole
/// turns. The quarters and the rest come as a vector, which needs no stack.
noinline fn reduceHuge(comptime T: type, x: T) @Vector(3, T) {
    @setRuntimeSafety(false);
    const F = Format(T);
    if (@abs(x) == F.infinity) return .{ 0, F.nan, F.nan };
    const words = if (T == f32) 2 else 3;
    const Window = @Int(.unsigned, 64 * words);

    const mantissa = (F.bits(x) & ((1 << F.fraction_bits) - 1)) | 1 << F.fraction_bits;
    const exponent: u32 = @intCast(F.bits(@abs(x)) >> F.fraction_bits);
    const start = exponent + (64 - 2) - (F.bias + F.fraction_bits);
    const shift: u6 = @truncate(start);
    var window: Window = 0;
    inline for (0..words) |index| {
        const pair = two_over_pi[start / 64 + index ..][0..2];
        window = window << 64 | (pair[0] << shift | pair[1] >> 1 >> (63 - shift));
    }

    // Two bits of quarter turns, then their fraction. A fraction of a half or more counts back from the next quarter.
    const product = window *% mantissa;
    const counts_back = product >> (64 * words - 3) & 1 == 1;
    const quarters = @as(u32, @intCast(product >> (64 * words - 2))) + @intFromBool(counts_back);
    const fraction = if (counts_back) 0 -% (product << 2) else product << 2;

    const zeros = @clz(fraction);
    const digits = F.fraction_bits + 1;
    const leading = fraction << @intCast(zeros) >> (64 * words - 2 * digits);
    const scale = -@as(i32, zeros) - digits;
    const turns: Pair(T) = .{
        .high = @as(T, @floatFromInt(@as(F.Bits, @intCast(leading >> digits)))) * F.powerOfTwo(scale),
        .low = @as(T, @floatFromInt(@as(F.Bits, @intCast(leading & ((1 << digits) - 1))))) * F.powerOfTwo(scale - digits),
    };
    const unrounded = turns.times(.of(basics.half_pi));
    const rest = Pair(T).sum(unrounded.high, unrounded.low);
    const sign: T = if (counts_back == (x < 0)) 1 else -1;
    return .{ @floatFromInt((if (x < 0) 0 -% quarters else quarters) & 3), sign * rest.high, sign * rest.low };
}
