/* A tensor's elements in some order. Kernels rearrange views, and then read them as one sequence:
 * position 0, 1, ... in row-major order. So what they compute never depends on the strides. */
#ifndef OPREG_VIEW_H
#define OPREG_VIEW_H

#include <opreg.h>

typedef struct view {
    char *data; /* NULL for a tensor that is absent */
    int dtype;
    int rank;
    int64_t shape[OPREG_MAX_RANK];
    int64_t strides[OPREG_MAX_RANK]; /* in elements */
} view;

/* Bit i stands for axis i. */
typedef unsigned axis_set;

int opreg_width(int dtype);

axis_set opreg_axis_set(opreg_ints axes);

view opreg_view(const opreg_tensor *tensor);

/* A row-major view of memory. */
view opreg_dense_view(const void *data, int dtype, int rank, const int64_t *shape);

/* Repeats v to fill the shape, aligned on the right. */
view opreg_broadcast(view v, int rank, const int64_t *shape);

/* Gives v an axis of size 1 at each of `axes`, which count in the result. */
view opreg_expand(view v, axis_set axes);

/* Lays a vector along one axis of this many. */
view opreg_along(view v, int64_t axis, int rank);

/* Axis i of the result is axis order[i] of v. */
view opreg_permute(view v, const int *order);

/* The same sequence in as few axes as can describe it, and at least one. */
view opreg_merge(view v);

/* Whether a merged view's neighbours in memory are far apart in its sequence, so that reading it a
 * tile at a time would use little of each cache line. */
bool opreg_is_transposed(const view *v);

int64_t opreg_size(const view *v);

/* How many elements from v.data the one at this position lies. */
int64_t opreg_offset(const view *v, int64_t position);

#endif
