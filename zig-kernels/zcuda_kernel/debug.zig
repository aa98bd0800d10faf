//! Printing from a kernel, and stopping it.

const format_string = @import("format.zig");
const half = @import("half.zig");
const panic = @import("panic.zig");
const reflect = @import("reflect.zig");
const small = @import("small.zig");
const target = @import("target.zig");

extern fn vprintf(format: [*:0]const u8, values: ?*const anyopaque) i32;

/// C's `printf`: `printf("%u %f\n", .{ i, x })`, with `%lld` and `%llu` for 64-bit integers. A single specifier such as
/// `%d` prints a whole array or vector, as `{ 1, 2 }`. `values` can also be an array instead of a tuple. A format that
/// does not match its values is a compile error. On a GPU, the output appears when the host next waits for the kernel.
pub inline fn printf(comptime format: [:0]const u8, values: anytype) void {
    target.spareQuota();
    const types = comptime switch (@typeInfo(@TypeOf(values))) {
        inline .array, .vector => |list| &@as([list.len]type, @splat(list.child)),
        else => |info| if (info == .@"struct" and info.@"struct".is_tuple) info.@"struct".field_types else @compileError("'printf' takes its values as a tuple, as in '.{x}'"),
    };
    const plan = comptime format_string.plan(format, types);
    if (!target.is_gpu) @compileError("'printf' runs only on a GPU; in a 'test' block, use 'std.debug.print'");
    // As in a C call, each value is promoted, and aligned to its own size.
    var buffer: [8 * plan.len]u8 align(8) = undefined;
    comptime var offset = 0;
    inline for (plan.slots, 0..) |Slot, index| {
        offset = (offset + @sizeOf(Slot) - 1) / @sizeOf(Slot) * @sizeOf(Slot);
        put(Slot, @ptrCast(@alignCast(buffer[offset..].ptr)), values[index]);
        offset += @sizeOf(Slot) * comptime format_string.scalarCount(types[index]);
    }
    _ = vprintf(plan.format, if (plan.len == 0) null else &buffer);
}

inline fn put(comptime Slot: type, slots: [*]Slot, value: anytype) void {
    const T = @TypeOf(value);
    if (format_string.elementCount(T)) |len| {
        const step = comptime format_string.scalarCount(format_string.Element(T));
        inline for (0..len) |index| put(Slot, slots + index * step, if (T == half.Bf16x2) value.get(index) else value[index]);
        return;
    }
    if (T == comptime_int and Slot == u32 and (value >= 1 << 32 or value < -1 << 31))
        @compileError("this literal needs more than 32 bits; use '%lld'");
    slots[0] = switch (@typeInfo(T)) {
        .bool => @intFromBool(value),
        .int, .comptime_int => if (Slot == f64) value else @truncate(@as(u128, @bitCast(@as(i128, value)))),
        .pointer => |pointer| reflect.addressIn(.generic, if (pointer.size == .slice) value.ptr else value),
        else => if (small.isFloat(T)) value.toFloat() else value,
    };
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
