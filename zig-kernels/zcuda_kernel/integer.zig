//! Integer arithmetic beyond Zig's operators. All functions are pure, and all wrap on overflow.

const reflect = @import("reflect.zig");
const target = @import("target.zig");
const typed = @import("typed.zig").typed;

/// The high half of the product of two integers of any type.
pub inline fn mulhi(a: anytype, b: @TypeOf(a)) @TypeOf(a) {
    const int = @typeInfo(@TypeOf(a)).int;
    return @truncate((@as(@Int(int.signedness, 2 * int.bits), a) *% b) >> int.bits);
}

/// `|a - b| + c`, for integers of any type.
pub inline fn sad(a: anytype, b: @TypeOf(a), c: reflect.Bits(@TypeOf(a))) @TypeOf(c) {
    const T = @TypeOf(a);
    if (target.onGpu() and @bitSizeOf(T) == 32)
        return target.intrinsic(if (reflect.isSigned(T)) "nvvm.sad.i" else "nvvm.sad.ui", u32, .{ a, b, c });
    return @as(@TypeOf(c), @bitCast(if (a > b) a -% b else b -% a)) +% c;
}

/// `(a + b) >> 1` with no overflow, for integers of any type.
pub inline fn hadd(a: anytype, b: @TypeOf(a)) @TypeOf(a) {
    return (a & b) +% ((a ^ b) >> 1);
}

/// `(a + b + 1) >> 1` with no overflow, for integers of any type.
pub inline fn rhadd(a: anytype, b: @TypeOf(a)) @TypeOf(a) {
    return (a | b) -% ((a ^ b) >> 1);
}

/// `mulhi` of `i32`.
pub const __mulhi = typed(mulhi, fn (i32, i32) i32);
/// `mulhi` of `u32`.
pub const __umulhi = typed(mulhi, fn (u32, u32) u32);
/// `mulhi` of `i64`.
pub const __mul64hi = typed(mulhi, fn (i64, i64) i64);
/// `mulhi` of `u64`.
pub const __umul64hi = typed(mulhi, fn (u64, u64) u64);
/// `hadd` of `i32`.
pub const __hadd = typed(hadd, fn (i32, i32) i32);
/// `hadd` of `u32`.
pub const __uhadd = typed(hadd, fn (u32, u32) u32);
/// `rhadd` of `i32`.
pub const __rhadd = typed(rhadd, fn (i32, i32) i32);
/// `rhadd` of `u32`.
pub const __urhadd = typed(rhadd, fn (u32, u32) u32);
/// `sad` of `i32`.
pub const __sad = typed(sad, fn (i32, i32, u32) u32);
/// `sad` of `u32`.
pub const __usad = typed(sad, fn (u32, u32, u32) u32);

/// The product of the low 24 bits of `a` and of `b`, each taken as a signed number.
pub inline fn __mul24(a: i32, b: i32) i32 {
    return @as(i32, @as(i24, @truncate(a))) *% @as(i24, @truncate(b));
}

/// The product of the low 24 bits of `a` and of `b`.
pub inline fn __umul24(a: u32, b: u32) u32 {
    return (a & 0xff_ffff) *% (b & 0xff_ffff);
}

/// `c` plus the dot product of the four unsigned bytes of `a` and `b`.
pub inline fn __dp4a(a: u32, b: u32, c: u32) u32 {
    return if (target.onGpu()) target.intrinsic("nvvm.idp4a.u.u", u32, .{ a, b, c }) else dot(u8, u8, a, b, c);
}

/// `c` plus the dot product of the four signed bytes of `a` and `b`.
pub inline fn __dp4a_s32(a: i32, b: i32, c: i32) i32 {
    return if (target.onGpu()) target.intrinsic("nvvm.idp4a.s.s", i32, .{ a, b, c }) else dot(i8, i8, a, b, c);
}

/// `c` plus the dot product of the two halves of `a` and the two low bytes of `b`.
pub inline fn __dp2a_lo(a: u32, b: u32, c: u32) u32 {
    return if (target.onGpu()) target.intrinsic("nvvm.idp2a.u.u", u32, .{ a, b, false, c }) else dot(u16, u8, a, b, c);
}

/// `c` plus the dot product of the two halves of `a` and the two high bytes of `b`.
pub inline fn __dp2a_hi(a: u32, b: u32, c: u32) u32 {
    return if (target.onGpu()) target.intrinsic("nvvm.idp2a.u.u", u32, .{ a, b, true, c }) else dot(u16, u8, a, b >> 16, c);
}

inline fn dot(comptime A: type, comptime B: type, a: anytype, b: @TypeOf(a), c: @TypeOf(a)) @TypeOf(a) {
    var sum = c;
    inline for (0..32 / @bitSizeOf(A)) |n|
        sum +%= @as(@TypeOf(a), @as(A, @truncate(a >> n * @bitSizeOf(A)))) * @as(B, @truncate(b >> n * @bitSizeOf(B)));
    return sum;
}
