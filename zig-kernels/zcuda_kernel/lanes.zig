//! Exchanges values of any type among the lanes of a warp.

const operator = @import("operator.zig");
const position = @import("position.zig");
const reflect = @import("reflect.zig");
const small = @import("small.zig");
const target = @import("target.zig");

pub const Direction = enum { idx, up, down, bfly };

pub inline fn shuffle(comptime direction: Direction, mask: u32, value: anytype, lane: u32, width: u32) @TypeOf(value) {
    const T = Sized(@TypeOf(value));
    // PTX's last operand: the mask that splits the warp into groups, and the lane of a group at which reads are
    // clamped.
    const bounds = ((position.warpSize -% width) << 8) | if (direction == .up) 0 else 31;
    var words: [(@sizeOf(T) + 3) / 4]u32 align(@max(4, @alignOf(T))) = @splat(0);
    const whole: *T = @ptrCast(&words);
    whole.* = value;
    inline for (&words) |*word|
        word.* = target.intrinsic("nvvm.shfl.sync." ++ @tagName(direction) ++ ".i32", u32, .{ mask, word.*, lane, bounds });
    return whole.*;
}

pub fn Sized(comptime T: type) type {
    if (T == comptime_int or T == comptime_float) @compileError("a literal has no size; write '@as(u32, x)' or '@as(f32, x)'");
    return T;
}

/// An inclusive scan. It works in a partial last warp too: missing lanes are not waited for, and no lane reads from a
/// later lane.
pub inline fn scan(comptime op: anytype, value: anytype) @TypeOf(value) {
    var sum: Sized(@TypeOf(value)) = value;
    inline for (.{ 1, 2, 4, 8, 16 }) |distance| {
        const earlier = shuffle(.up, position.FULL_MASK, sum, distance, position.warpSize);
        if (position.__lane_id() >= distance) sum = operator.apply(op, earlier, sum);
    }
    return sum;
}

/// Combines the values in a tree of neighbouring pairs, with the result in lane 0. `follow` is the number of values
/// after this lane's.
pub inline fn fold(comptime op: anytype, value: anytype, follow: u32) @TypeOf(value) {
    // The last lanes would combine a value with itself. That never reaches lane 0, but a user's operator might overflow
    // on it.
    const usable = if (operator.named(op) != null) follow else @min(follow, position.warpSize - 1 - position.__lane_id());
    var sum: Sized(@TypeOf(value)) = value;
    inline for (.{ 1, 2, 4, 8, 16 }) |distance| {
        const later = shuffle(.down, position.FULL_MASK, sum, distance, position.warpSize);
        if (usable >= distance) sum = operator.apply(op, sum, later);
    }
    return sum;
}

/// Combines the whole warp's values in the order of their lanes, and gives every lane the result.
pub inline fn butterfly(comptime op: anytype, value: anytype) @TypeOf(value) {
    var sum: Sized(@TypeOf(value)) = value;
    inline for (.{ 1, 2, 4, 8, 16 }) |distance| {
        const other = shuffle(.bfly, position.FULL_MASK, sum, distance, position.warpSize);
        const is_left = operator.named(op) != null or position.__lane_id() & distance == 0;
        sum = operator.apply(op, if (is_left) sum else other, if (is_left) other else sum);
    }
    return sum;
}

/// No lane of `mask` may have exited, unless the reduction is a single `redux` instruction.
pub inline fn reduce(comptime op: anytype, mask: u32, value: anytype) @TypeOf(value) {
    const T = Sized(@TypeOf(value));
    if (comptime reduxName(op, T)) |name| return target.intrinsic("nvvm.redux.sync." ++ name, T, .{ value, mask });
    if (mask == position.FULL_MASK) return butterfly(op, value);

    var sum = shuffle(.idx, mask, value, @ctz(mask), position.warpSize);
    var rest = mask & (mask -% 1);
    while (rest != 0) : (rest &= rest - 1) sum = operator.apply(op, sum, shuffle(.idx, mask, value, @ctz(rest), position.warpSize));
    return sum;
}

pub fn reduxName(comptime op: anytype, comptime T: type) ?[]const u8 {
    if (!target.SM.atLeast(.sm_80) or (T != u32 and T != i32)) return null;
    return switch (operator.named(op) orelse return null) {
        .mul => null,
        .min, .max => (if (T == u32) "u" else "") ++ @tagName(op),
        else => @tagName(op),
    };
}

pub inline fn matching(mask: u32, value: anytype) u32 {
    const T = Sized(@TypeOf(value));
    if (@bitSizeOf(small.Bits(T)) > 64) @compileError("a match takes a number of at most 64 bits, not '" ++ @typeName(T) ++ "'");
    const Word = if (@bitSizeOf(small.Bits(T)) > 32) u64 else u32;
    const word: Word = small.toBits(value);
    return target.intrinsic("nvvm.match.any.sync.i" ++ reflect.decimal(@bitSizeOf(Word)), u32, .{ mask, word });
}
