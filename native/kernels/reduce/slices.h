/* A tensor seen as the slices that a reduction turns into one value each. */
#ifndef OPREG_SLICES_H
#define OPREG_SLICES_H

#include "common/view.h"

/* The views run over [outer, length, inner]: the kept axes before the last reduced one, the reduced
 * axes, and the kept axes after it. Slice o * inner + k is [o, :, k], in row-major order. */
typedef struct slices {
    view x;
    view mask; /* may be absent */
    int64_t outer, length, inner;
    int64_t run; /* the size of the last stretch of neighbouring reduced axes */
    int order[OPREG_MAX_RANK];
} slices;

/* The mask broadcasts to x. */
slices opreg_slices(view x, view mask, axis_set axes);

/* Reorders and merges a view that has the shape of the tensor that was sliced. */
view opreg_in_slice_order(const slices *s, view v);

/* One value for each slice of a tensor with this shape, as a view that broadcasts against it. */
view opreg_per_slice(const void *values, int dtype, int rank, const int64_t *shape, axis_set axes);

#endif
