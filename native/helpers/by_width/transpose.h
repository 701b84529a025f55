/* Copies a matrix whose source runs down its columns, a square at a time. */
#ifndef OPREG_TRANSPOSE_H
#define OPREG_TRANSPOSE_H

#include <string.h>

#include <opreg/copy.h>

#include "../../kernels/common/basics.h"

enum { SIDE = 16 / ELEM_BYTES, LINE = 64 / ELEM_BYTES };

/* Copies so many rows, of SIDE or more. Each is positions [first, first + count) of a view, and
 * lies one element after the last. */
#define transpose_rows OPREG_HELPER_(opreg_transpose_rows)
void transpose_rows(const opreg_view *row, int64_t rows, int64_t first, int64_t count, elem *to,
                    int64_t to_row);

/* The axes of a view that follow one. */
static inline opreg_view axes_after(const opreg_view *v, int axis) {
    opreg_view rest = {v->data, v->dtype, v->rank - 1 - axis, {0}, {0}};
    for (int i = 0; i < rest.rank; i++)
        rest.shape[i] = v->shape[axis + 1 + i], rest.strides[i] = v->strides[axis + 1 + i];
    return rest;
}

/* The axis of a transposed view along which its elements are adjacent. */
static inline int adjacent_axis(const opreg_view *v) {
    int axis = 0;
    while (v->strides[axis] != 1 || v->shape[axis] < SIDE)
        axis++;
    return axis;
}

#endif
