//! The operators of reductions and scans: a name, or any associative function of two values.

const half = @import("half.zig");
const small = @import("small.zig");

const Named = enum { add, mul, min, max, @"and", @"or", xor };

pub inline fn named(comptime operator: anytype) ?Named {
    if (@TypeOf(operator) != @EnumLiteral()) return null;
    if (!@hasField(Named, @tagName(operator)))
        @compileError("there is no operator '." ++ @tagName(operator) ++ "'; use .add, .mul, .min, .max, .@\"and\", .@\"or\", .xor or a function");
    return operator;
}

pub inline fn apply(comptime operator: anytype, left: anytype, right: @TypeOf(left)) @TypeOf(left) {
    const name = named(operator) orelse return operator(left, right);
    if (small.isWrapped(@TypeOf(left))) return applyToSmall(operator, left, right);
    const info = @typeInfo(@TypeOf(left));
    const wraps = (if (info == .vector) @typeInfo(info.vector.child) else info) == .int;
    return switch (name) {
        .add => if (wraps) left +% right else left + right,
        .mul => if (wraps) left *% right else left * right,
        .min => @min(left, right),
        .max => @max(left, right),
        .@"and" => left & right,
        .@"or" => left | right,
        .xor => left ^ right,
    };
}

/// For `Bf16`, its pairs and the 8-bit floats. Each result is rounded to that type.
inline fn applyToSmall(comptime operator: anytype, left: anytype, right: @TypeOf(left)) @TypeOf(left) {
    const T = @TypeOf(left);
    if (@hasDecl(T, @tagName(operator))) return @field(T, @tagName(operator))(left, right);
    if (T == half.Bf16x2) return .init(applyToSmall(operator, left.get(0), right.get(0)), applyToSmall(operator, left.get(1), right.get(1)));
    return .fromFloat(apply(operator, left.toFloat(), right.toFloat()));
}
