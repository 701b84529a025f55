#if OPREG_ELEM_IS_FLOAT
#include <opreg/copy.h>

#include "panel.h"

typedef vector sums[ROWS][2];

/* Out of line, for the last panel alone. */
static __attribute__((noinline)) void finish_ragged(sums totals, const strip *s, const panel *p) {
    finish(totals, (int)s->rows, p->columns > LANES ? 2 : 1, p->epilogue, p->out, s->to, p->first,
           p->columns);
}

SPECIALISED void finish_strip(sums totals, const strip *s, const panel *p, int rows, int vectors) {
    if (p->columns == vectors * LANES) {
        const epilogue e = *p->epilogue;
        finish(totals, rows, vectors, &e, p->out, s->to, p->first, vectors * LANES);
        return;
    }
    /* Passing the sums themselves would keep them out of registers. */
    sums copies = {0};
#pragma GCC unroll 6
    for (int i = 0; i < rows; i++)
#pragma GCC unroll 2
        for (int j = 0; j < vectors; j++)
            copies[i][j] = totals[i][j];
    finish_ragged(copies, s, p);
}

SPECIALISED void multiply(const strip *s, const panel *p, int rows, int vectors) {
    sums totals = {0};
    const elem *weights = p->data;
    const char *ahead = p->ahead ? p->ahead : (const char *)weights;
    const int64_t step = p->step, pitch = p->pitch, ahead_step = p->ahead_step;
    for (const run *r = s->runs; r < s->runs + s->run_count; r++) {
        int64_t at = s->shift;
#pragma GCC unroll 2
        for (int64_t left = r->length; left; left--) {
            const vector low = load(weights), high = vectors == 2 ? load(weights + LANES) : low;
            __builtin_prefetch(ahead, 0, 2);
#pragma GCC unroll 6
            for (int i = 0; i < rows; i++) {
                const vector term = splat(r->rows[i][at]);
                totals[i][0] = multiply_add(term, low, totals[i][0]);
                if (vectors == 2)
                    totals[i][1] = multiply_add(term, high, totals[i][1]);
            }
            at += step, weights += pitch, ahead += ahead_step;
        }
    }
    finish_strip(totals, s, p, rows, vectors);
}

/* Under eight sums, each waits for its own last addition, so fewer rows would be no quicker. */
void multiply_strip(const strip *s, const panel *p) {
    if (p->columns <= LANES)
        multiply(s, p, ROWS, 1);
    else if (s->rows == ROWS)
        multiply(s, p, ROWS, 2);
    else if (s->rows == ROWS - 1)
        multiply(s, p, ROWS - 1, 2);
    else
        multiply(s, p, ROWS - 2, 2);
}

SPECIALISED void multiply_each(const strip *s, const panel *p, int vectors, int64_t columns) {
    sums totals = {0};
    const elem *weights = p->data;
    const int64_t at = s->shift + p->first;
    for (const run *r = s->runs; r < s->runs + s->run_count; r++, weights += PANEL) {
#pragma GCC unroll 6
        for (int i = 0; i < ROWS; i++) {
#pragma GCC unroll 2
            for (int j = 0; j < vectors; j++) {
                const vector terms = load_first(r->rows[i] + at + j * LANES, columns - j * LANES);
                totals[i][j] = multiply_add(terms, load(weights + j * LANES), totals[i][j]);
            }
        }
    }
    finish_strip(totals, s, p, ROWS, vectors);
}

void multiply_lanes(const strip *s, const panel *p) {
    if (p->columns == PANEL)
        multiply_each(s, p, 2, PANEL);
    else if (p->columns == LANES)
        multiply_each(s, p, 1, LANES);
    else
        multiply_each(s, p, 2, p->columns);
}

void pack_panel(elem *to, const elem *from, int64_t rows, int64_t row_step, int64_t columns,
                int64_t column_step) {
    if (columns < PANEL)
        memset(to, 0, rows * PANEL * ELEM_BYTES);
    opreg_copy_box(&(opreg_box){1, rows, columns, to, 0, PANEL, from, 0, row_step, column_step});
}
#endif
