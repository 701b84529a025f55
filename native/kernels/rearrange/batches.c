/* space_to_batch and batch_to_space. `space` is [N, H, W, C], and `batch` is [b, b, N, h, w, C]. */
#include <string.h>

#include <opreg/copy.h>

#include "../windows/geometry.h"

OPREG_NO_AVX512;

typedef struct job {
    elem *space, *batch;
    const int64_t *space_shape, *batch_shape;
    const int64_t *margins; /* before and after each of H and W */
    int64_t b;
    bool to_batch;
} job;

/* An item is a row of `batch`. It is one tap of a row of windows that lie b apart. */
static void move_rows(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    const int64_t N = j->space_shape[0], H = j->space_shape[1], W = j->space_shape[2];
    const int64_t h = j->batch_shape[1], w = j->batch_shape[2], C = j->batch_shape[3], b = j->b;
    const window_axis across = {W, b, w, b, j->margins[2], 1};
    for (int64_t item = begin; item < end; item++) {
        const int64_t offset = item / h / N, row = item % h * b + offset / b - j->margins[0];
        const span s = span_of(&across, offset % b, 0, W);
        elem *batch = j->batch + item * w * C;
        if (j->to_batch)
            memset(batch, 0, w * C * ELEM_BYTES);
        if (row < 0 || row >= H)
            continue;
        elem *space = j->space + ((item / h % N * H + row) * W + s.cell) * C;
        if (j->to_batch)
            opreg_copy_box(
                &(opreg_box){1, s.count, C, batch + s.first * C, 0, C, space, 0, b * C, 1});
        else
            opreg_copy_box(
                &(opreg_box){1, s.count, C, space, 0, b * C, batch + s.first * C, 0, C, 1});
    }
}

static int run(const opreg_call *call, const opreg_tensor *space, const opreg_tensor *batch,
               opreg_ints margins, int64_t b) {
    const job j = {space->data,   batch->data, space->shape,          batch->shape,
                   margins.items, b,           batch == call->outputs};
    opreg_parallel_for(call, batch->shape[0] * batch->shape[1], 2 * batch->strides[1] * ELEM_BYTES,
                       move_rows, &j);
    return OPREG_OK;
}

static int space_to_batch_kernel(const opreg_call *call, const space_to_batch_args *args) {
    return run(call, call->inputs, call->outputs, args->paddings, args->block_size);
}

static int batch_to_space_kernel(const opreg_call *call, const batch_to_space_args *args) {
    return run(call, call->outputs, call->inputs, args->crops, args->block_size);
}
