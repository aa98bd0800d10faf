//! The hardware's approximations, which `float = "fast"` uses for `f32` as `--use_fast_math` does.

const basics = @import("basics.zig");

extern fn @"llvm.nvvm.sin.approx.ftz.f"(x: f32) f32;
extern fn @"llvm.nvvm.cos.approx.ftz.f"(x: f32) f32;
extern fn @"llvm.nvvm.lg2.approx.ftz.f"(x: f32) f32;
extern fn @"llvm.nvvm.div.approx.ftz.f"(x: f32, y: f32) f32;

pub fn sin(x: f32) f32 {
    return @"llvm.nvvm.sin.approx.ftz.f"(x);
}

pub fn cos(x: f32) f32 {
    return @"llvm.nvvm.cos.approx.ftz.f"(x);
}

pub fn tan(x: f32) f32 {
    return @"llvm.nvvm.div.approx.ftz.f"(sin(x), cos(x));
}

pub fn exp(x: f32) f32 {
    return exp2(x * basics.log2e);
}

pub fn exp2(x: f32) f32 {
    return basics.approximateExp2(x);
}

pub fn log(x: f32) f32 {
    return log2(x) * basics.ln2;
}

pub fn log2(x: f32) f32 {
    return @"llvm.nvvm.lg2.approx.ftz.f"(x);
}

pub fn log10(x: f32) f32 {
    return log2(x) * (basics.ln2 * basics.log10e);
}

pub fn pow(x: f32, y: f32) f32 {
    return exp2(y * log2(x));
}
