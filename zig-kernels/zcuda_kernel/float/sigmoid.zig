//! The hyperbolic tangent and the error function, of `f32`.
//!
//! Below 1, each function is an odd polynomial. Above 1, it is 1 minus an exponentially small term. The coefficients
//! are minimax fits.

const basics = @import("basics.zig");
const target = @import("../target.zig");
const F = basics.Format(f32);
const fma = basics.fma;
const polynomial = basics.polynomial;

/// The hyperbolic tangent, within 2 ULP.
pub fn tanhf(x: f32) f32 {
    const size = @abs(x);
    const z = x * x;
    const series = [_]f32{ -3.33333e-1, 1.3332404e-1, -5.3883586e-2, 2.1497704e-2, -7.9624215e-3, 2.313222e-3, -3.6182225e-4 };
    const near = fma(polynomial(z, series) * z, size, size);
    const far = fma(basics.approximateReciprocal(basics.approximateExp2(size * (2 * basics.log2e)) + 1), -2, 1);
    return F.withSignOf(x, if (size >= 1) far else near);
}

/// The error function, within 2 ULP.
pub fn erff(x: f32) f32 {
    const series = [_]f32{ 1.2837917e-1, -3.761263e-1, 1.1283618e-1, -2.6855126e-2, 5.190734e-3, -8.0307614e-4, 7.920368e-5 };
    // log2(1 - erf x) / x. From 4 on, the result rounds to 1.
    const decay = [_]f32{ -1.6283658, -9.160513e-1, -1.5371765e-1, 3.466132e-2, -5.431187e-3, 5.082922e-4, -2.0389376e-5 };
    const size = @min(@abs(x), 4);
    const far = F.withSignOf(x, 1 - basics.approximateExp2(size * polynomial(size, decay)));
    // The correction to a tiny `x` would be flushed to zero.
    if (target.is_deterministic and @abs(x) < 0x1p-60) return x * 1.1283791670955126;
    return if (@abs(x) >= 1) far else fma(polynomial(x * x, series), x, x);
}
