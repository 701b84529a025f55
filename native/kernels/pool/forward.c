/* The rows that a row of windows covers are combined into one line, and then the taps along it. */
#include <string.h>

#include "common/powers.h"
#include "pooling.h"

/* More terms than this are not added one after another in the precision of `elem`. */
enum { MOST_IN_SEQUENCE = 64 };

SPECIALISED void combine(elem *restrict to, const elem *restrict from, int64_t n, int64_t step,
                         bool maximum) {
    for (int64_t i = 0; i < n; i++)
        to[i] = maximum ? larger(to[i], from[i * step]) : to[i] + from[i * step];
}

SPECIALISED void combine_along(const pooling *p, const elem *line, elem *y, bool maximum) {
    const window_axis *a = &p->grid.axes[2];
    const int64_t inner = p->inner;
    for (const span *s = p->spans; s < p->spans + p->span_count; s++) {
        elem *to = y + s->first * inner;
        const elem *from = line + s->cell * inner;
        if (a->stride == 1)
            combine(to, from, s->count * inner, 1, maximum);
        else if (inner == 1 && a->stride == 2)
            combine(to, from, s->count, 2, maximum);
        else if (inner == 1)
            combine(to, from, s->count, a->stride, maximum);
        else
            for (int64_t i = 0; i < s->count; i++)
                combine(to + i * inner, from + i * a->stride * inner, inner, 1, maximum);
    }
}

SPECIALISED void combine_all(const pooling *p, covered c, elem *y, elem *spare, bool maximum) {
    const int64_t n = p->grid.axes[2].cells * p->inner, windows = p->grid.axes[2].windows;
    elem *line = spare, *powers = spare + n;
    for (int64_t i = 0; i < windows * p->inner; i++)
        y[i] = maximum ? LOWEST : 0;
    for (int64_t plane = 0; plane < c.planes; plane++) {
        for (int64_t row = 0; row < c.rows; row++) {
            const elem *from = p->x + c.first + plane * c.plane_step + row * c.row_step;
            if (p->kind == POOL_PNORM)
                raise_magnitudes(powers, from, n, p->p), from = powers;
            if (plane || row)
                combine(line, from, n, 1, maximum);
            else
                memcpy(line, from, n * ELEM_BYTES);
        }
    }
    if (c.planes)
        combine_along(p, line, y, maximum);
}

/* One window's sum, or that of |x / scale|^p; or with no scale yet, its largest magnitude. */
static long double careful_total(const pooling *p, covered c, int64_t result, elem scale) {
    const window_axis *a = &p->grid.axes[2];
    const span taps = taps_inside(a, result / p->inner);
    const elem *x = p->x + c.first + taps.cell * p->inner + result % p->inner;
    long double total = 0;
    for (int64_t plane = 0; plane < c.planes; plane++) {
        for (int64_t row = 0; row < c.rows; row++) {
            for (int64_t tap = 0; tap < taps.count; tap++) {
                const elem v =
                    x[plane * c.plane_step + row * c.row_step + tap * a->dilation * p->inner];
                if (p->kind != POOL_PNORM)
                    total += v;
                else if (scale)
                    total += pow(fabs(v / scale), (double)p->p);
                else
                    total = larger((elem)total, magnitude(v));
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

void divide_row(const pooling *p, const place *row, const elem *from, elem *to) {
    const elem rows = p->divisors[0][row->at[0]] * p->divisors[1][row->at[1]];
    const elem *along = p->divisors[2];
    const int64_t inner = p->inner, windows = p->grid.axes[2].windows;
    if (inner == 1)
#pragma omp simd
        for (int64_t i = 0; i < windows; i++)
            to[i] = from[i] / (rows * along[i]);
    else
        for (int64_t i = 0; i < windows; i++)
#pragma omp simd
            for (int64_t k = 0; k < inner; k++)
                to[i * inner + k] = from[i * inner + k] / (rows * along[i]);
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
        combine_all(p, c, y, spare, true);
        if (!c.planes || p->has_empty_windows)
            fill_empty_windows(p, c, y);
        return;
    }
    const bool is_long = max64(c.planes * c.rows, min64(a->taps, a->cells)) > MOST_IN_SEQUENCE;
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

typedef struct job {
    const pooling *p;
    elem *y;
} job;

static void pool_rows(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    const pooling *p = j->p;
    const int64_t windows = p->grid.axes[2].windows;
    elem *spare = opreg_task_scratch(p->call, room_for_row(p), ELEM_BYTES);
    place row = place_of(&p->grid, begin * windows);
    for (int64_t item = begin; spare && item < end; item++) {
        pool_row(p, &row, j->y + item * windows * p->inner, spare);
        row.at[2] = windows - 1;
        advance(&p->grid, &row);
    }
}

void pool_forward(const pooling *p, elem *y) {
    const window_axis *a = p->grid.axes;
    const int64_t cost = (room_for_row(p) + 64) * min64(a[1].taps, a[1].cells) * ELEM_BYTES;
    opreg_parallel_for(p->call, p->images * a[0].windows * a[1].windows, cost, pool_rows,
                       &(job){p, y});
}
