/* The rows that a row of windows covers are combined into one line, and then the taps along it. */
#include <string.h>

#include "../common/powers.h"
#include "pooling.h"

/* More terms than this are not added one after another in the precision of `elem`. */
enum { MOST_IN_SEQUENCE = 64 };

SPECIALISED elem join(elem a, elem b, bool maximum) { return maximum ? opreg_max(a, b) : a + b; }

/* Joins `count` terms, which lie `apart`, for each of n results; their first terms lie `step`
 * apart. The first two or three are taken in one pass, which is all of them in most networks. */
SPECIALISED void combine(elem *restrict to, const elem *restrict from, int64_t n, int64_t step,
                         int64_t count, int64_t apart, bool maximum) {
    if (count == 1)
        for (int64_t i = 0; i < n; i++)
            to[i] = from[i * step];
    else if (count == 2)
        for (int64_t i = 0; i < n; i++)
            to[i] = join(from[i * step], from[i * step + apart], maximum);
    else
        for (int64_t i = 0; i < n; i++)
            to[i] = join(join(from[i * step], from[i * step + apart], maximum),
                         from[i * step + 2 * apart], maximum);
    for (int64_t term = 3; term < count; term++)
        for (int64_t i = 0; i < n; i++)
            to[i] = join(to[i], from[i * step + term * apart], maximum);
}

SPECIALISED void combine_along(const pooling *p, const elem *line, elem *y, bool maximum) {
    const window_axis *a = &p->grid.axes[2];
    const int64_t inner = p->inner, apart = a->dilation * inner;
    if (a->stride == 1)
        combine(y, line, a->windows * inner, 1, a->taps, apart, maximum);
    else if (inner == 1 && a->stride == 2 && apart == 1)
        combine(y, line, a->windows, 2, a->taps, 1, maximum);
    else if (inner == 1)
        combine(y, line, a->windows, a->stride, a->taps, apart, maximum);
    else if (inner == SIDE_BY_SIDE)
        for (int64_t i = 0; i < a->windows; i++)
            combine(y + i * inner, line + i * a->stride * inner, SIDE_BY_SIDE, 1, a->taps, apart,
                    maximum);
    else
        for (int64_t i = 0; i < a->windows; i++)
            combine(y + i * inner, line + i * a->stride * inner, inner, 1, a->taps, apart, maximum);
}

/* The line has the padding too, as values that change nothing. */
SPECIALISED void combine_all(const pooling *p, covered c, elem *y, elem *spare, bool maximum) {
    const int64_t n = p->grid.axes[2].cells * p->inner, before = p->grid.axes[2].before * p->inner;
    const int64_t length = padded_cells(p) * p->inner;
    elem *line = spare + before, *powers = spare + length;
    const bool in_one = c.planes == 1 && p->kind != POOL_PNORM;
    for (int64_t i = 0; i < before; i++)
        spare[i] = maximum ? LOWEST : 0;
    for (int64_t i = before + (in_one ? n : 0); i < length; i++)
        spare[i] = maximum ? LOWEST : 0;
    if (in_one)
        combine(line, p->x + c.first, n, 1, c.rows, c.row_step, maximum);
    for (int64_t plane = 0; !in_one && plane < c.planes; plane++) {
        for (int64_t row = 0; row < c.rows; row++) {
            const elem *from = p->x + c.first + plane * c.plane_step + row * c.row_step;
            if (p->kind == POOL_PNORM)
                raise_magnitudes(powers, from, n, p->p), from = powers;
            for (int64_t i = 0; i < n; i++)
                line[i] = join(line[i], from[i], maximum);
        }
    }
    combine_along(p, spare, y, maximum);
}

/* One window's maximum or sum, or that of |x / scale|^p; or with no scale yet, its largest
 * magnitude. */
static long double careful_total(const pooling *p, covered c, int64_t result, elem scale) {
    const window_axis *a = &p->grid.axes[2];
    const span taps = taps_inside(a, result / p->inner);
    const elem *x = p->x + c.first + taps.cell * p->inner + result % p->inner;
    long double total = p->kind == POOL_MAX ? LOWEST : 0;
    for (int64_t plane = 0; plane < c.planes; plane++) {
        for (int64_t row = 0; row < c.rows; row++) {
            for (int64_t tap = 0; tap < taps.count; tap++) {
                const elem v =
                    x[plane * c.plane_step + row * c.row_step + tap * a->dilation * p->inner];
                if (p->kind == POOL_MAX)
                    total = opreg_max((elem)total, v);
                else if (p->kind != POOL_PNORM)
                    total += v;
                else if (scale)
                    total += pow(fabs(v / scale), (double)p->p);
                else
                    total = opreg_max((elem)total, opreg_abs(v));
            }
        }
    }
    return total;
}

static elem careful_norm(const pooling *p, covered c, int64_t result) {
    const elem peak = (elem)careful_total(p, c, result, 0);
    if (!(peak > 0 && peak < HIGHEST))
        return peak;
    return peak * root((elem)careful_total(p, c, result, peak), p->p);
}

void steady_row(const pooling *p, const place *row, elem *y, elem *g) {
    const covered c = covered_by(p, row);
    for (int64_t i = 0; i < p->grid.axes[2].windows * p->inner; i++) {
        const elem peak = is_unsteady(y[i], p->p) ? (elem)careful_total(p, c, i, 0) : HIGHEST;
        if (peak < HIGHEST) {
            const elem rest = (elem)careful_total(p, c, i, peak);
            y[i] = peak;
            g[i] /= rest / root(rest, p->p);
        }
    }
}

void divide_row(const pooling *p, const place *row, const elem *from, elem *to) {
    const elem rows = p->divisors[0][row->at[0]] * p->divisors[1][row->at[1]];
    const elem *along = p->divisors[2];
    const int64_t inner = p->inner, windows = p->grid.axes[2].windows;
    if (inner == 1) {
#pragma omp simd
        for (int64_t i = 0; i < windows; i++)
            to[i] = from[i] / (rows * along[i]);
        return;
    }
    for (int64_t i = 0; i < windows; i++) {
        const elem divisor = rows * along[i];
#pragma omp simd
        for (int64_t k = i * inner; k < (i + 1) * inner; k++)
            to[k] = from[k] / divisor;
    }
}

static void fill_empty_windows(const pooling *p, covered c, elem *y) {
    const window_axis *a = &p->grid.axes[2];
    for (int64_t i = 0; i < a->windows; i++)
        if (!c.planes || !taps_inside(a, i).count)
            for (int64_t k = 0; k < p->inner; k++)
                y[i * p->inner + k] = p->lowest;
}

void pool_row(const pooling *p, const place *row, elem *y, elem *spare) {
    const window_axis *a = &p->grid.axes[2];
    const covered c = covered_by(p, row);
    const int64_t n = a->windows * p->inner;
    if (p->kind == POOL_MAX) {
        if (padded_cells(p))
            combine_all(p, c, y, spare, true);
        for (int64_t i = 0; !padded_cells(p) && i < n; i++)
            y[i] = (elem)careful_total(p, c, i, 1);
        if (!c.planes || p->has_empty_windows)
            fill_empty_windows(p, c, y);
        return;
    }
    const bool is_long =
        !padded_cells(p) || max64(c.planes * c.rows, min64(a->taps, a->cells)) > MOST_IN_SEQUENCE;
    if (!is_long)
        combine_all(p, c, y, spare, false);
    if (p->kind == POOL_PNORM) {
        for (int64_t i = 0; i < n; i++)
            y[i] = is_long || is_out_of_range(y[i]) ? careful_norm(p, c, i) : root(y[i], p->p);
        return;
    }
    for (int64_t i = 0; is_long && i < n; i++)
        y[i] = (elem)careful_total(p, c, i, 1);
    if (p->kind == POOL_AVG)
        divide_row(p, row, y, y);
}

void pool_rows(const pooling *p, int64_t begin, int64_t end, elem *y, elem *spare) {
    const int64_t windows = p->grid.axes[2].windows;
    place row = place_of(&p->grid, begin * windows);
    for (int64_t item = begin; item < end; item++) {
        pool_row(p, &row, y + item * windows * p->inner, spare);
        row.at[2] = windows - 1;
        advance(&p->grid, &row);
    }
}
