/* The one pooling behind every op of the family. It works on a row of windows at a time. */
#ifndef OPREG_POOLING_H
#define OPREG_POOLING_H

#include "../common/scalar.h"
#include "../windows/grid.h"

OPREG_WITH_SOURCE("forward.c");
OPREG_WITH_SOURCE("backward.c");
OPREG_WITH_SOURCE("images.c");

/* The codes of `pooling_type`. */
typedef enum pool_kind { POOL_MAX, POOL_AVG, POOL_SUM, POOL_PNORM } pool_kind;

/* So many channels that come first are moved last, where that suits them better. */
enum { SIDE_BY_SIDE = 64 / ELEM_BYTES };

/* It maps [images, cells, inner] to [images, windows, inner]: channels that come first count as
 * images, and those that come last are `inner`. */
typedef struct pooling {
    const opreg_call *call;
    grid grid;
    int64_t images, inner;
    pool_kind kind;
    int64_t p;
    elem lowest; /* the maximum of a window that is all padding */
    /* For each window along each axis, how many of its taps count toward a mean. */
    const elem *divisors[3];
    /* Along the last axis: the span of each tap that can reach the image, and whether any window
     * has none. */
    const span *spans;
    int64_t span_count;
    bool has_empty_windows;
    bool is_wide; /* whether the channels fill vectors */
    const elem *x;
} pooling;

/* Writes one row of windows, for which it needs `room_for_row` spare elements. */
#define pool_row OPREG_VARIANT(pool_row)
void pool_row(const pooling *p, const place *row, elem *y, elem *spare);

/* The cells in a row with its padding; or 0 if that is mostly padding, and is better not made. */
static inline int64_t padded_cells(const pooling *p) {
    const window_axis *a = &p->grid.axes[2];
    const int64_t reach = (a->windows - 1) * a->stride + (a->taps - 1) * a->dilation + 1;
    const int64_t cells = max64(reach, a->before + a->cells);
    return cells / 4 > a->cells + a->windows + 16 ? 0 : cells;
}

static inline int64_t room_for_row(const pooling *p) { return 2 * padded_cells(p) * p->inner; }

/* Puts a window's peak in place of an unsteady norm in y, and divides the rest out of g. */
#define steady_row OPREG_VARIANT(steady_row)
void steady_row(const pooling *p, const place *row, elem *y, elem *g);

/* Divides a row of windows by how many taps each counts, or by 1 if that is none. */
#define divide_row OPREG_VARIANT(divide_row)
void divide_row(const pooling *p, const place *row, const elem *from, elem *to);

/* These take a range of rows of windows, and one of images. Both need `room_for_row` spare
 * elements, and the second two rows of windows more. */
#define pool_rows OPREG_VARIANT(pool_rows)
void pool_rows(const pooling *p, int64_t begin, int64_t end, elem *y, elem *spare);
#define spread_images OPREG_VARIANT(spread_images)
void spread_images(const pooling *p, int64_t begin, int64_t end, const elem *g, elem *dx,
                   elem *spare);

/* Pools x into `out`, or if there is a g, writes the gradient there. It sets `images`, `inner` and
 * `x`, and returns false if memory ran out. */
#define pool_images OPREG_VARIANT(pool_images)
bool pool_images(pooling p, bool channels_first, const opreg_tensor *x, const opreg_tensor *g,
                 elem *out);

/* The rows of the image that a row of windows covers, in row-major order. */
typedef struct covered {
    int64_t first, planes, rows, plane_step, row_step; /* in elements */
} covered;

static inline covered covered_by(const pooling *p, const place *row) {
    const window_axis *a = p->grid.axes;
    const span deep = taps_inside(&a[0], row->at[0]), down = taps_inside(&a[1], row->at[1]);
    const int64_t line = a[2].cells * p->inner, plane = a[1].cells * line;
    return (covered){(row->image * a[0].cells + deep.cell) * plane + down.cell * line,
                     down.count ? deep.count : 0, down.count, a[0].dilation * plane,
                     a[1].dilation * line};
}

#endif
