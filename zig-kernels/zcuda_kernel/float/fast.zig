//! The hardware's approximations. `float = "fast"` uses them for `f32`, as `--use_fast_math` does.

const basics = @import("basics.zig");
const target = @import("../target.zig");

pub fn Approximate(comptime subnormals: enum { kept, flushed }) type {
    return struct {
        /// An approximate sine, for `x` within ±π.
        pub inline fn sin(x: f32) f32 {
            return if (target.onGpu()) instruction("sin", .{x}) else @sin(x);
        }

        /// An approximate cosine, for `x` within ±π.
        pub inline fn cos(x: f32) f32 {
            return if (target.onGpu()) instruction("cos", .{x}) else @cos(x);
        }

        /// `__sinf(x) / __cosf(x)`.
        pub inline fn tan(x: f32) f32 {
            return divide(sin(x), cos(x));
        }

        /// An approximation of e to the power `x`. Its error grows with `x`.
        pub inline fn exp(x: f32) f32 {
            return exp2(x * basics.log2e);
        }

        /// 2 to the power `x`, within 2 ULP.
        pub inline fn exp2(x: f32) f32 {
            return if (target.onGpu()) instruction("ex2", .{x}) else @exp2(x);
        }

        /// An approximate natural logarithm.
        pub inline fn log(x: f32) f32 {
            return log2(x) * basics.ln2;
        }

        /// An approximate logarithm to base 2.
        pub inline fn log2(x: f32) f32 {
            return if (target.onGpu()) instruction("lg2", .{x}) else @log2(x);
        }

        /// An approximate logarithm to base 10.
        pub inline fn log10(x: f32) f32 {
            return log2(x) * (basics.ln2 * basics.log10e);
        }

        /// `__exp2f(y * __log2f(x))`.
        pub inline fn pow(x: f32, y: f32) f32 {
            return exp2(y * log2(x));
        }

        /// `x / y` within 2 ULP, but zero if the magnitude of `y` is above 2^126.
        pub inline fn divide(x: f32, y: f32) f32 {
            return if (target.onGpu()) instruction("div", .{ x, y }) else x / y;
        }

        inline fn instruction(comptime name: []const u8, arguments: anytype) f32 {
            return target.intrinsic("nvvm." ++ name ++ (if (subnormals == .kept) ".approx.f" else ".approx.ftz.f"), f32, arguments);
        }
    };
}
