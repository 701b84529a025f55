/* What is worked out from the folds of floats: how many cells a slice has, and its p-norm. */
#ifndef OPREG_STATISTICS_H
#define OPREG_STATISTICS_H

#include <opreg/fold.h>
#include <opreg/tile.h>

#include "../common/powers.h"

/* The number of cells that the mask keeps in each slice of x, as a view that broadcasts against x.
 * It has no data if memory ran out. Only the mask's own cells are counted, and then multiplied. */
static inline opreg_view count_cells(const opreg_call *call, const opreg_tensor *x, opreg_view mask,
                                     opreg_axes axes) {
    static const elem one = 1;
    opreg_view ones = opreg_dense_view(&one, OPREG_ELEM, 0, NULL);
    int64_t shape[OPREG_MAX_RANK] = {0};
    elem repeats = 1;
    for (int axis = 0; axis < x->rank; axis++) {
        shape[axis] = mask.data && mask.strides[axis] ? mask.shape[axis] : 1;
        if (axes >> axis & 1 && shape[axis] == 1)
            repeats *= (elem)x->shape[axis];
    }
    opreg_slices s = opreg_slices_of(opreg_broadcast(ones, x->rank, shape), mask, axes);
    elem *counts = opreg_scratch(call, s.outer * s.inner, ELEM_BYTES);
    if (!counts || !opreg_fold(call, &s, OPREG_FOLD_SUM, (opreg_fold_options){0}, counts))
        return (opreg_view){0};
    for (int64_t i = 0; i < s.outer * s.inner; i++)
        counts[i] *= repeats;
    return opreg_per_slice(counts, OPREG_ELEM, x->rank, shape, axes);
}

typedef struct roots {
    elem *sums;
    int64_t p;
} roots;

static inline void take_roots(const void *context, int64_t begin, int64_t end) {
    const roots r = *(const roots *)context;
#if OPREG_ELEM == OPREG_FLOAT32
    /* A sum that is left as it is here is 0, NaN, or out of range and about to be redone. */
    const double exponent = 1.0 / (double)r.p;
    for (; r.p > 2 && begin < end; begin++) {
        const float sum = r.sums[begin], result = plain_power(sum, exponent);
        r.sums[begin] = is_plain_power(sum, 0) ? result : sum;
    }
#endif
    for (int64_t i = begin; i < end; i++)
        r.sums[i] = root(r.sums[i], r.p);
}

/* Finds each marked slice's largest magnitude, and the sum of its powers once divided by that. A
 * slice whose peak is 0 or infinite needs no such care, and loses its mark. */
static inline bool fold_scaled(const opreg_call *call, const opreg_slices *s, int64_t p,
                               uint8_t *marked, elem *peaks, elem *sums) {
    if (!opreg_fold(call, s, OPREG_FOLD_MAX, (opreg_fold_options){1, .wanted = marked}, peaks))
        return false;
    for (int64_t i = 0; i < s->outer * s->inner; i++)
        marked[i] &= peaks[i] > 0 && peaks[i] < HIGHEST;
    return opreg_fold(call, s, OPREG_FOLD_SUM, (opreg_fold_options){p, peaks, marked}, sums);
}

static inline bool rescue_norms(const opreg_call *call, const opreg_slices *s, int64_t p,
                                uint8_t *marked, elem *norms) {
    const int64_t count = s->outer * s->inner;
    elem *peaks = opreg_scratch(call, count, 2 * ELEM_BYTES);
    if (!peaks || !fold_scaled(call, s, p, marked, peaks, peaks + count))
        return false;
    for (int64_t i = 0; i < count; i++)
        if (marked[i])
            norms[i] = peaks[i] * root(peaks[count + i], p);
    return true;
}

/* Writes each slice's p-norm. Returns false if memory ran out. */
static inline bool take_norms(const opreg_call *call, const opreg_slices *s, int64_t p,
                              elem *norms) {
    if (p == 1)
        return opreg_fold(call, s, OPREG_FOLD_MAGNITUDES, (opreg_fold_options){0}, norms);
    const int64_t count = s->outer * s->inner;
    uint8_t *marked = opreg_scratch(call, count, 1), any = 0;
    const opreg_fold_kind kind = p == 2   ? OPREG_FOLD_SQUARES
                                 : p == 3 ? OPREG_FOLD_CUBES
                                          : OPREG_FOLD_SUM;
    if (!marked ||
        !opreg_fold(call, s, kind, (opreg_fold_options){.power = kind == OPREG_FOLD_SUM ? p : 0},
                    norms))
        return false;
    for (int64_t i = 0; i < count; i++)
        any |= marked[i] = is_out_of_range(norms[i]);
    /* A power takes as long as moving a hundred bytes or more. */
    opreg_parallel_for(call, count, p == 2 ? 4 * ELEM_BYTES : 128, take_roots, &(roots){norms, p});
    return !any || rescue_norms(call, s, p, marked, norms);
}

#endif
