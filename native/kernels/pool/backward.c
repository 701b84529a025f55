/* Hands each window's gradient out to its taps. Windows overlap, so an item is a whole image. */
#include <string.h>

#include "pooling.h"

typedef struct job {
    const pooling *p;
    elem *dx;
} job;

/* A tap of some windows: their cells in x and dx, their results, and what they have left to give.
 */
typedef struct tap {
    const elem *x, *y;
    elem *dx, *left;
} tap;

SPECIALISED void hand_out(tap t, int64_t n, int64_t step, pool_kind kind, int64_t p) {
#pragma omp simd
    for (int64_t i = 0; i < n; i++) {
        elem given = t.left[i];
        if (kind == POOL_MAX) {
            const bool takes = (t.x[i * step] == t.y[i]) | is_nan(t.x[i * step]);
            t.left[i] = takes ? 0 : given;
            given = takes ? given : 0;
        } else if (kind == POOL_PNORM) {
            const elem x = t.x[i * step], ratio = opreg_abs(x) / t.y[i];
            const elem slope = p == 1 ? 1 : p == 2 ? ratio : MATH(pow)(ratio, (elem)(p - 1));
            given = x == 0 ? 0 : given * sign_of(x) * slope;
        }
        t.dx[i * step] += given;
    }
}

SPECIALISED void hand_out_row(const job *j, int64_t start, const elem *y, elem *left,
                              pool_kind kind) {
    const pooling *p = j->p;
    const window_axis *a = &p->grid.axes[2];
    const int64_t inner = p->inner;
    for (const span *s = p->spans; s < p->spans + p->span_count; s++) {
        const int64_t pieces = a->stride == 1 || inner == 1 ? 1 : s->count;
        for (int64_t i = 0; i < pieces; i++) {
            const int64_t cell = start + (s->cell + i * a->stride) * inner;
            const int64_t window = (s->first + i) * inner;
            const tap t = {p->x ? p->x + cell : NULL, y + window, j->dx + cell, left + window};
            if (a->stride == 1)
                hand_out(t, s->count * inner, 1, kind, p->p);
            else if (inner == 1)
                hand_out(t, s->count, a->stride, kind, p->p);
            else if (inner == SIDE_BY_SIDE)
                hand_out(t, SIDE_BY_SIDE, 1, kind, p->p);
            else
                hand_out(t, inner, 1, kind, p->p);
        }
    }
}

/* Gives the gradients of n channels of one window to their first maxima. It keeps them in
 * registers. */
SPECIALISED void give_to_maxima(const job *j, covered c, int64_t taps, const elem *g, int n) {
    const int64_t apart = j->p->grid.axes[2].dilation * j->p->inner;
    const elem *x = j->p->x;
    elem peaks[SIDE_BY_SIDE], left[SIDE_BY_SIDE], *dx = j->dx;
#pragma omp simd
    for (int i = 0; i < n; i++)
        peaks[i] = LOWEST, left[i] = g[i];
#pragma GCC unroll 2
    for (int gives = 0; gives < 2; gives++) {
        for (int64_t plane = 0; plane < c.planes; plane++) {
            for (int64_t row = 0; row < c.rows; row++) {
                int64_t at = c.first + plane * c.plane_step + row * c.row_step;
                for (int64_t tap = 0; tap < taps; tap++, at += apart) {
#pragma omp simd
                    for (int i = 0; i < n; i++) {
                        const elem value = x[at + i];
                        if (gives) {
                            const bool takes = (value == peaks[i]) | is_nan(value);
                            dx[at + i] += takes ? left[i] : 0;
                            left[i] = takes ? 0 : left[i];
                        } else {
                            peaks[i] = opreg_max(value, peaks[i]);
                        }
                    }
                }
            }
        }
    }
}

static void spread_maxima(const job *j, covered c, const elem *g) {
    const window_axis *a = &j->p->grid.axes[2];
    const int64_t inner = j->p->inner, first = c.first;
    for (int64_t window = 0; window < a->windows; window++, g += inner) {
        const span taps = taps_inside(a, window);
        for (int64_t k = 0; k < inner; k += SIDE_BY_SIDE) {
            c.first = first + taps.cell * inner + k;
            if (inner - k >= SIDE_BY_SIDE)
                give_to_maxima(j, c, taps.count, g + k, SIDE_BY_SIDE);
            else
                give_to_maxima(j, c, taps.count, g + k, (int)(inner - k));
        }
    }
}

static void spread_row(const job *j, const place *row, const elem *g, elem *spare) {
    const pooling *p = j->p;
    const int64_t n = p->grid.axes[2].windows * p->inner;
    const covered c = covered_by(p, row);
    if (p->kind == POOL_MAX && p->is_wide)
        return spread_maxima(j, c, g);
    elem *y = spare, *left = spare + n;
    if (p->kind == POOL_AVG)
        divide_row(p, row, g, left);
    else
        memcpy(left, g, n * ELEM_BYTES);
    if (p->kind == POOL_MAX || p->kind == POOL_PNORM)
        pool_row(p, row, y, left + n);
    if (p->kind == POOL_PNORM)
        steady_row(p, row, y, left);
    for (int64_t plane = 0; plane < c.planes; plane++) {
        for (int64_t i = 0; i < c.rows; i++) {
            const int64_t start = c.first + plane * c.plane_step + i * c.row_step;
            if (p->kind == POOL_MAX)
                hand_out_row(j, start, y, left, POOL_MAX);
            else if (p->kind == POOL_PNORM)
                hand_out_row(j, start, y, left, POOL_PNORM);
            else
                hand_out_row(j, start, y, left, POOL_SUM);
        }
    }
}

void spread_images(const pooling *p, int64_t begin, int64_t end, const elem *g, elem *dx,
                   elem *spare) {
    const window_axis *a = p->grid.axes;
    const int64_t n = a[2].windows * p->inner, size = p->grid.cells * p->inner;
    g += begin * p->grid.windows * p->inner;
    for (place row = {.image = begin}; row.image < end; row.image++) {
        memset(dx + row.image * size, 0, size * ELEM_BYTES);
        for (row.at[0] = 0; row.at[0] < a[0].windows; row.at[0]++)
            for (row.at[1] = 0; row.at[1] < a[1].windows; row.at[1]++, g += n)
                spread_row(&(job){p, dx}, &row, g, spare);
    }
}
