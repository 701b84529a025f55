#include <opreg/copy.h>

#include "geometry.h"

OPREG_NO_AVX512;

typedef struct job {
    geometry g;
    tiling tiles;
    const elem *image;
    elem *columns;
    elem pad;
} job;

/* Pads `runs` runs of n elements, a row apart, in each of the box's planes. */
static void pad(const job *j, const opreg_box *b, elem *to, int64_t runs, int64_t n) {
    if (runs > 0 && n > 0)
        opreg_copy_box(
            &(opreg_box){b->planes, runs, n, to, b->to_plane, b->to_row, &j->pad, 0, 0, 0});
}

/* Writes one tap's share of a patch. `down` counts from the patch's first row. */
static void copy_tap(const job *j, patch p, span down, span across, elem *to) {
    const window_axis *y = &j->g.down, *x = &j->g.across;
    const int64_t W = x->cells, OW = x->windows, size = p.rows * OW;
    opreg_box b = {.planes = p.planes,
                   .rows = down.count,
                   .columns = across.count,
                   .to_plane = y->taps * x->taps * y->windows * OW,
                   .to_row = OW,
                   .from_plane = y->cells * W,
                   .from_row = y->stride * W,
                   .from_column = x->stride};
    if (down.count <= 0 || across.count <= 0) {
        pad(j, &b, to, 1, size);
        return;
    }
    const int64_t first = down.first * OW + across.first;
    const int64_t end = first + (down.count - 1) * OW + across.count;
    b.to = to + first;
    b.from = j->image + p.plane * b.from_plane + down.cell * W + across.cell;
    if (b.from_row == OW * b.from_column) {
        /* The rows line up, so one long copy does; what it drags into the gaps is padded below. */
        b.columns = end - first;
        b.rows = 1;
    }
    pad(j, &b, to, 1, first);
    opreg_copy_box(&b);
    pad(j, &b, to + first + across.count, down.count - 1, OW - across.count);
    pad(j, &b, to + end, 1, size - end);
}

static void copy_patches(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    const window_axis *y = &j->g.down, *x = &j->g.across;
    const int64_t tap_size = y->windows * x->windows;
    for (int64_t item = begin; item < end; item++) {
        patch p = patch_of(j->tiles, item, j->g.planes, y->windows);
        window_axis band = *y;
        band.windows = p.rows;
        band.before -= p.row * y->stride;
        elem *to = j->columns + p.plane * y->taps * x->taps * tap_size + p.row * x->windows;
        for (int64_t u = 0; u < y->taps; u++) {
            span down = span_of(&band, u, 0, y->cells);
            for (int64_t v = 0; v < x->taps; v++, to += tap_size)
                copy_tap(j, p, down, span_of(x, v, 0, x->cells), to);
        }
    }
}

static int im2col_kernel(const opreg_call *call, const im2col_args *args) {
    geometry g =
        geometry_of(args->x.shape, args->col.shape, args->stride, args->before, args->dilation);
    job j = {g, tiling_of(g.planes, g.down.windows, g.across.windows), args->x.data, args->col.data,
             args->pad_value};
    int64_t cost = args->col.size / j.tiles.items * 2 * ELEM_BYTES;
    opreg_parallel_for(call, j.tiles.items, cost, copy_patches, &j);
    return OPREG_OK;
}
