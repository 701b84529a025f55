/* Sliding windows over one to three spatial axes, always seen as three. */
#ifndef OPREG_GRID_H
#define OPREG_GRID_H

#include "geometry.h"

/* The codes of every `data_format` but upsampling's. */
enum { CHANNELS_FIRST, CHANNELS_LAST };

typedef struct grid {
    window_axis axes[3];
    int64_t cells, taps, windows; /* over all three */
} grid;

static inline void count_grid(grid *g) {
    g->cells = g->taps = g->windows = 1;
    for (const window_axis *a = g->axes; a < g->axes + 3; a++)
        g->cells *= a->cells, g->taps *= a->taps, g->windows *= a->windows;
}

/* `pads` has the padding before and after each axis. */
static inline grid grid_of(opreg_ints size, opreg_ints taps, opreg_ints counts, opreg_ints stride,
                           opreg_ints pads, opreg_ints dilation) {
    grid g;
    for (int64_t axis = 0, i = size.count - 3; axis < 3; axis++, i++)
        g.axes[axis] = i < 0 ? (window_axis){1, 1, 1, 1, 0, 1}
                             : (window_axis){size.items[i],   taps.items[i],     counts.items[i],
                                             stride.items[i], pads.items[2 * i], dilation.items[i]};
    count_grid(&g);
    return g;
}

/* Each spec has a struct of its own, but they use the same names. */
#define GRID_OF(args, taps)                                                                        \
    grid_of(args->size, args->taps, args->counts, args->stride, args->pads, args->dilation)

/* The taps of a window that fall in the image. */
static inline span taps_inside(const window_axis *a, int64_t window) {
    const window_axis seen = {a->cells, a->windows, a->taps, a->dilation, a->before, a->stride};
    return span_of(&seen, window, 0, a->cells);
}

/* The cell that a window's tap reads, or -1 for padding. */
static inline int64_t cell_of(const window_axis *a, int64_t window, int64_t tap) {
    const int64_t cell = window * a->stride - a->before + tap * a->dilation;
    return cell >= 0 && cell < a->cells ? cell : -1;
}

/* A window of one image in a batch. */
typedef struct place {
    int64_t image, at[3];
} place;

static inline place place_of(const grid *g, int64_t number) {
    place p = {number, {0}};
    for (int axis = 2; axis >= 0; axis--) {
        p.at[axis] = p.image % g->axes[axis].windows;
        p.image /= g->axes[axis].windows;
    }
    return p;
}

static inline void advance(const grid *g, place *p) {
    int axis = 2;
    for (; axis >= 0 && ++p->at[axis] == g->axes[axis].windows; axis--)
        p->at[axis] = 0;
    p->image += axis < 0;
}

/* Which row of the batch a window's taps [u, v, :] fall in, or -1 for padding. */
static inline int64_t row_of(const grid *g, const place *p, int64_t u, int64_t v) {
    const int64_t z = cell_of(&g->axes[0], p->at[0], u), y = cell_of(&g->axes[1], p->at[1], v);
    return z < 0 || y < 0 ? -1 : (p->image * g->axes[0].cells + z) * g->axes[1].cells + y;
}

#endif
