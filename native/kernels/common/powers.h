/* Integer powers and roots of floats. */
#ifndef OPREG_POWERS_H
#define OPREG_POWERS_H

#include "scalar.h"

/* out[i] = |x[i]|^p for p >= 1, by squaring: one vector pass for each bit of p below the top one.
 * `out` must not be x. */
static inline void raise_magnitudes(elem *restrict out, const elem *restrict x, int64_t n,
                                    int64_t p) {
    if (p == 1)
        for (int64_t i = 0; i < n; i++)
            out[i] = magnitude(x[i]);
    const elem *so_far = x;
    for (int bit = 62 - __builtin_clzll((uint64_t)p); bit >= 0; bit--, so_far = out) {
        const bool odd = p >> bit & 1;
#pragma omp simd
        for (int64_t i = 0; i < n; i++)
            out[i] = odd ? so_far[i] * so_far[i] * magnitude(x[i]) : so_far[i] * so_far[i];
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

#endif
