/* Cuts a stack of products into blocks for the threads. */
#include <opreg/copy.h>

#include "block.h"

/* Rows that share one packing of a panel. Columns come in whole panels of any width. */
enum { BLOCK_ROWS = 240, BLOCK_COLUMNS = 32, LONG_COLUMNS = 512 };

typedef struct product {
    const opreg_call *call;
    block whole;
    form form;
    opreg_view lefts, rights; /* where each matrix starts */
    int64_t columns, across, down;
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

static matrix matrix_of(opreg_view v, opreg_ints batch, opreg_view *starts) {
    v.rank -= 2;
    *starts = opreg_merge(opreg_broadcast(v, (int)batch.count, batch.items));
    return (matrix){(const elem *)v.data, v.shape[v.rank], v.strides[v.rank],
                    v.strides[v.rank + 1]};
}

static void multiply_blocks(const void *context, int64_t begin, int64_t end) {
    const product *p = context;
    const block *w = &p->whole;
    elem *scratch = opreg_task_scratch(p->call, BLOCK_SCRATCH, ELEM_BYTES);
    int64_t number = begin / p->across / p->down, row = begin / p->across % p->down * BLOCK_ROWS;
    block b = *w;
    for (int64_t item = begin, column = begin % p->across * p->columns; scratch && item < end;
         item++) {
        b.left.data = w->left.data + opreg_offset(&p->lefts, number) + row * w->left.line_step;
        b.right.data =
            w->right.data + opreg_offset(&p->rights, number) + column * w->right.line_step;
        b.left.lines = min64(BLOCK_ROWS, w->left.lines - row);
        b.right.lines = min64(p->columns, w->right.lines - column);
        b.out = w->out + number * w->left.lines * w->right.lines + row * w->row_step +
                column * w->column_step;
        multiply_block(&b, p->form, scratch);
        if ((column += p->columns) >= w->right.lines) {
            column = 0;
            if ((row += BLOCK_ROWS) >= w->left.lines)
                row = 0, number++;
        }
    }
}

static bool make_dense(const opreg_call *call, opreg_view *v) {
    elem *dense = opreg_scratch(call, opreg_size(v), ELEM_BYTES);
    if (dense) {
        opreg_copy_view(call, *v, dense);
        *v = opreg_dense_view(dense, v->dtype, v->rank, v->shape);
    }
    return dense;
}

static int64_t lines_of(const opreg_view *v) { return v->shape[v->rank - 2]; }
static bool lies_along(const opreg_view *v) { return v->strides[v->rank - 1] == 1; }

/* Returns the product of two such views. If `turned`, it is written transposed. */
static product product_of(const opreg_call *call, const matmul_args *args, opreg_view left,
                          opreg_view right, bool turned) {
    product p = {
        call, {.terms = left.shape[left.rank - 1], args->alpha, args->z.data}, .across = 1};
    block *b = &p.whole;
    b->left = matrix_of(left, args->batch, &p.lefts);
    b->right = matrix_of(right, args->batch, &p.rights);
    b->row_step = turned ? 1 : b->right.lines;
    b->column_step = turned ? b->left.lines : 1;
    p.form = form_of(b);
    return p;
}

/* Makes one matrix of a stack whose rows are evenly spaced, if they all meet the same one. */
static bool join_stack(product *p) {
    matrix *left = &p->whole.left;
    const bool joins = p->lefts.rank == 1 && p->rights.rank == 1 && !p->rights.strides[0] &&
                       p->whole.column_step == 1 && p->whole.row_step == p->whole.right.lines &&
                       p->lefts.strides[0] == left->lines * left->line_step;
    if (joins) {
        left->lines *= p->lefts.shape[0];
        p->lefts.shape[0] = 1;
        p->form = form_of(&p->whole);
    }
    return joins;
}

static int matmul_kernel(const opreg_call *call, const matmul_args *args) {
    const opreg_view x = by_lines(&args->x, args->transpose_x),
                     y = by_lines(&args->y, !args->transpose_y);
    /* A transposed product is that of the operands swapped. */
    opreg_view left = args->transpose_z ? y : x, right = args->transpose_z ? x : y;
    const int64_t terms = x.shape[x.rank - 1];
    /* A few columns are better taken as a few rows, of the product's transpose. */
    const bool turns = lines_of(&right) <= FEW_ROWS && lines_of(&right) < lines_of(&left) &&
                       (lines_of(&right) == 1 || (lies_along(&left) && terms >= 32));
    if (turns) {
        const opreg_view other = left;
        left = right, right = other;
    }
    const bool is_thin = lines_of(&right) <= FEW_ROWS;
    const bool wants_dots =
        lines_of(&left) <= FEW_ROWS && terms >= 32 && (lies_along(&right) || is_thin);
    const bool is_reread =
        lines_of(&left) > FEW_ROWS && lines_of(&right) > BLOCK_COLUMNS && terms > 1;
    if (((wants_dots || is_reread) && !lies_along(&left) && !make_dense(call, &left)) ||
        (wants_dots && !lies_along(&right) && !make_dense(call, &right)))
        return OPREG_NO_MEMORY;
    product p = product_of(call, args, left, right, turns);
    if (turns && p.form != FORM_DOTS && p.form != FORM_ROWS)
        p = product_of(call, args, right, left, false);
    join_stack(&p);
    const int64_t rows = p.whole.left.lines, columns = p.whole.right.lines;
    p.columns =
        min64(columns, p.form == FORM_PANELS || p.form == FORM_DOTS ? BLOCK_COLUMNS : LONG_COLUMNS);
    p.across = ceil_div(columns, p.columns), p.down = ceil_div(rows, BLOCK_ROWS);
    const int64_t cost = (min64(rows, BLOCK_ROWS) + 8) * (terms + 8) * (p.columns + 2) / 2;
    opreg_parallel_for(call, opreg_size(&p.lefts) * p.down * p.across, cost, multiply_blocks, &p);
    return OPREG_OK;
}
