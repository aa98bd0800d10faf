//! Runs one `test` block as a kernel of one thread, and prints what `zig test` would.

const builtin = @import("builtin");
const std = @import("std");
const root = @import("zigkernel_root");

pub const panic = root.panic;
pub const zigkernel_deterministic = root.zigkernel_deterministic;
pub const std_options: std.Options = if (@hasDecl(root, "std_options")) root.std_options else .{};

/// Keeps `std` from adding the start of a program.
pub const _start = {};

extern fn vprintf(format: [*:0]const u8, values: *const anyopaque) i32;

/// `cargo zigkernel` reads it.
const Outcome = enum(u32) { passed, skipped, failed, no_such_test };

export fn zigkernel_run_test(index: u32, outcome: *Outcome, memory: [*]u8, memory_len: usize) callconv(.kernel) void {
    const tests = builtin.test_functions;
    outcome.* = .no_such_test;
    if (index >= tests.len) return;

    _ = vprintf("%u/%u ", &[2]u32{ index + 1, @intCast(tests.len) });
    // The names start with the folder of the staged copy.
    write(tests[index].name["src.".len..]);
    write("...");
    trace.len = 0;
    allocations = 0;
    heap = .init(memory[0..memory_len]);
    if (tests[index].func()) {
        if (allocations > 0) {
            _ = vprintf("FAIL (allocations that were not freed: %u)\n", &allocations);
            outcome.* = .failed;
            return;
        }
        write("OK\n");
        outcome.* = .passed;
    } else |code| if (code == error.SkipZigTest) {
        write("SKIP\n");
        outcome.* = .skipped;
    } else {
        _ = vprintf("FAIL (%s)\n", &@intFromPtr(@errorName(code).ptr));
        for (trace.places[0..trace.len]) |place| _ = vprintf("%s", &@intFromPtr(place));
        outcome.* = .failed;
    }
}

/// The places from which the latest error was returned, innermost first.
var trace: struct { code: u16, len: u32, places: [16][*:0]const u8 } = undefined;

/// The `test_traces` pass calls this before each `return` of an error union. `code` is 0 for success.
export fn zigkernel_trace_return(code: u16, place: [*:0]const u8) callconv(.nvptx_device) void {
    if (code != trace.code) trace.len = 0;
    trace.code = code;
    if (code == 0 or trace.len == trace.places.len) return;
    trace.places[trace.len] = place;
    trace.len += 1;
}

/// Stands in for `std.debug.print`. Longer text is cut short.
pub fn print(comptime format: []const u8, arguments: anytype) void {
    var buffer: [512]u8 = undefined;
    var writer: std.Io.Writer = .fixed(&buffer);
    writer.print(format, arguments) catch {};
    write(writer.buffered());
}

/// A GPU's `printf` takes only terminated strings.
noinline fn write(text: []const u8) void {
    var piece: [64]u8 = undefined;
    var done: usize = 0;
    while (done < text.len) {
        const len = @min(text.len - done, piece.len - 1);
        for (0..len) |index| piece[index] = text[done + index];
        piece[len] = 0;
        _ = vprintf("%s", &@intFromPtr(&piece));
        done += len;
    }
}

/// Stands in for `std.testing.allocator`.
pub const allocator: std.mem.Allocator = .{ .ptr = undefined, .vtable = &.{
    .alloc = allocate,
    .resize = resize,
    .remap = std.mem.Allocator.noRemap,
    .free = release,
} };

var heap: std.heap.FixedBufferAllocator = undefined;

/// Those that the test has yet to free.
var allocations: u32 = 0;

fn allocate(_: *anyopaque, len: usize, alignment: std.mem.Alignment, _: usize) ?[*]u8 {
    const memory = std.heap.FixedBufferAllocator.alloc(&heap, len, alignment, 0) orelse return null;
    allocations += 1;
    return memory;
}

fn resize(_: *anyopaque, memory: []u8, alignment: std.mem.Alignment, len: usize, _: usize) bool {
    return std.heap.FixedBufferAllocator.resize(&heap, memory, alignment, len, 0);
}

fn release(_: *anyopaque, memory: []u8, alignment: std.mem.Alignment, _: usize) void {
    std.heap.FixedBufferAllocator.free(&heap, memory, alignment, 0);
    allocations -= 1;
    if (allocations == 0) heap.reset();
}
