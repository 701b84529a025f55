/* A row lies along the last axis that is padded, with all the axes after it; and a block is all
 * the rows from the first such axis on. Short rows and small blocks are made many at a time. */
#include <opreg/copy.h>

#include "../common/basics.h"

OPREG_NO_AVX512;

/* So many elements stay in the cache while their margins are made. */
enum { TOGETHER = 4 * OPREG_TILE };

typedef struct job {
    const pad_args *args;
    int first, last; /* of the padded axes */
    elem constant;
    int64_t length, block, given; /* the elements of a row, of a block, and of a block of x */
} job;

/* The cell of x that a cell of the result copies along an axis, or -1 for the constant. */
static int64_t source_of(const pad_args *args, int axis, int64_t cell) {
    const int64_t n = args->x.shape[axis], i = cell - args->pads.items[2 * axis];
    if (i >= 0 && i < n)
        return i;
    switch (args->mode) {
    case PAD_MODE_REFLECT:
        return i < 0 ? -i : 2 * (n - 1) - i;
    case PAD_MODE_SYMMETRIC:
        return i < 0 ? -i - 1 : 2 * n - 1 - i;
    case PAD_MODE_EDGE:
        return i < 0 ? 0 : n - 1;
    case PAD_MODE_WRAP:
        return (i % n + n) % n;
    default:
        return -1;
    }
}

/* Makes the same rows of some blocks. Without x, they are all the constant. */
static void pad_together(const job *j, const elem *x, elem *y, int64_t blocks, int64_t rows) {
    const pad_args *args = j->args;
    const int64_t inner = args->y.strides[j->last], n = args->x.shape[j->last];
    const int64_t before = args->pads.items[2 * j->last], width = args->y.shape[j->last];
    opreg_box b = {blocks, rows, j->length, y, j->block, j->length, &j->constant, 0, 0, 0};
    if (args->mode == PAD_MODE_CONSTANT && x && n < width / 2 + 32) {
        opreg_copy_box(&b);
    } else if (args->mode == PAD_MODE_CONSTANT && x) {
        b.columns = before * inner, opreg_copy_box(&b);
        b.columns = (width - before - n) * inner, b.to = y + (before + n) * inner,
        opreg_copy_box(&b);
    } else if (!x) {
        return opreg_copy_box(&b);
    }
    b = (opreg_box){blocks,    rows, n * inner, y + before * inner, j->block,
                    j->length, x,    j->given,  n * inner,          1};
    opreg_copy_box(&b);
    for (int64_t cell = 0; args->mode != PAD_MODE_CONSTANT && cell < width; cell++) {
        if (cell == before && (cell += n) == width)
            break;
        b.columns = inner, b.to = y + cell * inner,
        b.from = x + source_of(args, j->last, cell) * inner;
        opreg_copy_box(&b);
    }
}

/* Makes rows [begin, end), and the same ones of the next few blocks. */
static void pad_rows_of(const job *j, int64_t begin, int64_t end, int64_t blocks) {
    const pad_args *args = j->args;
    for (int64_t row = begin, count; row < end; row += count) {
        const elem *x = args->x.data;
        count = 1;
        for (int64_t axis = j->last - 1, rest = row; x && axis >= 0;
             rest /= args->y.shape[axis--]) {
            const int64_t at = rest % args->y.shape[axis], cell = source_of(args, (int)axis, at);
            if (axis == j->last - 1 && cell >= 0 && cell == at - args->pads.items[2 * axis])
                count = min64(min64(args->x.shape[axis] - cell, end - row),
                              ceil_div(TOGETHER, j->length));
            x = cell < 0 ? NULL : x + cell * args->x.strides[axis];
        }
        pad_together(j, x, args->y.data + row * j->length, blocks, count);
    }
}

static void pad_rows(const void *context, int64_t begin, int64_t end) {
    pad_rows_of(context, begin, end, 1);
}

static void pad_blocks(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    const int64_t rows = j->block / j->length, most = TOGETHER / j->block;
    for (int64_t block = begin; block < end; block += most)
        pad_rows_of(j, block * rows, (block + 1) * rows, min64(most, end - block));
}

static int pad_kernel(const opreg_call *call, const pad_args *args) {
    const int64_t *from = args->x.shape, *to = args->y.shape;
    job j = {args, 0, args->x.rank - 1, args->value.data ? *args->value.data : args->constant,
             .length = 0};
    while (j.last >= 0 && from[j.last] == to[j.last])
        j.last--;
    if (j.last < 0) {
        opreg_copy_view(call, opreg_view_of(call->inputs), args->y.data);
        return OPREG_OK;
    }
    while (from[j.first] == to[j.first])
        j.first++;
    j.length = to[j.last] * args->y.strides[j.last];
    j.block = to[j.first] * args->y.strides[j.first];
    j.given = from[j.first] * args->x.strides[j.first];
    if (j.block <= TOGETHER / 2)
        opreg_parallel_for(call, args->y.size / j.block, 4 * j.block * ELEM_BYTES, pad_blocks, &j);
    else
        opreg_parallel_for(call, args->y.size / j.length, 4 * j.length * ELEM_BYTES, pad_rows, &j);
    return OPREG_OK;
}
