//! The allocator of a test on the device. It counts leaks and double frees.

const std = @import("std");

pub const allocator: std.mem.Allocator = .{ .ptr = undefined, .vtable = &.{
    .alloc = allocate,
    .resize = resize,
    .remap = remap,
    .free = release,
} };

/// Each block's size is a power of two, and a freed block is reused only for a request of that size.
pub var state: struct {
    unused: []u8,
    freed: [64]?*Header = @splat(null),
    /// The number of allocations that the test has yet to free.
    allocations: u32 = 0,
    double_frees: u32 = 0,
} = undefined;

/// The header lies just before its block, so filling freed memory does not overwrite it.
const Header = struct { next_freed: ?*Header, is_freed: bool };

fn sizeClass(len: usize) usize {
    return std.math.log2_int_ceil(usize, @max(len, @sizeOf(Header)));
}

fn allocate(_: *anyopaque, len: usize, alignment: std.mem.Alignment, _: usize) ?[*]u8 {
    if (len > 1 << 62) return null;
    const class = sizeClass(len);
    const header = reuse(class, alignment) orelse cut(class, alignment) orelse return null;
    header.is_freed = false;
    state.allocations += 1;
    return @as([*]u8, @ptrCast(header)) + @sizeOf(Header);
}

fn reuse(class: usize, alignment: std.mem.Alignment) ?*Header {
    const header = state.freed[class] orelse return null;
    if (!alignment.check(@intFromPtr(header) + @sizeOf(Header))) return null;
    state.freed[class] = header.next_freed;
    return header;
}

fn cut(class: usize, alignment: std.mem.Alignment) ?*Header {
    const start = alignment.forward(@intFromPtr(state.unused.ptr) + @sizeOf(Header)) - @intFromPtr(state.unused.ptr);
    const end = start + (@as(usize, 1) << @intCast(class));
    if (end > state.unused.len) return null;
    defer state.unused = state.unused[end..];
    return @ptrCast(@alignCast(state.unused.ptr + start - @sizeOf(Header)));
}

fn resize(_: *anyopaque, memory: []u8, _: std.mem.Alignment, len: usize, _: usize) bool {
    return sizeClass(len) == sizeClass(memory.len);
}

fn remap(context: *anyopaque, memory: []u8, alignment: std.mem.Alignment, len: usize, _: usize) ?[*]u8 {
    return if (resize(context, memory, alignment, len, 0)) memory.ptr else null;
}

fn release(_: *anyopaque, memory: []u8, _: std.mem.Alignment, _: usize) void {
    const list = &state.freed[sizeClass(memory.len)];
    const header: *Header = @ptrCast(@alignCast(memory.ptr - @sizeOf(Header)));
    if (header.is_freed) {
        state.double_frees += 1;
        return;
    }
    header.* = .{ .next_freed = list.*, .is_freed = true };
    list.* = header;
    state.allocations -= 1;
}
