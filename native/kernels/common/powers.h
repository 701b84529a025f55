/* Integer powers and roots of floats. */
#ifndef OPREG_POWERS_H
#define OPREG_POWERS_H

#include "half.h"
#include "scalar.h"

/* out[i] = |x[i]|^p for p >= 1, by squaring: one vector pass for each bit of p below the top one.
 * `out` must not be x. */
static inline void raise_magnitudes(elem *restrict out, const elem *restrict x, int64_t n,
                                    int64_t p) {
    if (p == 1)
        for (int64_t i = 0; i < n; i++)
            out[i] = opreg_abs(x[i]);
    const elem *so_far = x;
    for (int bit = 62 - __builtin_clzll((uint64_t)p); bit >= 0; bit--, so_far = out) {
        const bool odd = p >> bit & 1;
#pragma omp simd
        for (int64_t i = 0; i < n; i++)
            out[i] = odd ? so_far[i] * so_far[i] * opreg_abs(x[i]) : so_far[i] * so_far[i];
    }
}

static inline elem root(elem sum, int64_t p) {
    if (p <= 2)
        return p == 2 ? MATH(sqrt)(sum) : sum;
    if (OPREG_ELEM == OPREG_FLOAT32)
        return (elem)pow(sum, 1.0 / (double)p);
    /* The sum's exponent would magnify the rounding of 1 / p, so most of it is divided exactly. */
    int exponent = 0;
    frexp(sum, &exponent);
    const int whole = (int)(exponent / p);
    return (elem)ldexp(pow(ldexp(sum, (int)(-whole * p)), 1.0 / (double)p), whole);
}

/* Whether a sum of powers overflowed, or is so small that its terms may have underflowed. */
static inline bool is_out_of_range(elem sum) {
    return (sum == HIGHEST) | (sum < ELEM_LIMIT(MIN) / ELEM_LIMIT(EPSILON));
}

/* A norm is no good to divide by if it overflowed or is subnormal, or if p would magnify its
 * rounding. */
static inline bool is_unsteady(elem norm, int64_t p) {
    return norm > 0 && (p > 4 || is_out_of_range(norm));
}

#if OPREG_ELEM == OPREG_FLOAT32
static inline bool is_plain_power(float a, float b) {
    return (a >= FLT_MIN) & (a < INFINITY) & (fabsf(b) < INFINITY) & (b != 2);
}

/* a^b for such operands, by two series in double, which leave it all but exactly rounded. */
SPECIALISED float plain_power(float a, double b) {
    const int32_t n = (int32_t)(bits_of(a) - bits_of(0.70710678f)) >> 23;
    const double m = float_of(bits_of(a) - ((uint32_t)n << 23)), s = (m - 1) / (m + 1), z = s * s;
    const double series =
        1 +
        z * (1. / 3 + z * (1. / 5 + z * (1. / 7 + z * (1. / 9 + z * (1. / 11 + z * (1. / 13))))));
    const double exponent = b * (n + 2.8853900817779268 * s * series);
    const double bounded = exponent > 200 ? 200 : exponent < -200 ? -200 : exponent;
    union {
        double value;
        uint64_t bits;
    } whole = {bounded + 0x1.8p52}, result;
    const double r = (bounded - (whole.value - 0x1.8p52)) * 0.69314718055994531;
    double sum = 1. / 362880;
#pragma GCC unroll 9
    for (int k = 8, factorial = 40320; k >= 0; factorial /= k ? k : 1, k--)
        sum = sum * r + 1. / factorial;
    result.value = sum;
    result.bits += whole.bits << 52;
    return (float)result.value;
}
#endif

#endif
