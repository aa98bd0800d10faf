//! Counting, finding and moving bits. All are pure.

const reflect = @import("reflect.zig");
const target = @import("target.zig");
const typed = @import("typed.zig").typed;

/// The number of bits that are set, in any type of 4 or 8 bytes.
pub inline fn popcount(x: anytype) u32 {
    return @popCount(word("popcount", x));
}

/// The number of zeros above the highest set bit, in any type of 4 or 8 bytes; 32 or 64 for zero.
pub inline fn clz(x: anytype) u32 {
    return @clz(word("clz", x));
}

/// The position of the lowest set bit, counted from 1, in any type of 4 or 8 bytes; 0 for zero.
pub inline fn ffs(x: anytype) u32 {
    const bits = word("ffs", x);
    return if (bits == 0) 0 else @as(u32, @ctz(bits)) + 1;
}

/// `x` with its bits in reverse order, for integers and floats of 4 or 8 bytes.
pub inline fn brev(x: anytype) @TypeOf(x) {
    return @bitCast(@bitReverse(@as(reflect.Bits(@TypeOf(x)), @truncate(word("brev", x)))));
}

/// Extracts `width` bits of a 32- or 64-bit integer, from bit `offset` up, and zero-extends them. `offset` and `width`
/// are taken modulo the integer's size in bits.
pub inline fn bitExtract(x: anytype, offset: u32, width: u32) @TypeOf(x) {
    const bits = word("bitExtract", x);
    return @bitCast((bits >> @truncate(offset)) & lowBits(@TypeOf(bits), width));
}

/// `x`, a 32- or 64-bit integer, with the low `width` bits of `field` inserted at bit `offset`. `offset` and `width`
/// are taken modulo the integer's size in bits.
pub inline fn bitInsert(x: anytype, field: @TypeOf(x), offset: u32, width: u32) @TypeOf(x) {
    const bits = word("bitInsert", x);
    const mask = lowBits(@TypeOf(bits), width) << @truncate(offset);
    return @bitCast((bits & ~mask) | ((word("bitInsert", field) << @truncate(offset)) & mask));
}

/// The position of the `offset`th set bit of a 32- or 64-bit `mask`. The search starts at bit `base` itself and goes
/// upwards, or downwards if `offset` is negative. An `offset` of 0 tests only bit `base`. If there is no such bit, the
/// result is 0xffffffff.
pub inline fn fns(mask: anytype, base: u32, offset: i32) u32 {
    const bits = word("fns", mask);
    if (target.onGpu() and @TypeOf(bits) == u32) return target.intrinsic("nvvm.fns", u32, .{ bits, base, offset });
    const last = @bitSizeOf(@TypeOf(bits)) - 1;
    if (base > last) return none;
    if (offset == 0) return if ((bits >> @truncate(base)) & 1 == 1) base else none;

    var ahead = if (offset > 0) bits >> @truncate(base) else @bitReverse(bits) >> @truncate(last - base);
    var skipped: u32 = 1;
    while (skipped < @abs(offset) and ahead != 0) : (skipped += 1) ahead &= ahead - 1;
    return if (ahead == 0) none else if (offset > 0) base + @ctz(ahead) else base - @ctz(ahead);
}

/// `popcount` of a `u32`.
pub const __popc = typed(popcount, fn (u32) u32);
/// `popcount` of a `u64`.
pub const __popcll = typed(popcount, fn (u64) u32);
/// `clz` of a `u32`.
pub const __clz = typed(clz, fn (u32) u32);
/// `clz` of a `u64`.
pub const __clzll = typed(clz, fn (u64) u32);
/// `ffs` of a `u32`.
pub const __ffs = typed(ffs, fn (u32) u32);
/// `ffs` of a `u64`.
pub const __ffsll = typed(ffs, fn (u64) u32);
/// `brev` of a `u32`.
pub const __brev = typed(brev, fn (u32) u32);
/// `brev` of a `u64`.
pub const __brevll = typed(brev, fn (u64) u64);
/// `bitExtract` of a `u32`.
pub const __bitextract_u32 = typed(bitExtract, fn (u32, u32, u32) u32);
/// `bitInsert` of a `u32`.
pub const __bitinsert_u32 = typed(bitInsert, fn (u32, u32, u32, u32) u32);
/// `bitExtract` of a `u64`.
pub const __bitextract_u64 = typed(bitExtract, fn (u64, u32, u32) u64);
/// `bitInsert` of a `u64`.
pub const __bitinsert_u64 = typed(bitInsert, fn (u64, u64, u32, u32) u64);
/// `fns` of a `u32`.
pub const __fns = typed(fns, fn (u32, u32, i32) u32);
/// `fns` of a `u32`.
pub const __fns32 = typed(fns, fn (u32, u32, i32) u32);
/// `fns` of a `u64`.
pub const __fns64 = typed(fns, fn (u64, u32, i32) u32);

/// The position of the lowest set bit, counted from 0; 0xffffffff for zero.
pub inline fn __lastbit_u32_u64(x: u64) u32 {
    return ffs(x) -% 1;
}

/// The high word of `high:low` shifted left by `shift` modulo 32.
pub inline fn __funnelshift_l(low: u32, high: u32, shift: u32) u32 {
    if (target.onGpu()) return target.intrinsic("fshl.i32", u32, .{ high, low, shift });
    return __funnelshift_lc(low, high, shift % 32);
}

/// The high word of `high:low` shifted left by `@min(shift, 32)`.
pub inline fn __funnelshift_lc(low: u32, high: u32, shift: u32) u32 {
    if (target.onGpu()) return target.intrinsic("nvvm.fshl.clamp.i32", u32, .{ high, low, shift });
    return @truncate((joined(high, low) << @min(shift, 32)) >> 32);
}

/// The low word of `high:low` shifted right by `shift` modulo 32.
pub inline fn __funnelshift_r(low: u32, high: u32, shift: u32) u32 {
    if (target.onGpu()) return target.intrinsic("fshr.i32", u32, .{ high, low, shift });
    return __funnelshift_rc(low, high, shift % 32);
}

/// The low word of `high:low` shifted right by `@min(shift, 32)`.
pub inline fn __funnelshift_rc(low: u32, high: u32, shift: u32) u32 {
    if (target.onGpu()) return target.intrinsic("nvvm.fshr.clamp.i32", u32, .{ high, low, shift });
    return @truncate(joined(high, low) >> @min(shift, 32));
}

/// Picks four of the eight bytes of `x` (bytes 0 to 3) and `y` (4 to 7). The low three bits of
/// nibble `n` of `selector` choose byte `n` of the result.
pub inline fn __byte_perm(x: u32, y: u32, selector: u32) u32 {
    // PTX gives each nibble's fourth bit a meaning; CUDA ignores it.
    if (target.onGpu()) return target.intrinsic("nvvm.prmt", u32, .{ x, y, selector & 0x7777 });
    var result: u32 = 0;
    inline for (0..4) |n| result |= @as(u32, @as(u8, @truncate(joined(y, x) >> @intCast(8 * ((selector >> 4 * n) & 7))))) << 8 * n;
    return result;
}

const none = 0xffff_ffff;

pub inline fn joined(high: u32, low: u32) u64 {
    return (@as(u64, high) << 32) | low;
}

inline fn lowBits(comptime T: type, width: u32) T {
    return (@as(T, 1) << @truncate(width)) - 1;
}

fn Word(comptime function: []const u8, comptime T: type) type {
    if (T == comptime_int or T == comptime_float)
        @compileError("'" ++ function ++ "' needs to know the size of its argument; write '@as(u32, x)' or '@as(u64, x)'");
    if (@sizeOf(T) != 4 and @sizeOf(T) != 8)
        @compileError("'" ++ function ++ "' takes a type of 4 or 8 bytes, and '" ++ @typeName(T) ++ "' has " ++ reflect.decimal(@sizeOf(T)));
    return @Int(.unsigned, 8 * @sizeOf(T));
}

/// An integer that is narrower than its bytes, such as a `u24`, is extended first.
inline fn word(comptime function: []const u8, x: anytype) Word(function, @TypeOf(x)) {
    const T = @TypeOf(x);
    const W = Word(function, T);
    target.spareQuota();
    return switch (@typeInfo(T)) {
        .int => |int| @bitCast(@as(@Int(int.signedness, @bitSizeOf(W)), x)),
        .float, .vector => @as(reflect.Bits(T), @bitCast(x)),
        .@"enum" => word(function, @backingInt(x)),
        else => @as(*align(1) const W, @ptrCast(&x)).*,
    };
}
