//! What `@sin` and the like become. The build compiles this file once, and links in what is called.

const exp = @import("float/exp.zig");
const fast = @import("float/fast.zig").Approximate(.flushed);
const hyperbolic = @import("float/hyperbolic.zig");
const log = @import("float/log.zig");
const remainder = @import("float/remainder.zig");
const trig = @import("float/trig.zig");

comptime {
    for (.{ trig, exp, log, hyperbolic, remainder }) |file| {
        for (.{ "sin", "cos", "tan", "exp", "exp2", "log", "log2", "log10", "pow", "sinh", "tanh", "acosh", "rem" }) |name| {
            if (!@hasDecl(file, name)) continue;
            const routine = @field(file, name);
            const is_binary = @typeInfo(@TypeOf(routine)).@"fn".param_types.len == 3;
            for (.{ f32, f64 }) |T| provide(name ++ "." ++ @typeName(T), T, routine, .{T}, is_binary);
            if (@hasDecl(fast, name)) provide(name ++ ".f32.fast", f32, @field(fast, name), .{}, is_binary);
        }
    }
}

fn provide(comptime name: []const u8, comptime T: type, comptime routine: anytype, comptime first: anytype, comptime is_binary: bool) void {
    const entry = struct {
        fn unary(x: T) callconv(.nvptx_device) T {
            return @call(.always_inline, routine, first ++ .{x});
        }

        fn binary(x: T, y: T) callconv(.nvptx_device) T {
            return @call(.always_inline, routine, first ++ .{ x, y });
        }
    };
    @export(if (is_binary) &entry.binary else &entry.unary, .{ .name = "zigkernel." ++ name });
}
