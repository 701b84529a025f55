/* A tensor's elements in some order. Kernels rearrange views, and then read them as one sequence:
 * position 0, 1, ... in row-major order. So what they compute never depends on the strides. */
#ifndef OPREG_VIEW_H
#define OPREG_VIEW_H

#include <opreg.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct opreg_view {
    char *data; /* NULL for a tensor that is absent */
    int dtype;
    int rank;
    int64_t shape[OPREG_MAX_RANK];
    int64_t strides[OPREG_MAX_RANK]; /* in elements */
} opreg_view;

/* Bit i stands for axis i. */
typedef unsigned opreg_axes;

int opreg_width(int dtype);

opreg_axes opreg_axes_of(opreg_ints axes);

opreg_view opreg_view_of(const opreg_tensor *tensor);

/* A row-major view of memory. */
opreg_view opreg_dense_view(const void *data, int dtype, int rank, const int64_t *shape);

/* Repeats v to fill the shape, aligned on the right. */
opreg_view opreg_broadcast(opreg_view v, int rank, const int64_t *shape);

/* Gives v an axis of size 1 at each of `axes`, which count in the result. */
opreg_view opreg_expand(opreg_view v, opreg_axes axes);

/* Lays a vector along one axis of this many. */
opreg_view opreg_along(opreg_view v, int64_t axis, int rank);

/* Axis i of the result is axis order[i] of v. */
opreg_view opreg_permute(opreg_view v, const int *order);

/* The same sequence in as few axes as can describe it, and at least one. */
opreg_view opreg_merge(opreg_view v);

/* Whether a merged view's neighbours in memory are far apart in its sequence, so that reading it a
 * tile at a time would use little of each cache line. */
bool opreg_is_transposed(const opreg_view *v);

int64_t opreg_size(const opreg_view *v);

/* How many elements from v.data the one at this position lies. */
int64_t opreg_offset(const opreg_view *v, int64_t position);

/* A tensor seen as the slices that a reduction turns into one value each.
 *
 * The views run over [outer, length, inner]: the kept axes before the last reduced one, the reduced
 * axes, and the kept axes after it. Slice o * inner + k is [o, :, k], in row-major order. */
typedef struct opreg_slices {
    opreg_view x;
    opreg_view mask; /* may be absent */
    int64_t outer, length, inner;
    int64_t run; /* the size of the last stretch of neighbouring reduced axes */
    int order[OPREG_MAX_RANK];
} opreg_slices;

/* The mask broadcasts to x. */
opreg_slices opreg_slices_of(opreg_view x, opreg_view mask, opreg_axes axes);

/* Reorders and merges a view that has the shape of the tensor that was sliced. */
opreg_view opreg_in_slice_order(const opreg_slices *s, opreg_view v);

/* One value for each slice of a tensor with this shape, as a view that broadcasts against it. */
opreg_view opreg_per_slice(const void *values, int dtype, int rank, const int64_t *shape,
                           opreg_axes axes);

#ifdef __cplusplus
}
#endif

#endif
