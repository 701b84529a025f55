/* What the recurrences share. Examples do not meet, so a thread takes a few of them through all the
 * steps, and the weights are packed once for all of those products. */
#ifndef OPREG_STEPS_H
#define OPREG_STEPS_H

#include "../product/panel.h"

/* A lone row has too few sums to keep the adders busy, unless it takes this many panels at once. */
enum { ABREAST = 4 };

typedef struct weights {
    const elem *panels; /* NULL if memory ran out */
    int64_t terms, columns;
} weights;

/* Packs the matrix whose element [i, j] is w[i * row_step + j * column_step]. */
static inline weights packed(const opreg_call *call, const elem *w, int64_t terms, int64_t row_step,
                             int64_t columns, int64_t column_step) {
    elem *panels = opreg_scratch(call, ceil_div(columns, PANEL) * terms, PANEL * ELEM_BYTES);
    for (int64_t j = 0; panels && j < columns; j += PANEL)
        pack_panel(panels + j * terms, w + j * column_step, terms, row_step,
                   min64(PANEL, columns - j), column_step);
    return (weights){panels, terms, columns};
}

static inline void multiply_abreast(const elem *x, const elem *panels, int64_t terms,
                                    const elem *addend, elem *out) {
    vector sums[2 * ABREAST] = {0};
    for (int64_t i = 0; i < terms; i++)
#pragma GCC unroll 8
        for (int k = 0; k < 2 * ABREAST; k++)
            sums[k] = multiply_add(
                splat(x[i]), load(panels + (k / 2 * terms + i) * PANEL + k % 2 * LANES), sums[k]);
#pragma GCC unroll 8
    for (int k = 0; k < 2 * ABREAST; k++)
        store(out + k * LANES, addend ? sums[k] + load(addend + k * LANES) : sums[k]);
}

/* Writes x times the weights, plus an addend unless that is NULL. The addend may be the output. */
static inline void multiply_states(const elem *x, int64_t rows, weights w, const elem *addend,
                                   elem *out) {
    int64_t j = 0;
    for (; rows == 1 && j + ABREAST * PANEL <= w.columns; j += ABREAST * PANEL)
        multiply_abreast(x, w.panels + j * w.terms, w.terms, addend ? addend + j : NULL, out + j);
    for (const epilogue e = {.addend = addend}; j < w.columns; j += PANEL) {
        const panel p = {w.panels + j * w.terms, PANEL,     j, min64(PANEL, w.columns - j), 1,
                         .epilogue = &e,         .out = out};
        multiply_rows(x, rows, w.terms, w.terms, p, w.columns);
    }
}

/* A recurrence over [T, N, U], of which `run` takes the examples in one share. */
typedef struct recurrence recurrence;
struct recurrence {
    void (*run)(const recurrence *r, share examples);
    const opreg_call *call;
    const void *args;
    int64_t T, N;
    weights w;
    const int64_t *lengths; /* NULL if all are T */
};

/* Each share reads all the weights at every step, so it has a few strips where there are many. */
static inline int64_t share_count(const recurrence *r) {
    return r->N <= ROWS ? 1 : 2 * ceil_div(r->N, 6 * ROWS);
}

static inline void run_shares(const void *context, int64_t begin, int64_t end) {
    const recurrence *r = context;
    for (int64_t part = begin; part < end; part++)
        r->run(r, share_of(r->N, share_count(r), part));
}

static inline int recur(recurrence r) {
    if (!r.w.panels)
        return OPREG_NO_MEMORY;
    const int64_t cost = r.T * r.w.terms * r.w.columns * ELEM_BYTES;
    opreg_parallel_for(r.call, share_count(&r), cost, run_shares, &r);
    return OPREG_OK;
}

#endif
