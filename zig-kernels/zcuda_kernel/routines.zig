//! The routines that `@sin`, `@memcpy` and similar builtins compile to. The build compiles the routines that a file
//! calls, and links them in.

const std = @import("std");
const basics = @import("float/basics.zig");
const exp = @import("float/exp.zig");
const fast = @import("float/fast.zig").Approximate(.flushed);
const hyperbolic = @import("float/hyperbolic.zig");
const log = @import("float/log.zig");
const narrow = @import("float/narrow.zig");
const remainder = @import("float/remainder.zig");
const trig = @import("float/trig.zig");
const words = @import("words.zig");

const Parts = std.mem.SplitIterator(u8, .scalar);

/// Exports routines by their symbols, such as `zigkernel.sin.f32`, `zigkernel.sin.f32.fast` or
/// `zigkernel.memcpy.4.global.shared`.
pub fn provide(comptime symbols: []const []const u8) void {
    @setEvalBranchQuota(1_000_000);
    for (symbols) |symbol| {
        var parts = std.mem.splitScalar(u8, symbol["zigkernel.".len..], '.');
        const name = parts.first();
        if (std.mem.startsWith(u8, name, "mem")) {
            provideLoop(symbol, name, &parts);
        } else if (std.mem.eql(u8, name, "half")) {
            @export(&@field(Half, parts.rest()), .{ .name = symbol });
        } else provideMath(symbol, name, &parts);
    }
}

/// Conversions to and from `f16`, whose bits are passed in a `u32`.
const Half = struct {
    fn to_f32(bits: u32) callconv(.nvptx_device) f32 {
        return narrow.widen(narrow.half, @truncate(bits));
    }

    fn from_f32(x: f32) callconv(.nvptx_device) u32 {
        return narrow.narrow(narrow.half, x);
    }

    fn from_f64(x: f64) callconv(.nvptx_device) u32 {
        return narrow.narrow(narrow.half, x);
    }
};

fn provideLoop(comptime symbol: []const u8, comptime name: []const u8, comptime parts: *Parts) void {
    var alignment = 0;
    for (parts.next().?) |digit| alignment = 10 * alignment + (digit - '0');
    const to = @field(std.lang.AddressSpace, parts.next().?);
    const Loops = if (parts.next()) |from| words.Copy(alignment, to, @field(std.lang.AddressSpace, from)) else words.Fill(alignment, to);
    @export(&@field(Loops, name), .{ .name = symbol });
}

fn provideMath(comptime symbol: []const u8, comptime name: []const u8, comptime parts: *Parts) void {
    const T = if (std.mem.eql(u8, parts.next().?, "f32")) f32 else f64;
    if (parts.next() != null) define(symbol, T, @field(fast, name), .{}) else define(symbol, T, @field(home(name), name), .{T});
}

fn home(comptime name: []const u8) type {
    for (.{ trig, exp, log, hyperbolic, remainder }) |file| if (@hasDecl(file, name)) return file;
    return struct {
        const fma = basics.unfusedFma;
    };
}

fn define(comptime symbol: []const u8, comptime T: type, comptime routine: anytype, comptime first: anytype) void {
    const entry = struct {
        fn unary(x: T) callconv(.nvptx_device) T {
            return @call(.always_inline, routine, first ++ .{x});
        }

        fn binary(x: T, y: T) callconv(.nvptx_device) T {
            return @call(.always_inline, routine, first ++ .{ x, y });
        }

        fn ternary(x: T, y: T, z: T) callconv(.nvptx_device) T {
            return @call(.always_inline, routine, first ++ .{ x, y, z });
        }
    };
    @export(switch (@typeInfo(@TypeOf(routine)).@"fn".param_types.len - first.len) {
        1 => &entry.unary,
        2 => &entry.binary,
        else => &entry.ternary,
    }, .{ .name = symbol });
}
