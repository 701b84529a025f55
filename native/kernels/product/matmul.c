#include <string.h>

#include <opreg/copy.h>

#include "../common/basics.h"
#if OPREG_ELEM_IS_FLOAT
#include "panel.h"
#endif

/* Rows that share one packing of a panel; and terms to a panel, which keeps it in the cache. */
enum { BLOCK_ROWS = 240, BLOCK_TERMS = 1024 };

/* Matrices [batch, lines, terms]: the rows of the left operand, or the columns of the right. */
typedef struct operand {
    opreg_view batch;
    int64_t lines, line_step, term_step;
} operand;

typedef struct product {
    const opreg_call *call;
    operand left, right;
    int64_t terms, blocks, panels;
    elem alpha;
    elem *out;
} product;

/* Returns a view of [..., lines, terms], whichever way the tensor has them. */
static opreg_view by_lines(const opreg_tensor *t, bool terms_first) {
    opreg_view v = opreg_view_of(t);
    int order[OPREG_MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7};
    if (v.rank == 1)
        return opreg_expand(v, 1);
    if (terms_first)
        order[v.rank - 2] = v.rank - 1, order[v.rank - 1] = v.rank - 2;
    return opreg_permute(v, order);
}

static operand operand_of(opreg_view v, opreg_ints batch) {
    v.rank -= 2;
    return (operand){opreg_merge(opreg_broadcast(v, (int)batch.count, batch.items)),
                     v.shape[v.rank], v.strides[v.rank], v.strides[v.rank + 1]};
}

static const elem *line_of(const operand *o, int64_t matrix, int64_t line) {
    return (const elem *)o->batch.data + opreg_offset(&o->batch, matrix) + line * o->line_step;
}

#if OPREG_ELEM_IS_FLOAT
static void multiply_block(const product *p, const elem *left, int64_t rows, const elem *right,
                           int64_t columns, elem *out, elem *packed) {
    const operand *a = &p->left, *b = &p->right;
    elem alphas[PANEL];
    for (int i = 0; i < PANEL; i++)
        alphas[i] = p->alpha;
    for (int64_t done = 0; !done || done < p->terms; done += BLOCK_TERMS) {
        const int64_t terms = min64(BLOCK_TERMS, p->terms - done);
        const epilogue e = {p->alpha == 1 ? NULL : alphas, .addend = done ? out : NULL};
        panel part = {right + done * b->term_step, b->term_step,   .columns = columns,
                      .step = a->term_step,        .epilogue = &e, .out = out};
        /* A single strip reads each row of the panel once, so a copy would gain nothing. */
        if (rows > ROWS || b->line_step != 1 || columns < PANEL) {
            pack_panel(packed, part.data, terms, b->term_step, columns, b->line_step);
            part.data = packed, part.pitch = PANEL;
        }
        multiply_rows(left + done * a->term_step, rows, a->line_step, terms, part, b->lines);
    }
}
#else
enum { PANEL = 128 / ELEM_BYTES };

static void multiply_block(const product *p, const elem *left, int64_t rows, const elem *right,
                           int64_t columns, elem *out, elem *packed) {
    const operand *a = &p->left, *b = &p->right;
    for (int64_t done = 0; !done || done < p->terms; done += BLOCK_TERMS) {
        const int64_t terms = min64(BLOCK_TERMS, p->terms - done);
        memset(packed, 0, terms * PANEL * ELEM_BYTES);
        opreg_copy_box(&(opreg_box){1, terms, columns, packed, 0, PANEL,
                                    right + done * b->term_step, 0, b->term_step, b->line_step});
        for (int64_t row = 0; row < rows; row++) {
            elem totals[PANEL] = {0}, *to = out + row * b->lines;
            for (int64_t k = 0; k < terms; k++) {
                const elem factor = left[row * a->line_step + (done + k) * a->term_step];
                for (int i = 0; i < PANEL; i++)
                    totals[i] += factor * packed[k * PANEL + i];
            }
            for (int64_t i = 0; i < columns; i++)
                to[i] = (done ? to[i] : 0) + totals[i] * p->alpha;
        }
    }
}
#endif

static void multiply_blocks(const void *context, int64_t begin, int64_t end) {
    const product *p = context;
    const int64_t M = p->left.lines, N = p->right.lines;
    elem *packed = opreg_task_scratch(p->call, min64(p->terms, BLOCK_TERMS), PANEL * ELEM_BYTES);
    for (int64_t item = begin; packed && item < end; item++) {
        const int64_t column = item % p->panels * PANEL, matrix = item / p->panels / p->blocks;
        const int64_t row = item / p->panels % p->blocks * BLOCK_ROWS;
        multiply_block(p, line_of(&p->left, matrix, row), min64(BLOCK_ROWS, M - row),
                       line_of(&p->right, matrix, column), min64(PANEL, N - column),
                       p->out + (matrix * M + row) * N + column, packed);
    }
}

static int matmul_kernel(const opreg_call *call, const matmul_args *args) {
    const opreg_view x = by_lines(&args->x, args->transpose_x),
                     y = by_lines(&args->y, !args->transpose_y);
    const int64_t M = x.shape[x.rank - 2], N = y.shape[y.rank - 2];
    /* A transposed product is that of the operands swapped. A vector is its own transpose, so there
     * the matrix goes on the side where it can be read as it lies. */
    const bool swaps = M == 1   ? y.strides[y.rank - 2] != 1
                       : N == 1 ? x.strides[x.rank - 2] == 1
                                : args->transpose_z;
    opreg_view left = swaps ? y : x;
    product p = {call, .right = operand_of(swaps ? x : y, args->batch),
                 .terms = x.shape[x.rank - 1], .alpha = args->alpha, .out = args->z.data};
    p.panels = ceil_div(p.right.lines, PANEL);
    if (p.panels > 1 && p.terms > 1 && left.strides[left.rank - 1] != 1 && min64(M, N) > 1) {
        elem *dense = opreg_scratch(call, opreg_size(&left), ELEM_BYTES);
        if (!dense)
            return OPREG_NO_MEMORY;
        opreg_copy_view(call, left, dense);
        left = opreg_dense_view(dense, left.dtype, left.rank, left.shape);
    }
    p.left = operand_of(left, args->batch);
    p.blocks = ceil_div(p.left.lines, BLOCK_ROWS);
    const int64_t cost = (min64(p.left.lines, BLOCK_ROWS) + 8) * (p.terms + 8) * 8;
    opreg_parallel_for(call, args->z.size / (M * N) * p.blocks * p.panels, cost, multiply_blocks,
                       &p);
    return OPREG_OK;
}
