//! The exact remainder, of `f32` or `f64`.

const basics = @import("basics.zig");
const target = @import("../target.zig");

/// As C's `fmod`.
pub fn rem(comptime T: type, x: T, y: T) T {
    const F = basics.Format(T);
    if (!(@abs(x) < F.infinity and @abs(y) > 0)) return F.nan;
    // Long division in this base: each digit of the quotient is then an exact integer. In base 2
    // it is 1, and needs no fused multiplication.
    const base = if (target.is_deterministic) 2 else 1 << (F.fraction_bits - 1);
    var rest = @abs(x);
    var unit = @abs(y);
    while (unit * base <= rest) unit *= base;
    while (true) : (unit *= 1.0 / @as(T, base)) {
        if (rest >= unit) {
            rest = if (base == 2) rest - unit else basics.fma(-@trunc(rest / unit), unit, rest);
            // The division may have rounded up to the next integer.
            if (rest < 0) rest += unit;
        }
        if (unit <= @abs(y)) return F.withSignOf(x, rest);
    }
}
