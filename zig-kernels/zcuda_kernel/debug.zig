//! Printing from a kernel, and stopping it.

const format_string = @import("format.zig");
const panic = @import("panic.zig");
const target = @import("target.zig");

extern fn vprintf(format: [*:0]const u8, values: ?*const anyopaque) i32;

/// C's `printf`: `printf("%u %f\n", .{ i, x })`, with `%lld` and `%llu` for 64-bit integers. A format that
/// does not fit its values is a compile error. A GPU prints when the host next waits for the kernel.
pub inline fn printf(comptime format: [:0]const u8, values: anytype) void {
    target.spareQuota();
    const slots = comptime format_string.slots(format, @typeInfo(@TypeOf(values)).@"struct".field_types);
    if (!target.is_gpu) @compileError("'printf' runs only on a GPU; in a 'test' block, use 'std.debug.print'");
    // As in a C call, each value is promoted, and aligned to its own size.
    var buffer: [8 * values.len]u8 align(8) = undefined;
    comptime var offset = 0;
    inline for (values, slots) |value, T| {
        offset = (offset + @sizeOf(T) - 1) / @sizeOf(T) * @sizeOf(T);
        if (@TypeOf(value) == comptime_int and T == u32 and (value >= 1 << 32 or value < -1 << 31))
            @compileError("this literal needs more than 32 bits; use '%lld'");
        const slot: *T = @ptrCast(@alignCast(&buffer[offset]));
        slot.* = switch (@typeInfo(@TypeOf(value))) {
            .bool => @intFromBool(value),
            .int, .comptime_int => if (T == f64) value else @truncate(@as(u128, @bitCast(@as(i128, value)))),
            .pointer => |pointer| @import("reflect.zig").addressIn(.generic, if (pointer.size == .slice) value.ptr else value),
            else => value,
        };
        offset += @sizeOf(T);
    }
    _ = vprintf(format, if (values.len == 0) null else &buffer);
}

/// Panics unless `condition` holds, whatever `optimize` is.
pub inline fn assertf(condition: bool) void {
    if (!condition) @panic("assertion failed");
}

/// Panics unless `index` is below `len`, whatever `optimize` is.
pub inline fn assertInBounds(index: usize, len: usize) void {
    if (index < len) return;
    if (target.onGpu()) panic.outOfBounds(index, len) else @panic("index out of bounds");
}

/// Ends the kernel, and fails the launch.
pub inline fn __trap() noreturn {
    @trap();
}

/// Stops in a debugger.
pub inline fn __brkpt() void {
    asm volatile ("brkpt;");
}
