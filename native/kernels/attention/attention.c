/* Makes the scores of a block of queries at a time, and uses them while they are in the cache. */
#include <opreg/copy.h>
#include <opreg/tile.h>

#include "../normalise/rows.h"
#include "../product/block.h"

enum { BLOCK_BYTES = 128 * 1024, LEAST_ROWS = 48 };

/* Matrices, and where each head's starts. */
typedef struct stack {
    matrix first;
    opreg_view starts;
} stack;

typedef struct job {
    const opreg_call *call;
    const fused_attention_args *args;
    stack queries, keys, values, bias;
    int64_t rows, blocks;
} job;

static opreg_view in_order(const opreg_tensor *t, opreg_ints order) {
    int axes[OPREG_MAX_RANK];
    for (int axis = 0; axis < t->rank; axis++)
        axes[axis] = (int)order.items[axis];
    return opreg_permute(opreg_view_of(t), axes);
}

/* A head of a tensor that has fewer serves several neighbouring ones. */
static stack stack_of(opreg_view v, const opreg_tensor *y, bool terms_first) {
    const int lines = v.rank - 2 + terms_first, terms = v.rank - 1 - terms_first,
              heads = v.rank - 3;
    const matrix m = {(const elem *)v.data, v.shape[lines], v.strides[lines], v.strides[terms]};
    v.rank -= 1;
    v.shape[heads + 1] = y->shape[heads] / v.shape[heads], v.strides[heads + 1] = 0;
    return (stack){m, opreg_merge(v)};
}

static matrix part_of(const stack *s, int64_t head, int64_t line, int64_t lines) {
    matrix m = s->first;
    m.data += opreg_offset(&s->starts, head) + line * m.line_step;
    m.lines = lines;
    return m;
}

static void weigh(const job *j, matrix bias, elem *scores, int64_t n) {
    for (int64_t row = 0; row < bias.lines; row++, scores += n) {
        const elem *added = bias.data + row * bias.line_step;
        if (bias.term_step == 1)
            for (int64_t i = 0; i < n; i++)
                scores[i] += added[i];
        else if (j->args->bias.data)
            for (int64_t i = 0; i < n; i++)
                scores[i] += added[i * bias.term_step];
        if (is_nan(softmax_of_row(scores, scores, n)) && j->args->clears_nan)
            memset(scores, 0, n * ELEM_BYTES);
    }
}

static void attend(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    const fused_attention_args *args = j->args;
    const int64_t count = j->queries.first.lines, keys = j->keys.first.lines,
                  width = j->values.first.lines;
    elem *scratch = opreg_task_scratch(j->call, BLOCK_SCRATCH + j->rows * keys, ELEM_BYTES);
    for (int64_t item = begin; scratch && item < end; item++) {
        const int64_t head = item / j->blocks, row = item % j->blocks * j->rows;
        const int64_t rows = min64(j->rows, count - row);
        elem *scores = scratch + BLOCK_SCRATCH,
             *y = (elem *)args->y.data + (head * count + row) * width;
        const block scoring = {part_of(&j->queries, head, row, rows),
                               part_of(&j->keys, head, 0, keys),
                               args->depth,
                               (elem)args->scale,
                               scores,
                               keys,
                               1};
        const block mixing = {
            {scores, rows, keys, 1}, part_of(&j->values, head, 0, width), keys, 1, y, width, 1};
        multiply_block(&scoring, form_of(&scoring), scratch);
        weigh(j, part_of(&j->bias, head, row, rows), scores, keys);
        multiply_block(&mixing, form_of(&mixing), scratch);
    }
}

static int fused_attention_kernel(const opreg_call *call, const fused_attention_args *args) {
    static const elem zero = 0;
    const opreg_tensor *y = &args->y;
    job j = {call,
             args,
             stack_of(in_order(&args->queries, args->query_order), y, false),
             stack_of(in_order(&args->keys, args->key_order), y, true),
             stack_of(in_order(&args->values, args->value_order), y, true),
             .rows = 0};
    const int64_t count = j.queries.first.lines, keys = j.keys.first.lines;
    opreg_view scores = opreg_view_of(y);
    scores.shape[y->rank - 1] = keys;
    const opreg_view bias =
        args->bias.data ? opreg_view_of(&args->bias) : opreg_dense_view(&zero, OPREG_ELEM, 0, NULL);
    j.bias = stack_of(opreg_broadcast(bias, y->rank, scores.shape), y, false);
    j.rows = ceil_div(count, ceil_div(count, max64(LEAST_ROWS, BLOCK_BYTES / ELEM_BYTES / keys)));
    j.blocks = ceil_div(count, j.rows);
    const int64_t cost = (j.rows + 8) * keys * (args->depth + j.values.first.lines + 32);
    opreg_parallel_for(call, opreg_size(&j.queries.starts) * j.blocks, cost, attend, &j);
    return OPREG_OK;
}
