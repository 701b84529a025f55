/* How much of a transposed view to copy at a time, so that each cache line is used whole. */
#ifndef OPREG_BANDS_H
#define OPREG_BANDS_H

#include <opreg/view.h>

#include "basics.h"

/* A band of this size is still in the L1 cache when it is read. */
enum { NEAR_BAND_BYTES = 16 * 1024 };

typedef struct stretch {
    int64_t start, end;
} stretch;

/* Returns at most `room` positions that hold [start, start + n). If that can be, they are whole
 * rows: all that follows the axis along which the elements are adjacent. */
static inline stretch band_around(const opreg_view *v, int64_t start, int64_t n, int64_t room) {
    const int64_t width = opreg_width(v->dtype), line = 64 / width;
    int64_t row = 1;
    for (int axis = v->rank - 1; axis > 0 && v->strides[axis] != 1; axis--)
        row *= v->shape[axis];
    const int64_t first = start / row * row, least = ceil_div(start + n - first, row);
    const int64_t wanted = ceil_div(max64(4 * least, NEAR_BAND_BYTES / width / row), line) * line;
    const int64_t rows = min64(wanted, room / row);
    return rows < least ? (stretch){start, start + room} : (stretch){first, first + rows * row};
}

#endif
