#include <opreg/copy.h>
#include <opreg/tile.h>

#include "loops.h"
#include "stages.h"
#if OPREG_ELEM_IS_FLOAT
#include "../../kernels/common/powers.h"
#endif

enum {
    STRIPS_IN_SEQUENCE = 64, /* four at a time, so 16 additions in a row, as in NumPy's sum */
    ITEMS_WANTED = 64,       /* with fewer items than this, slices are cut into parts as well */
    PART_SIZE = 16 * OPREG_TILE,
    BAND_SIZE = 256 * OPREG_TILE,
};

/* An item of work is `outers` values of o, a run of `width` values of k, and one part of the
 * length. */
typedef struct job {
    const opreg_call *call;
    const opreg_slices *s;
    opreg_view x; /* s->x, or a copy of it from `origin` on */
    int64_t origin;
    opreg_fold_kind kind;
    opreg_fold_options options;
    opreg_view scales;
    int64_t outers, width, runs, parts, part_length;
    int64_t group; /* the rows in one strip: narrow ones go side by side, to fill the vectors */
    elem *totals;  /* [parts, outer, inner] */
} job;

SPECIALISED void apply_mask(elem *out, const elem *x, const uint8_t *kept, int64_t n,
                            elem left_out) {
#pragma omp simd
    for (int64_t i = 0; i < n; i++) {
        elem value = x[i];
        out[i] = kept[i] ? value : left_out;
    }
}

/* Returns n elements from a position in [outer, length, inner], masked cells made neutral. */
static const elem *fetch(const job *j, int64_t start, int64_t n, elem *buffer) {
    const elem *x;
#if OPREG_ELEM_IS_FLOAT
    if (j->options.power) {
        _Alignas(64) elem plain[SMALL_BATCH];
        x = opreg_read_tile(&j->x, start - j->origin, n, plain);
        if (j->scales.data) {
            const elem *scales = opreg_read_tile(&j->scales, start, n, buffer);
#pragma omp simd
            for (int64_t i = 0; i < n; i++)
                plain[i] = x[i] / scales[i];
            x = plain;
        }
        raise_magnitudes(buffer, x, n, j->options.power);
        x = buffer;
    } else
#endif
        x = opreg_read_tile(&j->x, start - j->origin, n, buffer);
    if (!j->s->mask.data)
        return x;
    _Alignas(64) uint8_t flags[SMALL_BATCH];
    const uint8_t *kept = opreg_read_flags(&j->s->mask, start, n, flags);
    const elem left_out = neutral(j->kind);
    int64_t done = 0;
    for (; n - done >= 4 * LANES; done += 4 * LANES) {
        fetch_ahead(x + done);
        apply_mask(buffer + done, x + done, kept + done, 4 * LANES, left_out);
    }
    apply_mask(buffer + done, x + done, kept + done, n - done, left_out);
    return buffer;
}

static void fill(elem *to, int64_t n, elem value) {
    for (int64_t i = 0; i < n; i++)
        to[i] = value;
}

/* Joins `count` rows of totals, in halves, into the first. */
static void join_rows(opreg_fold_kind kind, elem *totals, int64_t count, int64_t width) {
    for (; count > 1; count -= count / 2)
        join_totals(kind, totals, totals + (count - count / 2) * width, count / 2 * width);
}

/* Folds `rows` rows of `width` elements, which begin at `start` and lie s->inner apart. */
static __attribute__((noinline)) void fold_block(const job *j, int64_t start, int64_t rows,
                                                 int64_t width, elem *out) {
    _Alignas(64) elem buffers[4][OPREG_TILE], totals[OPREG_TILE];
    const int64_t inner = j->s->inner, group = min64(j->group, rows);
    fill(totals, group * width, neutral(j->kind));
    for (int64_t row = 0; row < rows;) {
        const elem *strips[4];
        const int count = rows - row >= 4 * group ? 4 : 1;
        const int64_t taken = min64(group, rows - row);
        for (int i = 0; i < count; i++, row += taken)
            strips[i] = fetch(j, start + row * inner, taken * width, buffers[i]);
        strips_loop(j->kind, strips, count, taken * width, totals);
    }
    if (width == 1) {
        rows_loop(kind_of_totals(j->kind), totals, 1, group, out);
    } else {
        join_rows(j->kind, totals, group, width);
        memcpy(out, totals, width * ELEM_BYTES);
    }
}

/* Whether each slice is one row. Reading that from end to end suits the prefetcher better than four
 * short strips of it do. */
static bool is_rows(const opreg_slices *s) { return s->inner == 1 && s->run == s->length; }

static __attribute__((noinline)) void fold_row(const job *j, int64_t start, int64_t n, elem *out) {
    _Alignas(64) elem buffer[SMALL_BATCH];
    rows_loop(j->kind, fetch(j, start, n, buffer), 1, n, out);
}

static void fold_in_halves(const job *j, int64_t start, int64_t rows, int64_t width, elem *out) {
    const int64_t block = is_rows(j->s) ? SMALL_BATCH : STRIPS_IN_SEQUENCE * j->group;
    if (rows <= block) {
        if (is_rows(j->s))
            fold_row(j, start, rows, out);
        else
            fold_block(j, start, rows, width, out);
        return;
    }
    elem second[width];
    const int64_t half = ceil_div(rows, 2 * block) * block;
    fold_in_halves(j, start, half, width, out);
    fold_in_halves(j, start + half * j->s->inner, rows - half, width, second);
    join_totals(j->kind, out, second, width);
}

void opreg_fold_rows(opreg_fold_kind kind, const void *x, int64_t rows, int64_t n, void *totals) {
    const elem *values = x;
    if (rows * n <= SMALL_BATCH) {
        rows_loop(kind, x, rows, n, totals);
    } else if (rows > 1) {
        opreg_fold_rows(kind, x, rows / 2, n, totals);
        opreg_fold_rows(kind, values + rows / 2 * n, rows - rows / 2, n, (elem *)totals + rows / 2);
    } else {
        elem second;
        const int64_t half = ceil_div(n, 2 * SMALL_BATCH) * SMALL_BATCH;
        opreg_fold_rows(kind, x, 1, half, totals);
        opreg_fold_rows(kind, values + half, 1, n - half, &second);
        join_totals(kind, totals, &second, 1);
    }
}

/* Folds the slices of several values of o, which together fit in one batch. */
static void fold_small(const job *j, int64_t first, int64_t outers, elem *out) {
    _Alignas(64) elem buffer[SMALL_BATCH];
    const int64_t length = j->s->length, inner = j->s->inner;
    const elem *x = fetch(j, first * length * inner, outers * length * inner, buffer);
    if (inner == 1) {
        rows_loop(j->kind, x, outers, length, out);
        return;
    }
    fill(out, outers * inner, neutral(j->kind));
    for (int64_t o = 0; o < outers; o++, out += inner) {
        for (int64_t row = 0, count; row < length; row += count, x += count * inner) {
            count = length - row >= 4 ? 4 : 1;
            const int64_t step = count == 4 ? inner : 0;
            const elem *strips[4] = {x, x + step, x + 2 * step, x + 3 * step};
            strips_loop(j->kind, strips, (int)count, inner, out);
        }
    }
}

static bool is_small(const opreg_slices *s) {
    if (s->inner == 1)
        return s->length <= (is_rows(s) ? SMALL_BATCH : OPREG_TILE);
    return s->length * s->inner <= OPREG_TILE && s->length <= STRIPS_IN_SEQUENCE / 4;
}

static void fold_items(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    const opreg_slices *s = j->s;
    for (int64_t item = begin; item < end; item++) {
        const int64_t o = item / (j->parts * j->runs) * j->outers, part = item / j->runs % j->parts;
        const int64_t k = item % j->runs * j->width, row = part * j->part_length;
        const int64_t outers = min64(j->outers, s->outer - o),
                      width = min64(j->width, s->inner - k);
        const uint8_t *wanted = j->options.wanted;
        elem *out = j->totals + (part * s->outer + o) * s->inner + k;
        if (wanted && !memchr(wanted + o * s->inner + k, 1, outers * width))
            fill(out, outers * width, 0);
        else if (is_small(s))
            fold_small(j, o, outers, out);
        else
            fold_in_halves(j, (o * s->length + row) * s->inner + k,
                           min64(j->part_length, s->length - row), width, out);
    }
}

/* The position where a row of items begins: those that differ only in their run of k. */
static int64_t start_of(const job *j, int64_t row) {
    const int64_t o = min64(row / j->parts * j->outers, j->s->outer);
    return (o * j->s->length + row % j->parts * j->part_length) * j->s->inner;
}

static int64_t size_of_row(const job *j) { return j->outers * j->part_length * j->s->inner; }

/* A transposed tensor is first copied a band at a time, which uses each cache line whole. */
static void fold_bands(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    const int64_t most = min64(BAND_SIZE / size_of_row(j), end - begin);
    char *room = opreg_task_scratch(j->call, most * size_of_row(j), opreg_width(j->x.dtype));
    job band = *j;
    for (int64_t row = begin; room && row < end; row += most) {
        const int64_t stop = min64(row + most, end);
        band.origin = start_of(j, row);
        band.x = (opreg_view){room, j->x.dtype, 1, {start_of(j, stop) - band.origin}, {1}};
        opreg_gather(&j->x, band.origin, band.x.shape[0], room);
        fold_items(&band, row * j->runs, stop * j->runs);
    }
}

/* Four strips are folded at once. If a run of reduced axes can be cut into equal ones, no strip of
 * a row-major tensor has a gap in it, and none has to be copied. */
static int64_t rows_in_strip(const opreg_slices *s) {
    const int64_t most = max64(1, min64(OPREG_TILE / s->inner, s->length / 4));
    const int64_t pieces = ceil_div(s->run, most), even = s->run / pieces;
    return s->run % pieces == 0 && even >= most / 4 ? even : most;
}

bool opreg_fold(const opreg_call *call, const opreg_slices *s, opreg_fold_kind kind,
                opreg_fold_options options, elem *totals) {
    const int64_t count = s->outer * s->inner;
    if (!count || !s->length) {
        fill(totals, count, neutral(kind));
        return true;
    }
    job j = {call, s, s->x, 0, kind, options, .outers = 1, .totals = totals};
    j.runs = ceil_div(s->inner, OPREG_TILE);
    j.width = min64(s->inner, OPREG_TILE);
    if (is_small(s))
        j.outers = SMALL_BATCH / (s->length * s->inner);
    if (options.scales)
        j.scales = opreg_merge((opreg_view){(char *)options.scales,
                                            OPREG_ELEM,
                                            3,
                                            {s->outer, s->length, s->inner},
                                            {s->inner, 0, 1}});
    const int64_t items = ceil_div(s->outer, j.outers) * j.runs;
    const int64_t parts = min64(ITEMS_WANTED / items, s->length * j.width / PART_SIZE);
    j.group = rows_in_strip(s);
    j.part_length =
        min64(s->length, ceil_div(s->length, max64(1, parts) * 4 * j.group) * 4 * j.group);
    j.parts = ceil_div(s->length, j.part_length);
    if (j.parts > 1 && !(j.totals = opreg_scratch(call, j.parts * count, ELEM_BYTES)))
        return false;
    const int64_t cost = j.outers * j.part_length * j.width * ELEM_BYTES;
    if (opreg_is_transposed(&s->x) && size_of_row(&j) <= BAND_SIZE)
        opreg_parallel_for(call, items / j.runs * j.parts, cost * j.runs, fold_bands, &j);
    else
        opreg_parallel_for(call, items * j.parts, cost, fold_items, &j);
    if (j.parts > 1) {
        join_rows(kind, j.totals, j.parts, count);
        memcpy(totals, j.totals, count * ELEM_BYTES);
    }
    return true;
}
