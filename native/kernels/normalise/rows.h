/* Folds one row that is at hand, in an order that depends on its length alone. */
#ifndef OPREG_ROWS_H
#define OPREG_ROWS_H

#include <string.h>

#include "../common/scalar.h"

enum { PARTS = 2 * VECTOR_BYTES / ELEM_BYTES, PART_TERMS = 32 };

/* The sum of x, or of the products x * y. Short stretches are added up in double. */
SPECIALISED double row_sum(const elem *x, const elem *y, bool products, int64_t n) {
    double total = 0;
    int64_t i = 0;
    while (n - i >= PARTS) {
        elem parts[PARTS] = {0};
        for (const int64_t end = min64(n - PARTS + 1, i + PARTS * PART_TERMS); i < end; i += PARTS)
#pragma omp simd
            for (int k = 0; k < PARTS; k++)
                parts[k] += products ? x[i + k] * y[i + k] : x[i + k];
#pragma GCC unroll 4
        for (int half = PARTS / 2; half; half /= 2)
#pragma omp simd
            for (int k = 0; k < half; k++)
                parts[k] += parts[k + half];
        total += parts[0];
    }
    for (; i < n; i++)
        total += products ? x[i] * y[i] : x[i];
    return total;
}

/* The largest of n > 0 elements. If one is NaN, it may be any of them. */
static inline elem row_peak(const elem *x, int64_t n) {
    elem parts[PARTS], peak = LOWEST;
    if (n < PARTS) {
        for (int64_t i = 0; i < n; i++)
            peak = x[i] > peak ? x[i] : peak;
        return peak;
    }
    memcpy(parts, x + n - PARTS, sizeof parts);
    for (int64_t i = 0; i < n - PARTS; i += PARTS)
#pragma omp simd
        for (int k = 0; k < PARTS; k++)
            parts[k] = x[i + k] > parts[k] ? x[i + k] : parts[k];
#pragma GCC unroll 4
    for (int half = PARTS / 2; half; half /= 2)
#pragma omp simd
        for (int k = 0; k < half; k++)
            parts[k] = parts[k + half] > parts[k] ? parts[k + half] : parts[k];
    return parts[0];
}

/* Returns what it scaled the powers by, which is NaN if the results are. y may be x. */
static inline elem softmax_of_row(const elem *x, elem *y, int64_t n) {
    const elem peak = row_peak(x, n);
    const int64_t whole = n < PARTS ? n : n / PARTS * PARTS;
    /* The odd elements are taken with some before them, so that none is left to scalar code. */
    elem last[PARTS];
    if (whole < n)
#pragma omp simd
        for (int i = 0; i < PARTS; i++)
            last[i] = opreg_exp_nonpositive(x[n - PARTS + i] - peak);
#pragma omp simd
    for (int64_t i = 0; i < whole; i++)
        y[i] = opreg_exp_nonpositive(x[i] - peak);
    if (whole < n)
        memcpy(y + n - PARTS, last, sizeof last);
    const elem scale = 1 / (elem)row_sum(y, NULL, false, n);
    for (int64_t i = 0; i < n; i++)
        y[i] *= scale;
    return scale;
}

#endif
