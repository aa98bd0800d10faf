//! CUDA's names for the forms of `convert`, and for `@bitCast`. All are pure.

const convert = @import("convert.zig");
const target = @import("target.zig");

/// `f32` to `i32`, rounding to nearest.
pub const __float2int_rn = conversion(f32, i32, .nearest);
/// `f32` to `i32`, rounding towards zero.
pub const __float2int_rz = conversion(f32, i32, .zero);
/// `f32` to `i32`, rounding up.
pub const __float2int_ru = conversion(f32, i32, .up);
/// `f32` to `i32`, rounding down.
pub const __float2int_rd = conversion(f32, i32, .down);

/// `f32` to `u32`, rounding to nearest.
pub const __float2uint_rn = conversion(f32, u32, .nearest);
/// `f32` to `u32`, rounding towards zero.
pub const __float2uint_rz = conversion(f32, u32, .zero);
/// `f32` to `u32`, rounding up.
pub const __float2uint_ru = conversion(f32, u32, .up);
/// `f32` to `u32`, rounding down.
pub const __float2uint_rd = conversion(f32, u32, .down);

/// `f32` to `i64`, rounding to nearest.
pub const __float2ll_rn = conversion(f32, i64, .nearest);
/// `f32` to `i64`, rounding towards zero.
pub const __float2ll_rz = conversion(f32, i64, .zero);
/// `f32` to `i64`, rounding up.
pub const __float2ll_ru = conversion(f32, i64, .up);
/// `f32` to `i64`, rounding down.
pub const __float2ll_rd = conversion(f32, i64, .down);

/// `f32` to `u64`, rounding to nearest.
pub const __float2ull_rn = conversion(f32, u64, .nearest);
/// `f32` to `u64`, rounding towards zero.
pub const __float2ull_rz = conversion(f32, u64, .zero);
/// `f32` to `u64`, rounding up.
pub const __float2ull_ru = conversion(f32, u64, .up);
/// `f32` to `u64`, rounding down.
pub const __float2ull_rd = conversion(f32, u64, .down);

/// `f64` to `i32`, rounding to nearest.
pub const __double2int_rn = conversion(f64, i32, .nearest);
/// `f64` to `i32`, rounding towards zero.
pub const __double2int_rz = conversion(f64, i32, .zero);
/// `f64` to `i32`, rounding up.
pub const __double2int_ru = conversion(f64, i32, .up);
/// `f64` to `i32`, rounding down.
pub const __double2int_rd = conversion(f64, i32, .down);

/// `f64` to `u32`, rounding to nearest.
pub const __double2uint_rn = conversion(f64, u32, .nearest);
/// `f64` to `u32`, rounding towards zero.
pub const __double2uint_rz = conversion(f64, u32, .zero);
/// `f64` to `u32`, rounding up.
pub const __double2uint_ru = conversion(f64, u32, .up);
/// `f64` to `u32`, rounding down.
pub const __double2uint_rd = conversion(f64, u32, .down);

/// `f64` to `i64`, rounding to nearest.
pub const __double2ll_rn = conversion(f64, i64, .nearest);
/// `f64` to `i64`, rounding towards zero.
pub const __double2ll_rz = conversion(f64, i64, .zero);
/// `f64` to `i64`, rounding up.
pub const __double2ll_ru = conversion(f64, i64, .up);
/// `f64` to `i64`, rounding down.
pub const __double2ll_rd = conversion(f64, i64, .down);

/// `f64` to `u64`, rounding to nearest.
pub const __double2ull_rn = conversion(f64, u64, .nearest);
/// `f64` to `u64`, rounding towards zero.
pub const __double2ull_rz = conversion(f64, u64, .zero);
/// `f64` to `u64`, rounding up.
pub const __double2ull_ru = conversion(f64, u64, .up);
/// `f64` to `u64`, rounding down.
pub const __double2ull_rd = conversion(f64, u64, .down);

/// `f64` to `f32`, rounding to nearest.
pub const __double2float_rn = conversion(f64, f32, .nearest);
/// `f64` to `f32`, rounding towards zero.
pub const __double2float_rz = conversion(f64, f32, .zero);
/// `f64` to `f32`, rounding up.
pub const __double2float_ru = conversion(f64, f32, .up);
/// `f64` to `f32`, rounding down.
pub const __double2float_rd = conversion(f64, f32, .down);

/// `i32` to `f32`, rounding to nearest.
pub const __int2float_rn = conversion(i32, f32, .nearest);
/// `i32` to `f32`, rounding towards zero.
pub const __int2float_rz = conversion(i32, f32, .zero);
/// `i32` to `f32`, rounding up.
pub const __int2float_ru = conversion(i32, f32, .up);
/// `i32` to `f32`, rounding down.
pub const __int2float_rd = conversion(i32, f32, .down);

/// `u32` to `f32`, rounding to nearest.
pub const __uint2float_rn = conversion(u32, f32, .nearest);
/// `u32` to `f32`, rounding towards zero.
pub const __uint2float_rz = conversion(u32, f32, .zero);
/// `u32` to `f32`, rounding up.
pub const __uint2float_ru = conversion(u32, f32, .up);
/// `u32` to `f32`, rounding down.
pub const __uint2float_rd = conversion(u32, f32, .down);

/// `i64` to `f32`, rounding to nearest.
pub const __ll2float_rn = conversion(i64, f32, .nearest);
/// `i64` to `f32`, rounding towards zero.
pub const __ll2float_rz = conversion(i64, f32, .zero);
/// `i64` to `f32`, rounding up.
pub const __ll2float_ru = conversion(i64, f32, .up);
/// `i64` to `f32`, rounding down.
pub const __ll2float_rd = conversion(i64, f32, .down);

/// `u64` to `f32`, rounding to nearest.
pub const __ull2float_rn = conversion(u64, f32, .nearest);
/// `u64` to `f32`, rounding towards zero.
pub const __ull2float_rz = conversion(u64, f32, .zero);
/// `u64` to `f32`, rounding up.
pub const __ull2float_ru = conversion(u64, f32, .up);
/// `u64` to `f32`, rounding down.
pub const __ull2float_rd = conversion(u64, f32, .down);

/// `i64` to `f64`, rounding to nearest.
pub const __ll2double_rn = conversion(i64, f64, .nearest);
/// `i64` to `f64`, rounding towards zero.
pub const __ll2double_rz = conversion(i64, f64, .zero);
/// `i64` to `f64`, rounding up.
pub const __ll2double_ru = conversion(i64, f64, .up);
/// `i64` to `f64`, rounding down.
pub const __ll2double_rd = conversion(i64, f64, .down);

/// `u64` to `f64`, rounding to nearest.
pub const __ull2double_rn = conversion(u64, f64, .nearest);
/// `u64` to `f64`, rounding towards zero.
pub const __ull2double_rz = conversion(u64, f64, .zero);
/// `u64` to `f64`, rounding up.
pub const __ull2double_ru = conversion(u64, f64, .up);
/// `u64` to `f64`, rounding down.
pub const __ull2double_rd = conversion(u64, f64, .down);

/// `i32` to `f64`, rounding to nearest.
pub const __int2double_rn = conversion(i32, f64, .nearest);

/// `u32` to `f64`, rounding to nearest.
pub const __uint2double_rn = conversion(u32, f64, .nearest);

/// The `i32` with the bits of an `f32`.
pub const __float_as_int = reinterpretation(f32, i32);
/// The `u32` with the bits of an `f32`.
pub const __float_as_uint = reinterpretation(f32, u32);
/// The `f32` with the bits of an `i32`.
pub const __int_as_float = reinterpretation(i32, f32);
/// The `f32` with the bits of a `u32`.
pub const __uint_as_float = reinterpretation(u32, f32);
/// The `i64` with the bits of an `f64`.
pub const __double_as_longlong = reinterpretation(f64, i64);
/// The `f64` with the bits of an `i64`.
pub const __longlong_as_double = reinterpretation(i64, f64);

fn conversion(comptime From: type, comptime To: type, comptime rounding: convert.Rounding) fn (From) callconv(.@"inline") To {
    return struct {
        inline fn call(x: From) To {
            return convert.convert(To, x, rounding);
        }
    }.call;
}

fn reinterpretation(comptime From: type, comptime To: type) fn (From) callconv(.@"inline") To {
    return struct {
        inline fn call(x: From) To {
            target.spareQuota();
            return @bitCast(x);
        }
    }.call;
}
