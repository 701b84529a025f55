/* The inner loop of every matrix product and convolution: a strip of a few rows, times a panel of a
 * few columns, summed in registers. Terms are added in order, so how work is cut changes no bit. */
#ifndef OPREG_PANEL_H
#define OPREG_PANEL_H

#include "../common/scalar.h"
#include "../common/vector.h"

OPREG_WITH_SOURCE("panel.c");

/* Twelve sums, two vectors of the panel and one of the strip fit in sixteen registers. */
enum { ROWS = 6, PANEL = 2 * LANES };

/* Some consecutive terms of each row. A row is a list of runs, so it need not be in one piece. */
typedef struct run {
    const elem *rows[ROWS]; /* if the strip has fewer, the rest repeat one of them */
    int64_t length;
} run;

typedef struct strip {
    const run *runs;
    int64_t run_count;
    int64_t shift; /* added to every pointer in the runs */
    int64_t rows;
    int64_t to[ROWS]; /* where in the output each row starts */
} strip;

/* Makes a result from a sum: sum * scale + bias + addend, times the slope if that is negative, and
 * clamped. A NULL is left out. The first two have a value for each column, and the addend one for
 * each result; it may be the output itself. */
typedef struct epilogue {
    const elem *scale, *bias, *addend;
    bool activates;
    elem slope, low, high;
} epilogue;

/* That of an op whose spec has `takes_epilogue`. */
#define EPILOGUE_OF(args)                                                                          \
    (epilogue) {                                                                                   \
        args->scale.data, args->bias.data, args->addend.data,                                      \
            args->slope != 1 || args->low != LOWEST || args->high != HIGHEST, (elem)args->slope,   \
            (elem)args->low, (elem)args->high                                                      \
    }

typedef struct panel {
    const elem *data; /* a row for each term, readable up to a whole number of vectors */
    int64_t pitch;
    int64_t first, columns; /* the columns of the output that it makes */
    int64_t step;           /* from one of a run's terms to the next */
    const char *ahead;      /* memory that is needed soon, and is fetched meanwhile */
    int64_t ahead_step;     /* the bytes of it for each term */
    const epilogue *epilogue;
    elem *out;
} panel;

#define multiply_strip OPREG_VARIANT(multiply_strip)
void multiply_strip(const strip *s, const panel *p);

/* Each column has terms of its own: they lie side by side, and every run has one term. */
#define multiply_lanes OPREG_VARIANT(multiply_lanes)
void multiply_lanes(const strip *s, const panel *p);

/* Copies up to PANEL columns to rows of PANEL, which are filled up with zeros. */
#define pack_panel OPREG_VARIANT(pack_panel)
void pack_panel(elem *to, const elem *from, int64_t rows, int64_t row_step, int64_t columns,
                int64_t column_step);

/* Unrolled early, which lets the compiler keep the sums in registers. */
#define EACH_ROW(i) _Pragma("GCC unroll 6") for (int i = 0; i < rows; i++)

/* Finishes and stores `rows` rows of sums. Row i starts at to[i] in the output, and its n results
 * at this column. A row may be there twice. A step at a time, so that each is decided only once. */
SPECIALISED void finish(vector (*sums)[2], int rows, int vectors, const epilogue *e, elem *out,
                        const int64_t *to, int64_t column, int64_t n) {
#pragma GCC unroll 2
    for (int j = 0; j < vectors; j++, column += LANES, n -= LANES) {
        if (e->scale) {
            const vector scale = load_first(e->scale + column, n);
            EACH_ROW(i) sums[i][j] *= scale;
        }
        if (e->bias) {
            const vector bias = load_first(e->bias + column, n);
            EACH_ROW(i) sums[i][j] += bias;
        }
        if (e->addend)
            EACH_ROW(i) sums[i][j] += load_first(e->addend + to[i] + column, n);
        if (e->activates && e->slope != 1)
            EACH_ROW(i)
        sums[i][j] = pick((lane_mask)(sums[i][j] < 0), sums[i][j] * e->slope, sums[i][j]);
        if (e->activates)
            EACH_ROW(i) sums[i][j] = clamp(sums[i][j], splat(e->low), splat(e->high));
        EACH_ROW(i) store_first(out + to[i] + column, sums[i][j], n);
    }
}

/* Rows [first, first + count). */
typedef struct share {
    int64_t first, count;
} share;

/* Cuts a total into parts that differ by one at most. */
static inline share share_of(int64_t total, int64_t parts, int64_t part) {
    const int64_t least = total / parts, larger = total % parts;
    return (share){part * least + min64(part, larger), least + (part < larger)};
}

/* Multiplies a matrix whose rows lie `pitch` apart, into rows that lie `out_pitch` apart. */
static inline void multiply_rows(const elem *matrix, int64_t rows, int64_t pitch, int64_t terms,
                                 panel p, int64_t out_pitch) {
    run all = {.length = terms};
    strip s = {&all, 1, .shift = 0};
    for (int64_t left = ceil_div(rows, ROWS), row = 0; left; left--, row += s.rows) {
        s.rows = rows - row > (ROWS - 1) * left ? ROWS : ceil_div(rows - row, left);
        for (int i = 0; i < ROWS; i++) {
            all.rows[i] = matrix + (row + min64(i, s.rows - 1)) * pitch;
            s.to[i] = (row + min64(i, s.rows - 1)) * out_pitch;
        }
        multiply_strip(&s, &p);
        if (p.ahead)
            p.ahead += terms * p.ahead_step;
    }
}

#endif
