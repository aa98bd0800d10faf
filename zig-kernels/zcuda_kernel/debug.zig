//! Printing from a kernel.

extern fn vprintf(format: [*:0]const u8, values: ?*const anyopaque) i32;

/// C's `printf`: `printf("%u %f\n", .{ i, x })`. Use `%lld` and `%llu` for 64-bit integers.
///
/// A GPU prints when the host next waits for the kernel.
pub inline fn printf(comptime format: [:0]const u8, values: anytype) void {
    // As in a C call, each value is promoted, and aligned to its own size.
    var buffer: [8 * values.len]u8 align(8) = undefined;
    comptime var offset = 0;
    inline for (values) |value| {
        const T = Promoted(@TypeOf(value));
        offset = (offset + @sizeOf(T) - 1) / @sizeOf(T) * @sizeOf(T);
        const slot: *T = @ptrCast(@alignCast(&buffer[offset]));
        slot.* = switch (@typeInfo(@TypeOf(value))) {
            .bool => @intFromBool(value),
            .pointer => @ptrCast(value),
            else => value,
        };
        offset += @sizeOf(T);
    }
    _ = vprintf(format, if (values.len == 0) null else &buffer);
}

fn Promoted(comptime T: type) type {
    return switch (@typeInfo(T)) {
        .bool, .comptime_int => i32,
        .int => |int| @Int(int.signedness, if (int.bits <= 32) 32 else 64),
        .float, .comptime_float => f64,
        .pointer => *const anyopaque,
        else => @compileError("printf takes numbers, booleans and pointers, not '" ++ @typeName(T) ++ "'"),
    };
}
