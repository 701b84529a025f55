/* The usual functions of an `elem`. They have no branch or call, so a loop over them vectorises,
 * and gives the same bits whether it does or not. A CPU with no fused multiply-add may differ in
 * the last places, and takes sin, cos, tan and pow of a double from the C library.
 *
 * For every element type:
 *
 *   opreg_abs(x)        The lowest signed integer stays as it is.
 *   opreg_max(a, b)     NaN wins, whichever side it is on.
 *   opreg_min(a, b)     Likewise.
 *
 * For integers:
 *
 *   opreg_quotient(a, b)  a / b, for b != 0. The lowest signed integer over -1 wraps.
 *
 * For float and double, each with its largest error in units in the last place. That holds over the
 * whole range, subnormals included. Zeros, infinities and NaN are as in Annex F of C99, but neither
 * errno nor the exception flags mean anything. The tests read the bounds from here.
 *
 *                             float  double
 *   opreg_floor(x)            0      0
 *   opreg_ceil(x)             0      0
 *   opreg_trunc(x)            0      0
 *   opreg_rint(x)             0      0       Halves go to the even side.
 *   opreg_sqrt(x)             0.5    0.5
 *   opreg_rsqrt(x)            1.5    1.5     1 / sqrt(x)
 *   opreg_pow(a, b)           0.51   1       Exact if `elem` can hold the power.
 *   opreg_exp(x)              1.5    1.5
 *   opreg_exp_nonpositive(x)  1.5    1.5     Only for x <= 0 or NaN, and a little quicker.
 *   opreg_expm1(x)            2.5    2.5
 *   opreg_log(x)              1.5    1.5
 *   opreg_log1p(x)            2      2
 *   opreg_sigmoid(x)          3      3       1 / (1 + exp(-x))
 *   opreg_erf(x)              1.5    1.5
 *   opreg_normal_cdf(x)       8      4       (1 + erf(x / sqrt 2)) / 2, without its cancellation.
 *   opreg_sin(x)              2      2       sin, cos and tan of one x share most of their work.
 *   opreg_cos(x)              2      2
 *   opreg_tan(x)              3      3
 *   opreg_asin(x)             2.5    2.5
 *   opreg_acos(x)             2      2
 *   opreg_atan(x)             2      2
 *   opreg_atan2(y, x)         2.5    2.5
 *   opreg_sinh(x)             3      3
 *   opreg_cosh(x)             2      2
 *   opreg_tanh(x)             3      3
 *   opreg_asinh(x)            3      3
 *   opreg_acosh(x)            3      3
 *   opreg_atanh(x)            3      3
 */
#ifndef OPREG_MATH_H
#define OPREG_MATH_H

#include <opreg/math/basic.h>

#if OPREG_ELEM_IS_FLOAT
#include <opreg/math/circular.h>
#include <opreg/math/exponential.h>
#include <opreg/math/gaussian.h>
#include <opreg/math/logarithm.h>
#include <opreg/math/power.h>
#endif

#endif
