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
    return p == 2 ? MATH(sqrt)(sum) : p == 1 ? sum : (elem)pow(sum, 1.0 / (double)p);
}

/* Whether a sum of powers overflowed, or is so small that its terms may have underflowed. */
static inline bool is_out_of_range(elem sum) {
    return (sum == HIGHEST) | (sum < ELEM_LIMIT(MIN) / ELEM_LIMIT(EPSILON));
}

#endif
