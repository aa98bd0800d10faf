//! Conversions between floats and integers.
//!
//! Unlike `@intFromFloat`, the conversions to integers are defined for every input: they saturate,
//! and NaN gives 0.

extern fn @"llvm.nvvm.f2i.rn"(x: f32) i32;
extern fn @"llvm.nvvm.f2i.rz"(x: f32) i32;
extern fn @"llvm.nvvm.f2ui.rn"(x: f32) u32;
extern fn @"llvm.nvvm.f2ui.rz"(x: f32) u32;

/// Rounds to the nearest `i32`, ties to even.
pub inline fn __float2int_rn(x: f32) i32 {
    return @"llvm.nvvm.f2i.rn"(x);
}

/// Rounds towards zero to an `i32`.
pub inline fn __float2int_rz(x: f32) i32 {
    return @"llvm.nvvm.f2i.rz"(x);
}

/// Rounds to the nearest `u32`, ties to even.
pub inline fn __float2uint_rn(x: f32) u32 {
    return @"llvm.nvvm.f2ui.rn"(x);
}

/// Rounds towards zero to a `u32`.
pub inline fn __float2uint_rz(x: f32) u32 {
    return @"llvm.nvvm.f2ui.rz"(x);
}

/// Rounds an `i32` to the nearest `f32`, ties to even.
pub inline fn __int2float_rn(x: i32) f32 {
    return @floatFromInt(x);
}

/// Rounds a `u32` to the nearest `f32`, ties to even.
pub inline fn __uint2float_rn(x: u32) f32 {
    return @floatFromInt(x);
}

/// The bits of `x` as an `i32`.
pub inline fn __float_as_int(x: f32) i32 {
    return @bitCast(x);
}

/// The bits of `x` as a `u32`.
pub inline fn __float_as_uint(x: f32) u32 {
    return @bitCast(x);
}

/// The `f32` with the bits of an `i32`.
pub inline fn __int_as_float(x: i32) f32 {
    return @bitCast(x);
}

/// The `f32` with the bits of a `u32`.
pub inline fn __uint_as_float(x: u32) f32 {
    return @bitCast(x);
}
