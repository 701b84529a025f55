/* From [outer, length, inner] to [outer, indices, inner]. */
#include <string.h>

#include "indices.h"

OPREG_NO_AVX512;

typedef struct job {
    const gather_args *args;
    const int64_t *indices;
} job;

static void gather_range(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    const gather_args *args = j->args;
    const int64_t count = args->indices.size, inner = args->x.strides[args->axis];
    for (int64_t item = begin; item < end;) {
        const elem *x = args->x.data + item / count * args->x.shape[args->axis] * inner;
        const int64_t *indices = j->indices + item % count;
        const int64_t n = min64(count - item % count, end - item);
        elem *y = args->y.data + item * inner;
        if (inner == 1)
            for (int64_t i = 0; i < n; i++)
                y[i] = x[indices[i]];
        else
            for (int64_t i = 0; i < n; i++)
                memcpy(y + i * inner, x + indices[i] * inner, inner * ELEM_BYTES);
        item += n;
    }
}

static int gather_kernel(const opreg_call *call, const gather_args *args) {
    const int64_t length = args->x.shape[args->axis], inner = args->x.strides[args->axis];
    const job j = {args, checked_indices(call, &args->indices, length, args->from_end)};
    if (!j.indices)
        return OPREG_FAILED;
    opreg_parallel_for(call, args->y.size / inner, 2 * inner * ELEM_BYTES, gather_range, &j);
    return OPREG_OK;
}
