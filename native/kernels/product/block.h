/* One thread's product of two matrices that lie anywhere, in the form that suits their steps. */
#ifndef OPREG_BLOCK_H
#define OPREG_BLOCK_H

#include "../common/basics.h"

OPREG_WITH_SOURCE("block.c");

/* Its lines are the rows of a left operand, or the columns of a right one. */
typedef struct matrix {
    const elem *data;
    int64_t lines, line_step, term_step;
} matrix;

/* out[row * row_step + column * column_step] = alpha * the sum of so many terms. */
typedef struct block {
    matrix left, right;
    int64_t terms;
    elem alpha, *out;
    int64_t row_step, column_step;
} block;

/* All but the dots add their terms in order. Only they and the tiny take a column step. */
typedef enum form { FORM_TINY, FORM_DOTS, FORM_ROWS, FORM_PANELS } form;

/* A panel has this many terms, which keeps it in the cache. Scratch is for the largest. */
enum { BLOCK_TERMS = 1024, BLOCK_SCRATCH = BLOCK_TERMS * 128 / ELEM_BYTES };

/* With no more rows than this, the right operand is read where it lies. */
enum { FEW_ROWS = 3 };

static inline form form_of(const block *b) {
    const int64_t rows = b->left.lines, columns = b->right.lines;
    const bool along = b->left.term_step == 1 && b->right.term_step == 1;
    if (along && rows <= FEW_ROWS && b->terms >= 8)
        return FORM_DOTS;
    if (rows <= FEW_ROWS && b->right.line_step == 1 && columns >= 32 && b->column_step == 1)
        return FORM_ROWS;
    const int64_t cells = rows * columns;
    const bool is_tiny = cells <= 64 && cells * (b->terms + 2) <= 192;
    const bool is_narrow = columns <= (OPREG_ELEM_IS_FLOAT ? 1 : 6);
    return is_tiny || is_narrow || b->column_step != 1 ? FORM_TINY : FORM_PANELS;
}

#define multiply_block OPREG_VARIANT(multiply_block)
void multiply_block(const block *b, form f, elem *scratch);

#endif
