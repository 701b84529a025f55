/* The inner loops of a fold, each over adjacent elements, specialised for every kind. */
#ifndef OPREG_LOOPS_H
#define OPREG_LOOPS_H

#include <string.h>

#include <opreg/fold.h>

#include "../../kernels/common/scalar.h"

/* A row is summed in this many interleaved parts. The number is fixed, not taken from the vector
 * width, so every instruction set adds in the same order and returns the same bits. */
enum { LANES = VECTOR_BYTES / ELEM_BYTES };

/* Small slices are folded this many elements at a time. */
enum { SMALL_BATCH = 4 * OPREG_TILE };

/* The hardware's own prefetching stops at each page, and does not run far enough ahead of a loop
 * that has more to do than add. This covers four vectors. */
SPECIALISED void fetch_ahead(const elem *x) {
    __builtin_prefetch((const void *)((uintptr_t)x + 1024));
    __builtin_prefetch((const void *)((uintptr_t)x + 1024 + 64));
}

SPECIALISED elem neutral(opreg_fold_kind kind) {
    return kind == OPREG_FOLD_MAX ? LOWEST : kind == OPREG_FOLD_MIN ? HIGHEST : 0;
}

SPECIALISED elem term(opreg_fold_kind kind, elem a) {
#if OPREG_ELEM_IS_FLOAT
    if (kind == OPREG_FOLD_CUBES)
        return a * a * opreg_abs(a);
    return kind == OPREG_FOLD_MAGNITUDES ? opreg_abs(a) : kind == OPREG_FOLD_SQUARES ? a * a : a;
#else
    return (void)kind, a;
#endif
}

SPECIALISED elem join(opreg_fold_kind kind, elem a, elem b) {
    return kind == OPREG_FOLD_MAX   ? opreg_max(a, b)
           : kind == OPREG_FOLD_MIN ? opreg_min(a, b)
                                    : (elem)(a + b);
}

SPECIALISED elem join_terms(opreg_fold_kind kind, elem a, elem b, elem c, elem d) {
    return join(kind, join(kind, term(kind, a), term(kind, b)),
                join(kind, term(kind, c), term(kind, d)));
}

#if OPREG_ELEM_IS_FLOAT
SPECIALISED elem plain_extreme(opreg_fold_kind kind, elem a, elem b) {
    return kind == OPREG_FOLD_MAX ? (a > b ? a : b) : (a < b ? a : b);
}

/* Looks for NaN on the side, two elements at a time, which takes the extremes a third less work. */
SPECIALISED void extremes_to_lanes(opreg_fold_kind kind, const elem *x, int64_t n,
                                   elem *restrict out) {
    elem lanes[LANES];
    elem_bits unordered[LANES];
    const elem *last = x + n - LANES;
#pragma omp simd
    for (int j = 0; j < LANES; j++)
        lanes[j] = neutral(kind), unordered[j] = 0;
    for (; last - x > 3 * LANES; x += 4 * LANES) {
        fetch_ahead(x);
#pragma omp simd
        for (int j = 0; j < LANES; j++) {
            const elem a = x[j], b = x[j + LANES], c = x[j + 2 * LANES], d = x[j + 3 * LANES];
            const elem four =
                plain_extreme(kind, plain_extreme(kind, a, b), plain_extreme(kind, c, d));
            lanes[j] = plain_extreme(kind, four, lanes[j]);
            unordered[j] |= -(elem_bits)isunordered(a, b) | -(elem_bits)isunordered(c, d);
        }
    }
    for (; x < last; x += LANES) {
#pragma omp simd
        for (int j = 0; j < LANES; j++)
            lanes[j] = plain_extreme(kind, x[j], lanes[j]),
            unordered[j] |= -(elem_bits)is_nan(x[j]);
    }
#pragma omp simd
    for (int j = 0; j < LANES; j++)
        out[j] = (unordered[j] | is_nan(last[j])) ? NAN : plain_extreme(kind, last[j], lanes[j]);
}
#endif

/* Folds a row of at least LANES elements down to LANES. */
SPECIALISED void fold_to_lanes(opreg_fold_kind kind, const elem *x, int64_t n, elem *restrict out) {
#if OPREG_ELEM_IS_FLOAT
    if ((kind == OPREG_FOLD_MAX || kind == OPREG_FOLD_MIN) && n > 16 * LANES) {
        extremes_to_lanes(kind, x, n, out);
        return;
    }
#endif
    elem lanes[LANES];
    /* The odd elements are the first. Looking ahead to the last would stall the stream. */
    const int odd = (int)((n - 1) & (LANES - 1)) + 1;
#pragma omp simd
    for (int j = 0; j < LANES; j++) {
        elem value = term(kind, x[j]);
        lanes[j] = j < odd ? value : neutral(kind);
    }
    const elem *end = x + n;
    x += odd;
    for (; end - x >= 4 * LANES; x += 4 * LANES) {
        fetch_ahead(x);
#pragma omp simd
        for (int j = 0; j < LANES; j++)
            lanes[j] =
                join(kind, join_terms(kind, x[j], x[j + LANES], x[j + 2 * LANES], x[j + 3 * LANES]),
                     lanes[j]);
    }
    for (; x < end; x += LANES)
#pragma omp simd
        for (int j = 0; j < LANES; j++)
            lanes[j] = join(kind, term(kind, x[j]), lanes[j]);
    memcpy(out, lanes, sizeof lanes);
}

/* The same for a row longer than a tile, in pieces, which keeps each run of additions short. */
SPECIALISED void fold_pieces(opreg_fold_kind kind, const elem *x, int64_t n, elem *restrict out) {
    int64_t done = n % OPREG_TILE < LANES ? OPREG_TILE + n % OPREG_TILE : n % OPREG_TILE;
    fold_to_lanes(kind, x, done, out);
    for (; done < n; done += OPREG_TILE) {
        elem piece[LANES];
        fold_to_lanes(kind, x + done, OPREG_TILE, piece);
#pragma omp simd
        for (int j = 0; j < LANES; j++)
            out[j] = join(kind, out[j], piece[j]);
    }
}

SPECIALISED void join_pairs(opreg_fold_kind kind, const elem *restrict x, int64_t n,
                            elem *restrict out) {
    for (int64_t i = 0; i < n; i++)
        out[i] = join(kind, x[2 * i], x[2 * i + 1]);
}

/* Folds rows that follow one another, of SMALL_BATCH elements in all at most. */
SPECIALISED void fold_rows(opreg_fold_kind kind, const elem *x, int64_t rows, int64_t n,
                           elem *restrict out) {
    if (n < LANES) {
        for (int64_t row = 0; row < rows; row++)
            out[row] = term(kind, x[row * n]);
        for (int64_t i = 1; i < n; i++)
            for (int64_t row = 0; row < rows; row++)
                out[row] = join(kind, out[row], term(kind, x[row * n + i]));
        return;
    }
    /* Joining a vector's lanes is slow for one row, but vectorises across many. */
    _Alignas(64) elem even[SMALL_BATCH], odd[SMALL_BATCH / 2];
    if (n <= OPREG_TILE)
        for (int64_t row = 0; row < rows; row++)
            fold_to_lanes(kind, x + row * n, n, even + row * LANES);
    else
        for (int64_t row = 0; row < rows; row++)
            fold_pieces(kind, x + row * n, n, even + row * LANES);
    elem *from = even, *to = odd;
    for (int left = LANES / 2; left; left /= 2) {
        join_pairs(kind, from, rows * left, left == 1 ? out : to);
        elem *emptied = from;
        from = to;
        to = emptied;
    }
}

/* Joins the terms of `count` strips, one or four, to the totals below them. */
SPECIALISED void fold_strips(opreg_fold_kind kind, const elem *const *strips, int count, int64_t n,
                             elem *restrict totals) {
    const elem *a = strips[0];
    if (count == 1) {
        for (int64_t i = 0; i < n; i++)
            totals[i] = join(kind, totals[i], term(kind, a[i]));
        return;
    }
    const elem *b = strips[1], *c = strips[2], *d = strips[3];
    for (int64_t i = 0; i < n; i++)
        totals[i] = join(kind, totals[i], join_terms(kind, a[i], b[i], c[i], d[i]));
}

static void rows_loop(opreg_fold_kind kind, const elem *x, int64_t rows, int64_t n, elem *out) {
    if (kind == OPREG_FOLD_MAX)
        fold_rows(OPREG_FOLD_MAX, x, rows, n, out);
    else if (kind == OPREG_FOLD_MIN)
        fold_rows(OPREG_FOLD_MIN, x, rows, n, out);
    else if (kind == OPREG_FOLD_SUM || !OPREG_ELEM_IS_FLOAT)
        fold_rows(OPREG_FOLD_SUM, x, rows, n, out);
    else if (kind == OPREG_FOLD_MAGNITUDES)
        fold_rows(OPREG_FOLD_MAGNITUDES, x, rows, n, out);
    else if (kind == OPREG_FOLD_SQUARES)
        fold_rows(OPREG_FOLD_SQUARES, x, rows, n, out);
    else
        fold_rows(OPREG_FOLD_CUBES, x, rows, n, out);
}

static void strips_loop(opreg_fold_kind kind, const elem *const *strips, int count, int64_t n,
                        elem *totals) {
    if (kind == OPREG_FOLD_MAX)
        fold_strips(OPREG_FOLD_MAX, strips, count, n, totals);
    else if (kind == OPREG_FOLD_MIN)
        fold_strips(OPREG_FOLD_MIN, strips, count, n, totals);
    else if (kind == OPREG_FOLD_SUM || !OPREG_ELEM_IS_FLOAT)
        fold_strips(OPREG_FOLD_SUM, strips, count, n, totals);
    else if (kind == OPREG_FOLD_MAGNITUDES)
        fold_strips(OPREG_FOLD_MAGNITUDES, strips, count, n, totals);
    else if (kind == OPREG_FOLD_SQUARES)
        fold_strips(OPREG_FOLD_SQUARES, strips, count, n, totals);
    else
        fold_strips(OPREG_FOLD_CUBES, strips, count, n, totals);
}

/* Totals are joined as they are: their terms have already been taken. */
static opreg_fold_kind kind_of_totals(opreg_fold_kind kind) {
    return kind == OPREG_FOLD_MAX || kind == OPREG_FOLD_MIN ? kind : OPREG_FOLD_SUM;
}

static void join_totals(opreg_fold_kind kind, elem *totals, const elem *others, int64_t n) {
    strips_loop(kind_of_totals(kind), &others, 1, n, totals);
}

#endif
