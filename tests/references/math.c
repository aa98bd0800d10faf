/* The C library's functions in `long double`, which has at least 11 more bits than `double`. Each
   result is given as the nearest `double` and what that leaves. */

#include <math.h>

#define REFERENCE(name, expression)                          \
    void reference_##name(double a, double b, double *out) { \
        long double x = a, y = b, result = expression;       \
        (void)y;                                             \
        out[0] = (double)result;                             \
        out[1] = isfinite(out[0]) ? (double)(result - out[0]) : 0; \
    }
#define UNARY(name) REFERENCE(name, name##l(x))

_Static_assert(__LDBL_MANT_DIG__ >= 64, "this `long double` is no wider than `double`");

UNARY(sin) UNARY(cos) UNARY(tan) UNARY(exp) UNARY(exp2) UNARY(log) UNARY(log2) UNARY(log10)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh) UNARY(erf)
REFERENCE(pow, powl(x, y))
REFERENCE(rem, fmodl(x, y))
