/* Hands each window's gradient out to its taps. Windows overlap, so an item is a whole image. */
#include <string.h>

#include "pooling.h"

typedef struct job {
    const pooling *p;
    const elem *g;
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
            else
                hand_out(t, inner, 1, kind, p->p);
        }
    }
}

static void spread_row(const job *j, const place *row, const elem *g, elem *spare) {
    const pooling *p = j->p;
    const int64_t n = p->grid.axes[2].windows * p->inner;
    const covered c = covered_by(p, row);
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

static void spread_images(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    const pooling *p = j->p;
    const window_axis *a = p->grid.axes;
    const int64_t n = a[2].windows * p->inner, size = p->grid.cells * p->inner;
    const elem *g = j->g + begin * p->grid.windows * p->inner;
    elem *spare = opreg_task_scratch(p->call, room_for_row(p) + 2 * n, ELEM_BYTES);
    for (place row = {.image = begin}; spare && row.image < end; row.image++) {
        memset(j->dx + row.image * size, 0, size * ELEM_BYTES);
        for (row.at[0] = 0; row.at[0] < a[0].windows; row.at[0]++)
            for (row.at[1] = 0; row.at[1] < a[1].windows; row.at[1]++, g += n)
                spread_row(j, &row, g, spare);
    }
}

void pool_backward(const pooling *p, const elem *g, elem *dx) {
    const int64_t cost = 8 * p->grid.cells * p->inner * ELEM_BYTES;
    opreg_parallel_for(p->call, p->images, cost, spread_images, &(job){p, g, dx});
}
