/* Makes a row at a time: along the last axis that is padded, with all the axes after it. */
#include <opreg/copy.h>

#include "../common/basics.h"

OPREG_NO_AVX512;

typedef struct job {
    const pad_args *args;
    int axis;
    elem constant;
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

static void copy_run(elem *to, const elem *from, int64_t n, int64_t step) {
    opreg_copy_box(&(opreg_box){1, 1, n, to, 0, 0, from, 0, 0, step});
}

static void pad_cells(const job *j, const elem *x, elem *y, int64_t first, int64_t end) {
    const int64_t inner = j->args->y.strides[j->axis];
    if (!x || j->args->mode == PAD_MODE_CONSTANT)
        copy_run(y + first * inner, &j->constant, (end - first) * inner, 0);
    else
        for (int64_t cell = first; cell < end; cell++)
            copy_run(y + cell * inner, x + source_of(j->args, j->axis, cell) * inner, inner, 1);
}

static void pad_rows(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    const pad_args *args = j->args;
    const int64_t inner = args->y.strides[j->axis], width = args->y.shape[j->axis];
    const int64_t before = args->pads.items[2 * j->axis], n = args->x.shape[j->axis];
    for (int64_t row = begin; row < end; row++) {
        const elem *x = args->x.data;
        elem *y = args->y.data + row * width * inner;
        for (int64_t axis = j->axis - 1, rest = row; x && axis >= 0;
             rest /= args->y.shape[axis--]) {
            const int64_t cell = source_of(args, (int)axis, rest % args->y.shape[axis]);
            x = cell < 0 ? NULL : x + cell * args->x.strides[axis];
        }
        pad_cells(j, x, y, 0, x ? before : width);
        if (x) {
            copy_run(y + before * inner, x, n * inner, 1);
            pad_cells(j, x, y, before + n, width);
        }
    }
}

static int pad_kernel(const opreg_call *call, const pad_args *args) {
    job j = {args, args->x.rank - 1, args->value.data ? *args->value.data : args->constant};
    while (j.axis >= 0 && args->x.shape[j.axis] == args->y.shape[j.axis])
        j.axis--;
    if (j.axis < 0) {
        opreg_copy_view(call, opreg_view_of(call->inputs), args->y.data);
        return OPREG_OK;
    }
    const int64_t length = args->y.shape[j.axis] * args->y.strides[j.axis];
    opreg_parallel_for(call, args->y.size / length, 2 * length * ELEM_BYTES + 256, pad_rows, &j);
    return OPREG_OK;
}
