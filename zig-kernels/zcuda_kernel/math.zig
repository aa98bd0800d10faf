//! CUDA's `f32` functions. All are pure. At compile time and on the host, exact functions replace the approximate ones.
//! For other functions, use Zig's builtins and `std.math`.

const target = @import("target.zig");

/// Clamps `x` to [0, 1]. NaN gives 0.
pub inline fn __saturatef(x: f32) f32 {
    if (target.onGpu()) return target.intrinsic("nvvm.saturate.f", f32, .{x});
    return if (x > 1) 1 else if (x > 0) x else 0;
}

/// `a * b + c`, rounded once.
pub inline fn __fmaf_rn(a: f32, b: f32, c: f32) f32 {
    return @mulAdd(f32, a, b, c);
}

/// `1 / @sqrt(x)`, within 2 ULP.
pub inline fn rsqrtf(x: f32) f32 {
    return if (target.onGpu()) target.intrinsic("nvvm.rsqrt.approx.f", f32, .{x}) else 1 / @sqrt(x);
}

/// The square root, as `@sqrt`.
pub inline fn sqrtf(x: f32) f32 {
    return @sqrt(x);
}

/// The absolute value, as `@abs`.
pub inline fn fabsf(x: f32) f32 {
    return if (target.onGpu()) target.intrinsic("nvvm.fabs.f32", f32, .{x}) else @abs(x);
}

/// The smaller of `a` and `b`. If one is NaN, the result is the other. -0 counts as less than 0.
pub inline fn fminf(a: f32, b: f32) f32 {
    if (target.onGpu()) return @min(a, b);
    return if (b != b or a < b or (a == b and 1 / a < 0)) a else b;
}

/// The larger of `a` and `b`. If one is NaN, the result is the other. 0 counts as greater than -0.
pub inline fn fmaxf(a: f32, b: f32) f32 {
    return if (target.onGpu()) @max(a, b) else -fminf(-a, -b);
}
