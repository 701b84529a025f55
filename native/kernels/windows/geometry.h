/* Where the taps of sliding windows fall, and how the work on them is cut up. */
#ifndef OPREG_GEOMETRY_H
#define OPREG_GEOMETRY_H

#include "../common/basics.h"

/* Along one axis, tap u of window y reads cell y * stride - before + u * dilation. */
typedef struct window_axis {
    int64_t cells, taps, windows, stride, before, dilation;
} window_axis;

/* An image is [planes, down.cells, across.cells], and its columns are
 * [planes, down.taps, across.taps, down.windows, across.windows]. */
typedef struct geometry {
    int64_t planes;
    window_axis down, across;
} geometry;

static inline geometry geometry_of(const int64_t *image, const int64_t *columns, opreg_ints stride,
                                   opreg_ints before, opreg_ints dilation) {
    window_axis axes[2];
    for (int i = 0; i < 2; i++)
        axes[i] = (window_axis){image[2 + i],    columns[2 + i],  columns[4 + i],
                                stride.items[i], before.items[i], dilation.items[i]};
    return (geometry){image[0] * image[1], axes[0], axes[1]};
}

/* Windows [first, first + count); the first of them reads `cell`. */
typedef struct span {
    int64_t first, count, cell;
} span;

/* The number of windows whose tap falls before a cell that lies `distance` past window 0's. */
static inline int64_t windows_before(const window_axis *a, int64_t distance) {
    if (distance <= 0)
        return 0;
    return min64(a->windows, a->stride == 1 ? distance : ceil_div(distance, a->stride));
}

/* The windows whose tap falls in cells [low, high). */
static inline span span_of(const window_axis *a, int64_t tap, int64_t low, int64_t high) {
    int64_t origin = tap * a->dilation - a->before;
    int64_t first = windows_before(a, low - origin);
    int64_t count = windows_before(a, high - origin) - first;
    return (span){first, count, count ? origin + first * a->stride : 0};
}

/* The taps that can fall in cells [low, high), in one window or another. */
static inline span taps_reaching(const window_axis *a, int64_t low, int64_t high) {
    int64_t nearest = low + a->before - (a->windows - 1) * a->stride;
    int64_t first = min64(a->taps, ceil_div(max64(nearest, 0), a->dilation));
    return (span){first, min64(a->taps, ceil_div(high + a->before, a->dilation)) - first, 0};
}

/* No more taps than this fall on one cell. */
static inline int64_t most_meeting(const window_axis *a) {
    return min64(min64(a->taps, a->windows), (a->taps - 1) * a->dilation / a->stride + 1);
}

/* An item of work is a band of one plane's rows, or several whole planes if they are small: enough
 * to repay working out each tap's span, and little enough to stay in the cache between taps. */
typedef struct tiling {
    int64_t planes, rows, bands, items;
} tiling;

typedef struct patch {
    int64_t plane, planes, row, rows;
} patch;

static inline tiling tiling_of(int64_t planes, int64_t rows, int64_t row_length) {
    int64_t fitting = max64(1, 4 * OPREG_TILE / row_length), bands = ceil_div(rows, fitting);
    int64_t together = max64(1, OPREG_TILE / (rows * row_length));
    return (tiling){together, ceil_div(rows, bands), bands, ceil_div(planes, together) * bands};
}

static inline patch patch_of(tiling t, int64_t item, int64_t planes, int64_t rows) {
    int64_t plane = item / t.bands * t.planes, row = item % t.bands * t.rows;
    return (patch){plane, min64(t.planes, planes - plane), row, min64(t.rows, rows - row)};
}

#endif
