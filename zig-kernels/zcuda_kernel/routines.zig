//! What `@sin` and the like become. The build compiles this file once, and links in what is called.

const basics = @import("float/basics.zig");
const exp = @import("float/exp.zig");
const fast = @import("float/fast.zig").Approximate(.flushed);
const hyperbolic = @import("float/hyperbolic.zig");
const log = @import("float/log.zig");
const remainder = @import("float/remainder.zig");
const trig = @import("float/trig.zig");

comptime {
    for (.{ f32, f64 }) |T| provide("fma." ++ @typeName(T), T, basics.unfusedFma, .{T}, 3);
    for (.{ trig, exp, log, hyperbolic, remainder }) |file| {
        for (.{ "sin", "cos", "tan", "exp", "exp2", "log", "log2", "log10", "pow", "sinh", "tanh", "acosh", "rem" }) |name| {
            if (!@hasDecl(file, name)) continue;
            const routine = @field(file, name);
            const arity = @typeInfo(@TypeOf(routine)).@"fn".param_types.len - 1;
            for (.{ f32, f64 }) |T| provide(name ++ "." ++ @typeName(T), T, routine, .{T}, arity);
            if (@hasDecl(fast, name)) provide(name ++ ".f32.fast", f32, @field(fast, name), .{}, arity);
        }
    }
}

fn provide(comptime name: []const u8, comptime T: type, comptime routine: anytype, comptime first: anytype, comptime arity: usize) void {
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
    @export(switch (arity) {
        1 => &entry.unary,
        2 => &entry.binary,
        else => &entry.ternary,
    }, .{ .name = "zigkernel." ++ name });
}
