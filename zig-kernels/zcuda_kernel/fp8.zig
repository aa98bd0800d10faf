//! 8-bit floats. From sm_89 on, an instruction converts them; on older GPUs, integer operations do.

const software = @import("float/narrow.zig");
const target = @import("target.zig");

/// An 8-bit float with 4 bits of exponent and 3 of fraction. Its largest value is 448, and it has no infinity.
pub const F8E4M3 = extern struct {
    /// The raw bits of the float.
    bits: u8,

    /// Converts an `f32`, rounding to nearest. A number out of range, or an infinity, saturates to the largest finite
    /// value of the same sign.
    pub inline fn fromFloat(x: f32) F8E4M3 {
        return .{ .bits = narrow("e4m3", x) };
    }

    /// Converts to `f32`, exactly.
    pub inline fn toFloat(x: F8E4M3) f32 {
        return widen("e4m3", x.bits);
    }
};

/// An 8-bit float with 5 bits of exponent and 2 of fraction. Its largest finite value is 57,344.
pub const F8E5M2 = extern struct {
    /// The raw bits of the float.
    bits: u8,

    /// Converts an `f32`, rounding to nearest. A number out of range, or an infinity, saturates to the largest finite
    /// value of the same sign.
    pub inline fn fromFloat(x: f32) F8E5M2 {
        return .{ .bits = narrow("e5m2", x) };
    }

    /// Converts to `f32`, exactly.
    pub inline fn toFloat(x: F8E5M2) f32 {
        return widen("e5m2", x.bits);
    }
};

inline fn isNative() bool {
    return target.onGpu() and target.SM.atLeast(.sm_89) and !target.is_deterministic;
}

inline fn narrow(comptime format: []const u8, x: f32) u8 {
    if (!isNative()) return software.narrow(@field(software, format), x);
    return @truncate(asm ("cvt.rn.satfinite." ++ format ++ "x2.f32 %[pair], %[x], %[x];"
        : [pair] "=h" (-> u16),
        : [x] "f" (x),
    ));
}

inline fn widen(comptime format: []const u8, bits: u8) f32 {
    if (!isNative()) return software.widen(@field(software, format), bits);
    const pair = asm ("cvt.rn.f16x2." ++ format ++ "x2 %[pair], %[bits];"
        : [pair] "=r" (-> u32),
        : [bits] "h" (@as(u16, bits)),
    );
    return @as(f16, @bitCast(@as(u16, @truncate(pair))));
}
