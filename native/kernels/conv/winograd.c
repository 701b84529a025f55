#include "winograd.h"

enum {
    MOST_POINTS = 6,
    BLOCK_BYTES = 256 * 1024, /* of transformed tiles, which are read once for each panel */
};

typedef struct job {
    const layer *l;
    int64_t tile;
    const elem *x, *packed;
    const epilogue *e;
    elem *y;
    grid tiling; /* its windows are the tiles */
    int64_t tiles, blocks, panels;
    int64_t depth, pitch; /* a transformed tile is [points^2, depth], and they lie `pitch` apart */
    elem *shared;         /* every transformed tile, if they are made beforehand */
    atomic_bool *spoilt;
} job;

/* The three transforms along one axis. The points are 0, 1, -1, for a tile of 4 also 2 and -2, and
 * infinity. */
SPECIALISED void transform_taps(vector *v, int step, int tile) {
    const vector a = v[0], b = v[step], c = v[2 * step];
    const elem sixth = (elem)1 / 6, scale = tile == 2 ? (elem)0.5 : -sixth;
    v[0] = tile == 2 ? a : a / 4;
    v[step] = (a + c + b) * scale;
    v[2 * step] = (a + c - b) * scale;
    if (tile == 4) {
        v[3 * step] = (a / 4 + c + b / 2) * sixth;
        v[4 * step] = (a / 4 + c - b / 2) * sixth;
    }
    v[(tile + 1) * step] = c;
}

SPECIALISED void transform_cells(vector *v, int step, int tile) {
    const vector a = v[0], b = v[step], c = v[2 * step], d = v[3 * step];
    if (tile == 2) {
        v[0] = a - c, v[step] = b + c, v[2 * step] = c - b, v[3 * step] = b - d;
        return;
    }
    const vector e = v[4 * step], f = v[5 * step];
    const vector even = multiply_add(splat(-4), c, e), odd = multiply_add(splat(-4), b, d);
    v[0] = multiply_add(splat(4), a - c, e - c);
    v[step] = even + odd;
    v[2 * step] = even - odd;
    v[3 * step] = multiply_add(splat(2), d - b, e - c);
    v[4 * step] = multiply_add(splat(-2), d - b, e - c);
    v[5 * step] = multiply_add(splat(-4), d - b, f - d);
}

SPECIALISED void transform_sums(vector *v, int step, int tile) {
    const vector sum = v[step] + v[2 * step], difference = v[step] - v[2 * step];
    if (tile == 2) {
        v[0] += sum, v[step] = difference - v[3 * step];
        return;
    }
    const vector far_sum = v[3 * step] + v[4 * step], far = v[3 * step] - v[4 * step];
    v[0] += sum + far_sum;
    v[step] = multiply_add(splat(2), far, difference);
    v[2 * step] = multiply_add(splat(4), far_sum, sum);
    v[3 * step] = multiply_add(splat(8), far, difference) + v[5 * step];
}

/* An item is one input's weights in one panel. */
static void transform_weights(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    const layer *l = j->l;
    const int tile = (int)j->tile, points = tile + 2;
    for (int64_t item = begin; item < end; item++) {
        const int64_t input = item % l->inputs, number = item / l->inputs;
        for (int64_t lane = 0; lane < PANEL; lane += LANES) {
            const int64_t first = number * PANEL + lane;
            const elem *w = l->w.data + input * l->w.input;
            vector v[MOST_POINTS * MOST_POINTS] = {0};
            for (int tap = 0; tap < 9; tap++)
                for (int64_t k = 0; k < min64(LANES, l->outputs - first); k++)
                    v[tap / 3 * points + tap % 3][k] =
                        w[tap * l->w.taps[2] + (first + k) * l->w.output];
            for (int row = 0; row < 3; row++)
                transform_taps(v + row * points, 1, tile);
            for (int column = 0; column < points; column++)
                transform_taps(v + column, points, tile);
            elem *to = (elem *)j->packed + (number * points * points * l->inputs + input) * PANEL;
            for (int point = 0; point < points * points; point++)
                store(to + point * l->inputs * PANEL + lane, v[point]);
        }
    }
}

void transform_filter(const layer *l, int64_t tile, elem *packed) {
    opreg_parallel_for(l->call, panels_of(l) * l->inputs, 4096, transform_weights,
                       &(job){l, tile, .packed = packed});
}

SPECIALISED void transform_lanes(const elem *const *cells, int64_t first, elem *to, int64_t depth,
                                 int tile) {
    const int points = tile + 2;
    vector v[MOST_POINTS * MOST_POINTS];
#pragma GCC unroll 6
    for (int row = 0; row < points; row++) {
#pragma GCC unroll 6
        for (int i = 0; i < points; i++) {
            const elem *cell = cells[row * points + i];
            v[row * points + i] = cell ? load(cell + first) : (vector){0};
        }
        transform_cells(v + row * points, 1, tile);
    }
#pragma GCC unroll 6
    for (int column = 0; column < points; column++) {
        transform_cells(v + column, points, tile);
#pragma GCC unroll 6
        for (int row = 0; row < points; row++)
            store(to + (row * points + column) * depth + first, v[row * points + column]);
    }
}

static void transform_last_lanes(const job *j, const elem *const *cells, elem *to) {
    const int64_t n = j->l->inputs % LANES, count = j->tiling.taps;
    elem padded[MOST_POINTS * MOST_POINTS][LANES] = {{0}};
    const elem *whole[MOST_POINTS * MOST_POINTS] = {0};
    for (int64_t i = 0; i < count; i++)
        whole[i] = cells[i] ? memcpy(padded[i], cells[i] + j->l->inputs - n, n * ELEM_BYTES) : NULL;
    if (j->tile == 2)
        transform_lanes(whole, 0, to + j->depth - LANES, j->depth, 2);
    else
        transform_lanes(whole, 0, to + j->depth - LANES, j->depth, 4);
}

SPECIALISED void transform_tiles_of(const job *j, share tiles, elem *to, int tile) {
    const window_axis *a = j->tiling.axes;
    const int64_t inputs = j->l->inputs;
    place p = place_of(&j->tiling, tiles.first);
    for (int64_t i = 0; i < tiles.count; i++, to += j->pitch, advance(&j->tiling, &p)) {
        const elem *cells[MOST_POINTS * MOST_POINTS], **next = cells;
        for (int u = 0; u < tile + 2; u++) {
            const int64_t row = row_of(&j->tiling, &p, 0, u);
            for (int v = 0; v < tile + 2; v++) {
                const int64_t cell = cell_of(&a[2], p.at[2], v);
                *next++ = row < 0 || cell < 0 ? NULL : j->x + (row * a[2].cells + cell) * inputs;
            }
        }
        for (int64_t first = 0; first + LANES <= inputs; first += LANES)
            transform_lanes(cells, first, to, j->depth, tile);
        if (inputs % LANES)
            transform_last_lanes(j, cells, to);
    }
}

static void transform_tiles(const job *j, share tiles, elem *to) {
    if (j->tile == 2)
        transform_tiles_of(j, tiles, to, 2);
    else
        transform_tiles_of(j, tiles, to, 4);
}

/* `unsound` is a sum of results times 0, and so is NaN unless they were all finite. */
SPECIALISED void judge_image(const job *j, int64_t image, vector unsound) {
    for (int k = 0; k < LANES; k++)
        if (unsound[k] != 0)
            atomic_store(&j->spoilt[image], true);
}

/* `sums` is [tiles, points^2, PANEL]. */
SPECIALISED void finish_tiles(const job *j, share tiles, const elem *sums, int64_t first,
                              int tile) {
    const int points = tile + 2;
    const int64_t H = j->l->grid.axes[1].windows, W = j->l->grid.axes[2].windows, O = j->l->outputs;
    const epilogue e = *j->e;
    vector unsound = {0};
    place p = place_of(&j->tiling, tiles.first);
    int64_t image = p.image;
    for (int64_t i = 0; i < tiles.count; i++, advance(&j->tiling, &p)) {
        if (p.image != image) {
            judge_image(j, image, unsound);
            image = p.image, unsound = (vector){0};
        }
        const int64_t top = p.at[1] * tile, left = p.at[2] * tile;
        for (int64_t lane = 0; lane < min64(PANEL, O - first); lane += LANES) {
            vector v[MOST_POINTS * MOST_POINTS];
#pragma GCC unroll 6
            for (int column = 0; column < points; column++) {
#pragma GCC unroll 6
                for (int row = 0; row < points; row++)
                    v[row * points + column] =
                        load(sums + ((i * points + row) * points + column) * PANEL + lane);
                transform_sums(v + column, points, tile);
            }
            for (int row = 0; row < min64(tile, H - top); row++) {
                const int rows = tile;
                vector results[MOST_POINTS][2];
                int64_t to[MOST_POINTS];
                transform_sums(v + row * points, 1, tile);
                /* Where a tile overhangs the image, its first result is stored again. */
                EACH_ROW(k) {
                    const int inside = left + k < W ? k : 0;
                    results[k][0] = v[row * points + inside];
                    to[k] = ((p.image * H + top + row) * W + left + inside) * O;
                    unsound += results[k][0] * 0;
                }
                finish(results, rows, 1, &e, j->y, to, first + lane, O - first - lane);
            }
        }
    }
    judge_image(j, image, unsound);
}

static void multiply_tiles(const job *j, share tiles, const elem *cells, int64_t number,
                           elem *sums) {
    const int64_t count = (j->tile + 2) * (j->tile + 2), inputs = j->l->inputs;
    panel p = {.pitch = PANEL,
               .columns = PANEL,
               .step = 1,
               .epilogue = &(epilogue){0},
               .ahead_step = PANEL * ELEM_BYTES / ceil_div(tiles.count, ROWS)};
    for (int64_t point = 0, at = number * count; point < count; point++, at++) {
        p.data = j->packed + at * inputs * PANEL;
        p.ahead = (const char *)(j->packed + (at + 1) % (j->panels * count) * inputs * PANEL);
        p.out = sums + point * PANEL;
        multiply_rows(cells + point * j->depth, tiles.count, j->pitch, inputs, p, count * PANEL);
    }
    if (j->tile == 2)
        finish_tiles(j, tiles, sums, number * PANEL, 2);
    else
        finish_tiles(j, tiles, sums, number * PANEL, 4);
}

/* A block has a whole number of strips, unless it is the last. */
static share block_of(const job *j, int64_t block) {
    const share strips = share_of(ceil_div(j->tiles, ROWS), j->blocks, block);
    return (share){strips.first * ROWS, min64(strips.count * ROWS, j->tiles - strips.first * ROWS)};
}

static int64_t size_of_sums(const job *j) {
    return block_of(j, 0).count * (j->tile + 2) * (j->tile + 2) * PANEL;
}

static void do_blocks(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    const int64_t size = size_of_sums(j);
    elem *sums = opreg_task_scratch(j->l->call, size + block_of(j, 0).count * j->pitch, ELEM_BYTES);
    for (int64_t block = begin; sums && block < end; block++) {
        transform_tiles(j, block_of(j, block), sums + size);
        for (int64_t number = 0; number < j->panels; number++)
            multiply_tiles(j, block_of(j, block), sums + size, number, sums);
    }
}

static void transform_shared(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    transform_tiles(j, (share){begin, end - begin}, j->shared + begin * j->pitch);
}

static void do_panels(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    elem *sums = opreg_task_scratch(j->l->call, size_of_sums(j), ELEM_BYTES);
    for (int64_t item = begin; sums && item < end; item++) {
        const share tiles = block_of(j, item % j->blocks);
        multiply_tiles(j, tiles, j->shared + tiles.first * j->pitch, item / j->blocks, sums);
    }
}

void convolve_tiles(const layer *l, int64_t tile, const elem *x, const elem *packed,
                    const epilogue *e, elem *y, atomic_bool *spoilt) {
    for (int64_t image = 0; image < l->batch; image++)
        atomic_init(&spoilt[image], false);
    job j = {l, tile, x, packed, e, y, l->grid, .panels = panels_of(l), .spoilt = spoilt};
    for (window_axis *a = j.tiling.axes + 1; a < j.tiling.axes + 3; a++)
        a->taps = tile + 2, a->stride = tile, a->windows = ceil_div(a->windows, tile);
    count_grid(&j.tiling);
    j.tiles = l->batch * j.tiling.windows;
    j.depth = ceil_div(l->inputs, LANES) * LANES;
    j.pitch = j.tiling.taps * j.depth + PANEL; /* skewed, to spread a strip over the cache's sets */
    const int64_t strips = max64(4, BLOCK_BYTES / (ROWS * j.pitch * ELEM_BYTES));
    j.blocks = ceil_div(ceil_div(j.tiles, ROWS), strips);
    const int64_t cost = 8 * j.tiles / j.blocks * j.pitch;
    if (j.blocks >= ENOUGH_BLOCKS) {
        opreg_parallel_for(l->call, j.blocks, cost * j.panels, do_blocks, &j);
    } else if ((j.shared = opreg_scratch(l->call, j.tiles * j.pitch, ELEM_BYTES))) {
        opreg_parallel_for(l->call, j.tiles, 4 * j.pitch * ELEM_BYTES, transform_shared, &j);
        opreg_parallel_for(l->call, j.blocks * j.panels, cost, do_panels, &j);
    }
}
