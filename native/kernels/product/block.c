#include <opreg/copy.h>

#include "../common/vector.h"
#include "block.h"
#if OPREG_ELEM_IS_FLOAT
#include "panel.h"
#endif

/* A run of additions is no longer than this many terms, over several vectors. */
enum { DOT_TERMS = 4096, ROW_COLUMNS = 8192 / ELEM_BYTES };

/* Four rows at a time, so that one's additions need not wait for each other. */
static void multiply_tiny(block b) {
    const matrix l = b.left, r = b.right;
    for (int64_t row = 0; row < l.lines; row += 4) {
        int64_t at[4];
        for (int i = 0; i < 4; i++)
            at[i] = min64(row + i, l.lines - 1);
        for (int64_t column = 0; column < r.lines; column++) {
            const elem *x = l.data, *y = r.data + column * r.line_step;
            elem sums[4] = {0};
            for (int64_t k = b.terms; k; k--, x += l.term_step, y += r.term_step)
#pragma GCC unroll 4
                for (int i = 0; i < 4; i++)
                    sums[i] = multiply_add_one(x[at[i] * l.line_step], *y, sums[i]);
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++)
                b.out[at[i] * b.row_step + column * b.column_step] = sums[i] * b.alpha;
        }
    }
}

/* Adds to the totals the dot products of x with one line or four, which lie `apart`. Each has two
 * sums in either case, so its bits do not depend on its neighbours. */
SPECIALISED void add_dots(const elem *x, const elem *y, int64_t apart, int count, int64_t n,
                          elem *totals) {
    vector even[4] = {0}, odd[4] = {0};
    int64_t k = 0;
    for (; k + 2 * LANES <= n; k += 2 * LANES) {
#pragma GCC unroll 4
        for (int i = 0; i < count; i++) {
            even[i] = multiply_add(load(x + k), load(y + i * apart + k), even[i]);
            odd[i] = multiply_add(load(x + k + LANES), load(y + i * apart + k + LANES), odd[i]);
        }
    }
    for (; k < n; k += LANES) {
        const vector terms = load_first(x + k, n - k);
#pragma GCC unroll 4
        for (int i = 0; i < count; i++)
            even[i] = multiply_add(terms, load_first(y + i * apart + k, n - k), even[i]);
    }
#pragma GCC unroll 4
    for (int i = 0; i < count; i++)
        totals[i] += sum_of_lanes(even[i] + odd[i]);
}

static void multiply_dots(block b) {
    const int64_t apart = b.right.line_step;
    for (int64_t column = 0, count; column < b.right.lines; column += count) {
        const elem *y = b.right.data + column * apart;
        elem totals[FEW_ROWS][4] = {0};
        count = b.right.lines - column >= 4 ? 4 : 1;
        for (int64_t k = 0; k < b.terms; k += DOT_TERMS) {
            for (int64_t row = 0; row < b.left.lines; row++) {
                const elem *x = b.left.data + row * b.left.line_step + k;
                if (count == 4)
                    add_dots(x, y + k, apart, 4, min64(DOT_TERMS, b.terms - k), totals[row]);
                else
                    add_dots(x, y + k, apart, 1, min64(DOT_TERMS, b.terms - k), totals[row]);
            }
        }
        for (int64_t row = 0; row < b.left.lines; row++)
            for (int64_t i = 0; i < count; i++)
                b.out[row * b.row_step + (column + i) * b.column_step] = totals[row][i] * b.alpha;
    }
}

/* Adds multiples of one row or four to n sums. */
SPECIALISED void add_rows(const elem *x, int64_t step, const elem *y, int64_t pitch, int count,
                          int64_t n, elem *restrict sums) {
    vector factors[4];
    for (int i = 0; i < count; i++)
        factors[i] = splat(x[i * step]);
    for (int64_t at = 0; at < n; at += LANES) {
        vector sum = load(sums + at);
#pragma GCC unroll 4
        for (int i = 0; i < count; i++)
            sum = multiply_add(factors[i], load_first(y + i * pitch + at, n - at), sum);
        store(sums + at, sum);
    }
}

static void multiply_by_rows(block b, elem *sums) {
    const int64_t step = b.left.term_step, pitch = b.right.term_step;
    for (int64_t column = 0; column < b.right.lines; column += ROW_COLUMNS) {
        const int64_t n = min64(ROW_COLUMNS, b.right.lines - column),
                      room = ceil_div(n, LANES) * LANES;
        memset(sums, 0, b.left.lines * room * ELEM_BYTES);
        for (int64_t k = 0, count; k < b.terms; k += count) {
            const elem *y = b.right.data + k * pitch + column;
            count = b.terms - k >= 4 ? 4 : 1;
            for (int64_t row = 0; row < b.left.lines; row++) {
                const elem *x = b.left.data + row * b.left.line_step + k * step;
                if (count == 4)
                    add_rows(x, step, y, pitch, 4, n, sums + row * room);
                else
                    add_rows(x, step, y, pitch, 1, n, sums + row * room);
            }
        }
        for (int64_t row = 0; row < b.left.lines; row++)
            for (int64_t i = 0; i < n; i++)
                b.out[row * b.row_step + column + i] = sums[row * room + i] * b.alpha;
    }
}

#if OPREG_ELEM_IS_FLOAT
static void multiply_panel(const block *b, int64_t column, int64_t done, elem *packed) {
    const matrix l = b->left, r = b->right;
    const int64_t terms = min64(BLOCK_TERMS, b->terms - done),
                  columns = min64(PANEL, r.lines - column);
    elem alphas[PANEL], *out = b->out + column;
    for (int i = 0; i < PANEL; i++)
        alphas[i] = b->alpha;
    const epilogue e = {b->alpha == 1 ? NULL : alphas, .addend = done ? out : NULL};
    panel part = {r.data + column * r.line_step + done * r.term_step,
                  r.term_step,
                  .columns = columns,
                  .step = l.term_step,
                  .epilogue = &e,
                  .out = out};
    /* A single strip reads each row of the panel once, so a copy would gain nothing. */
    if (l.lines > ROWS || r.line_step != 1 || columns % LANES) {
        pack_panel(packed, part.data, terms, r.term_step, columns, r.line_step);
        part.data = packed, part.pitch = PANEL;
    }
    multiply_rows(l.data + done * l.term_step, l.lines, l.line_step, terms, part, b->row_step);
}
#else
enum { PANEL = 2 * LANES };

static void multiply_panel(const block *b, int64_t column, int64_t done, elem *packed) {
    const matrix l = b->left, r = b->right;
    const int64_t terms = min64(BLOCK_TERMS, b->terms - done),
                  columns = min64(PANEL, r.lines - column);
    memset(packed, 0, terms * PANEL * ELEM_BYTES);
    opreg_copy_box(&(opreg_box){1, terms, columns, packed, 0, PANEL,
                                r.data + column * r.line_step + done * r.term_step, 0, r.term_step,
                                r.line_step});
    for (int64_t row = 0; row < l.lines; row++) {
        elem totals[PANEL], *to = b->out + row * b->row_step + column;
        vector low = {0}, high = {0};
        for (int64_t k = 0; k < terms; k++) {
            const vector factor = splat(l.data[row * l.line_step + (done + k) * l.term_step]);
            low += factor * load(packed + k * PANEL),
                high += factor * load(packed + k * PANEL + LANES);
        }
        store(totals, low), store(totals + LANES, high);
        for (int64_t i = 0; i < columns; i++)
            to[i] = (done ? to[i] : 0) + totals[i] * b->alpha;
    }
}
#endif

void multiply_block(const block *b, form f, elem *scratch) {
    if (f == FORM_TINY)
        multiply_tiny(*b);
    else if (f == FORM_DOTS)
        multiply_dots(*b);
    else if (f == FORM_ROWS)
        multiply_by_rows(*b, scratch);
    else
        for (int64_t column = 0; column < b->right.lines; column += PANEL)
            for (int64_t done = 0; !done || done < b->terms; done += BLOCK_TERMS)
                multiply_panel(b, column, done, scratch);
}
