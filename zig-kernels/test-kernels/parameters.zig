//! Every kind of parameter that a launcher takes.

/// Writes the bits of each scalar, widened, in the order of the parameters.
export fn scalars(
    out: *[13]u128,
    flag: bool,
    a: u8,
    b: i16,
    c: u128,
    d: i8,
    e: f16,
    f: u64,
    g: f32,
    h: i32,
    i: f64,
    j: usize,
    k: c_int,
    /// Passed by value,
    /// though Zig's metadata shows a pointer.
    l: [3]u16,
) callconv(.kernel) void {
    out[0] = @intFromBool(flag);
    inline for (.{ a, b, c, d, e, f, g, h, i, j, k }, 1..) |value, index| {
        out[index] = @as(@Int(.unsigned, @bitSizeOf(@TypeOf(value))), @bitCast(value));
    }
    out[12] = @as(u128, l[0]) << 32 | @as(u128, l[1]) << 16 | l[2];
}

/// Copies as much as fits, and reports both lengths.
export fn slices(from: []const u16, to: []u16, lengths: *[2]usize) callconv(.kernel) void {
    const i = @workItemId(0);
    if (i < from.len and i < to.len) to[i] = from[i];
    if (i == 0) lengths.* = .{ from.len, to.len };
}

export fn optionals(bias: ?*const i32, terms: ?[]const i32, sum: ?[*]i32) callconv(.kernel) void {
    var total = if (bias) |value| value.* else -1;
    if (terms) |values| {
        for (values) |value| total += value;
    } else total *= 100;
    if (sum) |out| out[0] = total;
}

export fn negate(flags: [*]addrspace(.global) bool, _: u32) callconv(.kernel) void {
    flags[@workItemId(0)] = !flags[@workItemId(0)];
}

export fn nothing() callconv(.kernel) void {}
