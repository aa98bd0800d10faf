//! The operators of reductions and scans: a name, or any associative function of two values.

const Named = enum { add, mul, min, max, @"and", @"or", xor };

pub inline fn named(comptime operator: anytype) ?Named {
    if (@TypeOf(operator) != @EnumLiteral()) return null;
    if (!@hasField(Named, @tagName(operator)))
        @compileError("there is no operator '." ++ @tagName(operator) ++ "'; use .add, .mul, .min, .max, .@\"and\", .@\"or\", .xor or a function");
    return operator;
}

pub inline fn apply(comptime operator: anytype, left: anytype, right: @TypeOf(left)) @TypeOf(left) {
    const info = @typeInfo(@TypeOf(left));
    const wraps = (if (info == .vector) @typeInfo(info.vector.child) else info) == .int;
    return switch (named(operator) orelse return operator(left, right)) {
        .add => if (wraps) left +% right else left + right,
        .mul => if (wraps) left *% right else left * right,
        .min => @min(left, right),
        .max => @max(left, right),
        .@"and" => left & right,
        .@"or" => left | right,
        .xor => left ^ right,
    };
}
