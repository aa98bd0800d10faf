//! Runs one `test` block as a kernel of one thread, and prints what `zig test` would.

const builtin = @import("builtin");
const std = @import("std");
const root = @import("zigkernel_root");
const heap = @import("test_heap.zig");

pub const panic = root.panic;
pub const zigkernel_deterministic = root.zigkernel_deterministic;
pub const std_options: std.Options = options: {
    var options: std.Options = if (@hasDecl(root, "std_options")) root.std_options else .{};
    options.logFn = log;
    // `std.testing.FailingAllocator` would ask for a trace.
    options.allow_stack_tracing = false;
    break :options options;
};

/// Stops `std` from adding its program start-up code.
pub const _start = {};

extern fn vprintf(format: [*:0]const u8, values: *const anyopaque) i32;

/// `cargo zigkernel` reads it.
const Outcome = enum(u32) { passed, skipped, failed, no_such_test, unfinished };

export fn zigkernel_run_test(index: u32, outcome: *Outcome, memory: [*]u8, memory_len: usize) callconv(.kernel) void {
    const tests = builtin.test_functions;
    outcome.* = .no_such_test;
    if (index >= tests.len) return;
    @as(*volatile Outcome, outcome).* = .unfinished;

    _ = vprintf("%u/%u ", &[2]u32{ index + 1, @intCast(tests.len) });
    // The names start with the folder of the staged copy.
    write(tests[index].name["src.".len..]);
    write("...");
    trace.len = 0;
    logged_errors = 0;
    heap.state = .{ .unused = memory[0..memory_len] };
    outcome.* = judge(tests[index].func());
}

fn judge(result: anyerror!void) Outcome {
    result catch |code| if (code != error.SkipZigTest) {
        _ = vprintf("FAIL (%s)\n", &@intFromPtr(@errorName(code).ptr));
        for (trace.places[0..trace.len]) |place| _ = vprintf("%s", &@intFromPtr(place));
        return .failed;
    };
    if (heap.state.double_frees > 0) return failFor("allocations that were freed twice", heap.state.double_frees);
    if (heap.state.allocations > 0) return failFor("allocations that were not freed", heap.state.allocations);
    if (logged_errors > 0) return failFor("errors that were logged", logged_errors);
    write(if (result) "OK\n" else |_| "SKIP\n");
    return if (result) .passed else |_| .skipped;
}

fn failFor(comptime what: []const u8, count: u32) Outcome {
    _ = vprintf("FAIL (" ++ what ++ ": %u)\n", &count);
    return .failed;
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

/// Stands in for `std.debug.print`.
pub fn print(comptime format: []const u8, arguments: anytype) void {
    var buffer: [256]u8 = undefined;
    var writer: std.Io.Writer = .{ .buffer = &buffer, .vtable = &.{ .drain = drain } };
    writer.print(format, arguments) catch {};
    write(writer.buffered());
}

/// The last of the `pieces` is written `repeats` times.
fn drain(writer: *std.Io.Writer, pieces: []const []const u8, repeats: usize) std.Io.Writer.Error!usize {
    write(writer.buffered());
    writer.end = 0;
    for (pieces[0 .. pieces.len - 1]) |piece| write(piece);
    for (0..repeats) |_| write(pieces[pieces.len - 1]);
    return std.Io.Writer.countSplat(pieces, repeats);
}

/// As under `zig test`, a test fails if it logs an error.
fn log(comptime level: std.log.Level, comptime scope: @EnumLiteral(), comptime format: []const u8, arguments: anytype) void {
    if (level == .err) logged_errors += 1;
    if (@backingInt(level) > @backingInt(std.testing.log_level)) return;
    print("[" ++ @tagName(scope) ++ "] (" ++ @tagName(level) ++ "): " ++ format ++ "\n", arguments);
}

var logged_errors: u32 = 0;

/// A GPU's `printf` takes only NUL-terminated strings.
noinline fn write(text: []const u8) void {
    var piece: [64]u8 = undefined;
    var done: usize = 0;
    while (done < text.len) {
        const len = @min(text.len - done, piece.len - 1);
        for (piece[0..len], text[done..][0..len]) |*to, byte| to.* = if (byte == 0) '?' else byte;
        piece[len] = 0;
        _ = vprintf("%s", &@intFromPtr(&piece));
        done += len;
    }
}

/// `std.testing.fuzz` calls this. Like a plain `zig test`, it tries the corpus and an empty input.
pub fn fuzz(context: anytype, comptime testOne: anytype, options: anytype) anyerror!void {
    for (0..options.corpus.len + 1) |index| {
        const input = if (index < options.corpus.len) options.corpus[index] else "";
        var smith: std.testing.Smith = .{ .in = input };
        try testOne(context, &smith);
    }
}

/// Stands in for `std.testing.allocator`.
pub const allocator = heap.allocator;
