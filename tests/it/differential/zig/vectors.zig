//! What only vectors can do, each with a loop that says what it means on the host.

/// How the host applies an operation to vectors.
fn lanewise(comptime T: type, comptime operation: anytype, operands: anytype) T {
    var result: T = undefined;
    for (&result, 0..) |*lane, i| lane.* = switch (operands.len) {
        1 => operation(operands[0][i]),
        2 => operation(operands[0][i], operands[1][i]),
        else => operation(operands[0][i], operands[1][i], operands[2][i]),
    };
    return result;
}

fn select(conditions: anytype, a: anytype, b: @TypeOf(a)) @TypeOf(a) {
    if (is_gpu) return @select(Scalar(@TypeOf(a)), conditions, a, b);
    var result = b;
    for (&result, conditions, a) |*lane, is_set, chosen| {
        if (is_set) lane.* = chosen;
    }
    return result;
}

fn shuffle(comptime T: type, a: anytype, b: @TypeOf(a), comptime order: [laneCount(T)]i32) T {
    if (is_gpu) return @shuffle(Scalar(T), a, b, order);
    var result: T = undefined;
    inline for (&result, order) |*lane, from| lane.* = if (from >= 0) a[from] else b[~from];
    return result;
}

/// `step` joins two lanes as `operation` does.
fn reduce(comptime operation: std.lang.ReduceOp, comptime step: anytype, x: anytype) Scalar(@TypeOf(x)) {
    if (is_gpu) return @reduce(operation, x);
    var result = x[0];
    for (x[1..]) |lane| result = step(result, lane);
    return result;
}

/// Of a vector or an array.
fn elementAt(x: anytype, index: u64) Scalar(@TypeOf(x)) {
    const elements: [laneCount(@TypeOf(x))]Scalar(@TypeOf(x)) = x;
    return elements[index % elements.len];
}

fn withElement(x: anytype, index: u64, element: Scalar(@TypeOf(x))) @TypeOf(x) {
    var elements: [laneCount(@TypeOf(x))]Scalar(@TypeOf(x)) = x;
    elements[index % elements.len] = element;
    return elements;
}
