/* col2im and im2col_bp, which differ only in how they are told the image's size. */
#include <string.h>

#include "geometry.h"

/* More taps than this are summed in halves, which keeps the error of a pairwise sum. */
enum { TAPS_IN_SEQUENCE = 64, BLOCK = 32 / ELEM_BYTES };

typedef struct job {
    const opreg_call *call;
    geometry g;
    tiling tiles;
    const elem *columns;
    elem *image;
} job;

/* One tap's share of a patch. Steps are in elements; columns are adjacent in `from`. */
typedef struct share {
    int64_t planes, rows, columns;
    elem *to;
    int64_t to_plane, to_row, to_column;
    const elem *from;
    int64_t from_plane, from_row;
} share;

/* Adds in blocks of n. The last block overlaps the one before it, so it is summed first and stored
 * last. With n = 0 the columns may be any distance apart. */
SPECIALISED void add_row(elem *restrict to, const elem *restrict from, int64_t columns,
                         int64_t step, int n) {
    if (!n) {
        for (int64_t x = 0; x < columns; x++)
            to[x * step] += from[x];
        return;
    }
    elem tail[BLOCK];
    const int64_t last = columns - n;
    for (int i = 0; i < n; i++)
        tail[i] = to[last + i] + from[last + i];
    for (int64_t x = 0; x < last; x += n)
#pragma omp simd
        for (int i = 0; i < n; i++)
            to[x + i] += from[x + i];
    memcpy(to + last, tail, n * ELEM_BYTES);
}

SPECIALISED void add_rows(share s, int n) {
    for (int64_t plane = 0; plane < s.planes; plane++)
        for (int64_t row = 0; row < s.rows; row++)
            add_row(s.to + plane * s.to_plane + row * s.to_row,
                    s.from + plane * s.from_plane + row * s.from_row, s.columns, s.to_column, n);
}

static void add_share(share s) {
    if (s.to_column == 1 && s.columns >= BLOCK)
        add_rows(s, BLOCK);
    else if (s.to_column == 1 && s.columns >= BLOCK / 2)
        add_rows(s, BLOCK / 2);
    else
        add_rows(s, 0);
}

static void add_tap(const job *j, patch p, int64_t tap, elem *sums) {
    const window_axis *y = &j->g.down, *x = &j->g.across;
    span down = span_of(y, tap / x->taps, p.row, p.row + p.rows);
    span across = span_of(x, tap % x->taps, 0, x->cells);
    if (down.count <= 0 || across.count <= 0)
        return;
    const int64_t W = x->cells, OW = x->windows, tap_size = y->windows * OW;
    const int64_t taps = y->taps * x->taps;
    add_share((share){.planes = p.planes,
                      .rows = down.count,
                      .columns = across.count,
                      .to = sums + (down.cell - p.row) * W + across.cell,
                      .to_plane = p.rows * W,
                      .to_row = y->stride * W,
                      .to_column = x->stride,
                      .from = j->columns + (p.plane * taps + tap) * tap_size + down.first * OW +
                              across.first,
                      .from_plane = taps * tap_size,
                      .from_row = OW});
}

/* Sets `sums` to the total of taps [first, end). `spare` has room for a patch for each halving. */
static void sum_taps(const job *j, patch p, int64_t first, int64_t end, elem *sums, elem *spare) {
    const int64_t size = p.planes * p.rows * j->g.across.cells;
    if (end - first <= TAPS_IN_SEQUENCE) {
        memset(sums, 0, size * ELEM_BYTES);
        for (int64_t tap = first; tap < end; tap++)
            add_tap(j, p, tap, sums);
        return;
    }
    int64_t middle = first + (end - first) / 2;
    sum_taps(j, p, first, middle, sums, spare);
    sum_taps(j, p, middle, end, spare, spare + size);
    add_row(sums, spare, size, 1, 0);
}

static void sum_patches(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    const int64_t H = j->g.down.cells, W = j->g.across.cells;
    const int64_t taps = j->g.down.taps * j->g.across.taps;
    int halvings = 0;
    for (int64_t left = taps; left > TAPS_IN_SEQUENCE; left -= left / 2)
        halvings++;
    elem *spare = NULL;
    if (halvings) {
        spare = opreg_scratch(j->call, j->tiles.planes * j->tiles.rows * W, halvings * ELEM_BYTES);
        if (!spare)
            return;
    }
    for (int64_t item = begin; item < end; item++) {
        patch p = patch_of(j->tiles, item, j->g.planes, H);
        sum_taps(j, p, 0, taps, j->image + (p.plane * H + p.row) * W, spare);
    }
}

static int sum_columns(const opreg_call *call, geometry g, const elem *columns, elem *image) {
    job j = {call, g, tiling_of(g.planes, g.down.cells, g.across.cells), columns, image};
    int64_t read = g.planes * g.down.taps * g.across.taps * g.down.windows * g.across.windows;
    int64_t written = g.planes * g.down.cells * g.across.cells;
    int64_t cost = (read + written) / j.tiles.items * ELEM_BYTES;
    opreg_parallel_for(call, j.tiles.items, cost, sum_patches, &j);
    return OPREG_OK;
}

static int col2im_kernel(const opreg_call *call, const col2im_args *args) {
    geometry g =
        geometry_of(args->image.shape, args->col.shape, args->stride, args->before, args->dilation);
    return sum_columns(call, g, args->col.data, args->image.data);
}

static int im2col_bp_kernel(const opreg_call *call, const im2col_bp_args *args) {
    geometry g =
        geometry_of(args->x.shape, args->g.shape, args->stride, args->before, args->dilation);
    return sum_columns(call, g, args->g.data, args->dx.data);
}
