//! Floats of 16 and 8 bits. All functions here are pure.
//!
//! `f16` and `Half2` work with Zig's operators and `@mulAdd`. `Bf16` has the range of an `f32`. Its arithmetic
//! functions round once, to nearest: they are one instruction from sm_80 on, and compute through `f32` on older GPUs.
//! All these types work in `load128`, loads with a cache hint, shuffles, reductions, scans and `printf`. The 16-bit
//! types also work in atomics.

const convert = @import("convert.zig");
const fp8 = @import("fp8.zig");
const target = @import("target.zig");

/// Two `f16` in one register. One instruction works on both.
pub const Half2 = @Vector(2, f16);

/// Converts two `f32` into a pair, rounding each to nearest.
pub inline fn half2(low: f32, high: f32) Half2 {
    return @floatCast(@Vector(2, f32){ low, high });
}

/// Converts between any two of Zig's floats, `Bf16`, `F8E4M3` and `F8E5M2`, rounding to nearest. It is meant for
/// generic kernels. An `f64` is first rounded to `f32` if `To` is `Bf16` or an 8-bit float.
pub inline fn cast(comptime To: type, x: anytype) To {
    const wide = if (@typeInfo(@TypeOf(x)) == .@"struct") x.toFloat() else x;
    return if (@typeInfo(To) == .@"struct") .fromFloat(@floatCast(wide)) else @floatCast(wide);
}

pub const F8E4M3 = fp8.F8E4M3;
pub const F8E5M2 = fp8.F8E5M2;

/// A bfloat16: a 16-bit float that is laid out as the high half of an `f32`.
pub const Bf16 = extern struct {
    /// The raw bits of the float.
    bits: u16,

    /// Converts an `f32`, rounding to nearest.
    pub inline fn fromFloat(x: f32) Bf16 {
        if (isNative() and !target.is_deterministic) return .{ .bits = asm ("cvt.rn.bf16.f32 %[result], %[x];"
            : [result] "=h" (-> u16),
            : [x] "f" (x),
        ) };
        const bits: u32 = @bitCast(x);
        return .{ .bits = if (x != x) 0x7fff else @truncate((bits +% 0x7fff +% ((bits >> 16) & 1)) >> 16) };
    }

    /// Converts to `f32`, exactly.
    pub inline fn toFloat(x: Bf16) f32 {
        return @bitCast(@as(u32, x.bits) << 16);
    }

    /// `a * b + c`.
    pub inline fn fma(a: Bf16, b: Bf16, c: Bf16) Bf16 {
        if (target.is_deterministic) @compileError("arithmetic on 'Bf16' is not allowed with 'float = \"deterministic\"'; compute in 'f32', with 'toFloat' and 'fromFloat'");
        if (!isNative()) return fromFloat(fmaToOdd(a.toFloat(), b.toFloat(), c.toFloat()));
        return .{ .bits = asm ("fma.rn.bf16 %[result], %[a], %[b], %[c];"
            : [result] "=h" (-> u16),
            : [a] "h" (a.bits),
              [b] "h" (b.bits),
              [c] "h" (c.bits),
        ) };
    }

    /// `a + b`.
    pub const add = Arithmetic(Bf16, 1).add;
    /// `a - b`.
    pub const sub = Arithmetic(Bf16, 1).sub;
    /// `a * b`.
    pub const mul = Arithmetic(Bf16, 1).mul;
};

/// Two `Bf16` in one register, the first in its low half, as `mma_bf16_f32` takes them.
pub const Bf16x2 = extern struct {
    /// The raw bits of both floats, with the first in the low 16 bits.
    bits: u32,

    /// Converts two `f32` into a pair, rounding each to nearest.
    pub inline fn fromFloats(low: f32, high: f32) Bf16x2 {
        if (!isNative() or target.is_deterministic) return init(.fromFloat(low), .fromFloat(high));
        return .{ .bits = asm ("cvt.rn.bf16x2.f32 %[result], %[high], %[low];"
            : [result] "=r" (-> u32),
            : [high] "f" (high),
              [low] "f" (low),
        ) };
    }

    /// Packs two `Bf16` into a pair.
    pub inline fn init(low: Bf16, high: Bf16) Bf16x2 {
        return .{ .bits = (@as(u32, high.bits) << 16) | low.bits };
    }

    /// The low half if `index` is 0, and the high half if it is 1.
    pub inline fn get(pair: Bf16x2, index: u1) Bf16 {
        return .{ .bits = @truncate(pair.bits >> 16 * @as(u5, index)) };
    }

    /// `a * b + c` in each half.
    pub inline fn fma(a: Bf16x2, b: Bf16x2, c: Bf16x2) Bf16x2 {
        if (!isNative() or target.is_deterministic) return init(a.get(0).fma(b.get(0), c.get(0)), a.get(1).fma(b.get(1), c.get(1)));
        return .{ .bits = asm ("fma.rn.bf16x2 %[result], %[a], %[b], %[c];"
            : [result] "=r" (-> u32),
            : [a] "r" (a.bits),
              [b] "r" (b.bits),
              [c] "r" (c.bits),
        ) };
    }

    /// `a + b` in each half.
    pub const add = Arithmetic(Bf16x2, 0x1_0001).add;
    /// `a - b` in each half.
    pub const sub = Arithmetic(Bf16x2, 0x1_0001).sub;
    /// `a * b` in each half.
    pub const mul = Arithmetic(Bf16x2, 0x1_0001).mul;
};

inline fn isNative() bool {
    return target.onGpu() and target.SM.atLeast(.sm_80);
}

/// Builds `add`, `sub` and `mul` on `fma`, the only one that sm_80 has. Multiplying a bit pattern by `each` repeats it
/// in every half of `T`.
fn Arithmetic(comptime T: type, comptime each: comptime_int) type {
    return struct {
        const one: T = .{ .bits = 0x3f80 * each };
        const minus_one: T = .{ .bits = 0xbf80 * each };
        const minus_zero: T = .{ .bits = 0x8000 * each };

        inline fn add(a: T, b: T) T {
            return a.fma(one, b);
        }

        inline fn sub(a: T, b: T) T {
            return b.fma(minus_one, a);
        }

        inline fn mul(a: T, b: T) T {
            return a.fma(b, minus_zero);
        }
    };
}

/// `a * b + c` rounded to odd: an inexact result becomes the neighbouring float whose last bit is 1. Rounding that to
/// `Bf16` gives the same as rounding the exact result once.
inline fn fmaToOdd(a: f32, b: f32, c: f32) f32 {
    const below, const above = if (target.onGpu()) [2]f32{
        target.intrinsic("nvvm.fma.rm.f", f32, .{ a, b, c }),
        target.intrinsic("nvvm.fma.rp.f", f32, .{ a, b, c }),
    } else around(@as(f64, a) * b, c);
    return if (@as(u32, @bitCast(below)) & 1 == 1) below else above;
}

/// The floats below and above the exact sum.
fn around(a: f64, b: f64) [2]f32 {
    const sum = a + b;
    const lost = if (@abs(a) > @abs(b)) b - (sum - a) else a - (sum - b);
    var bits: u64 = @bitCast(sum);
    if (@abs(lost) > 0 and bits & 1 == 0) bits = if ((lost > 0) == (sum > 0)) bits + 1 else bits - 1;
    const odd: f64 = @bitCast(bits);
    return .{ convert.convert(f32, odd, .down), convert.convert(f32, odd, .up) };
}
