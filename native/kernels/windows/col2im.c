/* col2im and im2col_bp, which differ only in how they are told the image's size. */
#include <string.h>

#include "geometry.h"

OPREG_NO_AVX512;

/* If more taps than this can meet in one cell, they are summed in halves, as in a pairwise sum. */
enum { TAPS_IN_SEQUENCE = 64, BLOCK = VECTOR_BYTES / ELEM_BYTES };

/* A tap falls on every stride-th cell of a row. So that it can be added with vectors, sums are kept
 * as [phases, planes, rows, pitch], where cell c of a row is at [c % phases, ..., c / phases]. */
typedef struct job {
    const opreg_call *call;
    geometry g;
    tiling tiles;
    const elem *columns;
    elem *image;
    int64_t phases, pitch;
    int64_t in_sequence; /* the most taps that are added one after another */
} job;

/* One tap's share of a patch. Steps are in elements, and columns are adjacent. */
typedef struct share {
    int64_t planes, rows, columns;
    elem *to;
    int64_t to_plane, to_row;
    const elem *from;
    int64_t from_plane, from_row;
} share;

/* Adds in blocks of n, or one by one if n is 0. The last block overlaps the one before it, so it is
 * summed first and stored last. Below a whole vector, two blocks cover the row. */
SPECIALISED void add_row(elem *restrict to, const elem *restrict from, int64_t columns, int n) {
    if (!n) {
        for (int64_t x = 0; x < columns; x++)
            to[x] += from[x];
        return;
    }
    elem tail[BLOCK];
    const int64_t last = columns - n;
#pragma omp simd
    for (int i = 0; i < n; i++)
        tail[i] = to[last + i] + from[last + i];
    for (int64_t x = 0; x < (n == BLOCK ? last : 1); x += n) {
        if (n == BLOCK) /* the hardware loses track of a stream that is read in this order */
            __builtin_prefetch((const void *)((uintptr_t)(from + x) + 1024));
#pragma omp simd
        for (int i = 0; i < n; i++)
            to[x + i] += from[x + i];
    }
#pragma omp simd
    for (int i = 0; i < n; i++)
        to[last + i] = tail[i];
}

SPECIALISED void add_rows(share s, int n) {
    for (int64_t plane = 0; plane < s.planes; plane++)
        for (int64_t row = 0; row < s.rows; row++)
            add_row(s.to + plane * s.to_plane + row * s.to_row,
                    s.from + plane * s.from_plane + row * s.from_row, s.columns, n);
}

static __attribute__((noinline)) void add_share(share s) {
    if (s.columns >= BLOCK)
        add_rows(s, BLOCK);
    else if (s.columns >= BLOCK / 2)
        add_rows(s, BLOCK / 2);
    else if (s.columns >= BLOCK / 4)
        add_rows(s, BLOCK / 4);
    else
        add_rows(s, 0);
}

static int64_t size_of_sums(const job *j, patch p) {
    return j->phases * p.planes * p.rows * j->pitch;
}

static void add_tap(const job *j, patch p, span down, int64_t u, int64_t v, elem *sums) {
    const window_axis *y = &j->g.down, *x = &j->g.across;
    const span across = span_of(x, v, 0, x->cells);
    if (across.count <= 0)
        return;
    const int64_t OW = x->windows, tap_size = y->windows * OW,
                  plane_size = y->taps * x->taps * tap_size;
    const elem *tap = j->columns + p.plane * plane_size + (u * x->taps + v) * tap_size;
    elem *phase = sums + across.cell % j->phases * p.planes * p.rows * j->pitch;
    add_share((share){.planes = p.planes,
                      .rows = down.count,
                      .columns = across.count,
                      .to = phase + (down.cell - p.row) * j->pitch + across.cell / j->phases,
                      .to_plane = p.rows * j->pitch,
                      .to_row = y->stride * j->pitch,
                      .from = tap + down.first * OW + across.first,
                      .from_plane = plane_size,
                      .from_row = OW});
}

/* Adds taps [first, end), passing over each row of them that misses the patch. */
static void add_taps(const job *j, patch p, int64_t first, int64_t end, elem *sums) {
    const int64_t in_row = j->g.across.taps;
    for (int64_t u = first / in_row; u * in_row < end; u++) {
        const span down = span_of(&j->g.down, u, p.row, p.row + p.rows);
        const int64_t stop = down.count > 0 ? min64(in_row, end - u * in_row) : 0;
        for (int64_t v = max64(0, first - u * in_row); v < stop; v++)
            add_tap(j, p, down, u, v, sums);
    }
}

/* Sets `sums` to the total of taps [first, end). `spare` has room for as much again per halving. */
static void sum_taps(const job *j, patch p, int64_t first, int64_t end, elem *sums, elem *spare) {
    const int64_t size = size_of_sums(j, p);
    if (end - first <= j->in_sequence) {
        memset(sums, 0, size * ELEM_BYTES);
        add_taps(j, p, first, end, sums);
        return;
    }
    const int64_t middle = first + (end - first) / 2;
    sum_taps(j, p, first, middle, sums, spare);
    sum_taps(j, p, middle, end, spare, spare + size);
    add_row(sums, spare, size, 0);
}

/* Deals the phases, which lie `apart`, back into one row of n cells. */
SPECIALISED void interleave(elem *restrict to, const elem *restrict from, int64_t apart, int64_t n,
                            int64_t phases) {
    const int64_t whole = n / phases;
    for (int64_t x = 0; x < whole; x++)
        for (int64_t phase = 0; phase < phases; phase++)
            to[x * phases + phase] = from[phase * apart + x];
    for (int64_t phase = 0; phase < n - whole * phases; phase++)
        to[whole * phases + phase] = from[phase * apart + whole];
}

static void store_phases(const job *j, patch p, const elem *sums, elem *image) {
    const int64_t W = j->g.across.cells, apart = p.planes * p.rows * j->pitch;
    /* If every phase fills its rows, the patch is one long row. */
    const int64_t rows = W % j->phases ? p.planes * p.rows : 1, n = p.planes * p.rows * W / rows;
    for (int64_t row = 0; row < rows; row++) {
        if (j->phases == 2)
            interleave(image + row * W, sums + row * j->pitch, apart, n, 2);
        else if (j->phases == 3)
            interleave(image + row * W, sums + row * j->pitch, apart, n, 3);
        else
            interleave(image + row * W, sums + row * j->pitch, apart, n, j->phases);
    }
}

static void sum_patches(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    const int64_t H = j->g.down.cells, W = j->g.across.cells;
    const int64_t taps = j->g.down.taps * j->g.across.taps;
    const int64_t size = size_of_sums(j, patch_of(j->tiles, 0, j->g.planes, H));
    int buffers = j->phases > 1;
    for (int64_t left = taps; left > j->in_sequence; left -= left / 2)
        buffers++;
    elem *spare = buffers ? opreg_scratch(j->call, size, buffers * ELEM_BYTES) : NULL;
    if (buffers && !spare)
        return;
    for (int64_t item = begin; item < end; item++) {
        patch p = patch_of(j->tiles, item, j->g.planes, H);
        elem *image = j->image + (p.plane * H + p.row) * W;
        const span reaching = taps_reaching(&j->g.down, p.row, p.row + p.rows);
        const int64_t first = reaching.first * j->g.across.taps;
        const int64_t last = first + reaching.count * j->g.across.taps;
        if (j->phases == 1) {
            sum_taps(j, p, first, last, image, spare);
        } else {
            sum_taps(j, p, first, last, spare, spare + size);
            store_phases(j, p, spare, image);
        }
    }
}

static int sum_columns(const opreg_call *call, geometry g, const elem *columns, elem *image) {
    const int64_t W = g.across.cells, phases = min64(g.across.stride, W);
    job j = {call,
             g,
             tiling_of(g.planes, g.down.cells, W),
             columns,
             image,
             phases,
             ceil_div(W, phases),
             TAPS_IN_SEQUENCE};
    if (most_meeting(&g.down) * most_meeting(&g.across) <= TAPS_IN_SEQUENCE)
        j.in_sequence = INT64_MAX;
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
