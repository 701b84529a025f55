/* From [outer, indices, inner] to [outer, length, inner]. Threads share out the columns, so that
 * each cell gets its terms in the order of the indices. */
#include <string.h>

#include "indices.h"

OPREG_NO_AVX512;

typedef struct job {
    const scatter_add_args *args;
    const int64_t *indices;
} job;

static void scatter_columns(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    const scatter_add_args *args = j->args;
    const int64_t count = args->indices.size, length = args->y.shape[args->axis];
    const int64_t inner = args->y.strides[args->axis];
    for (int64_t item = begin, n; item < end; item += n) {
        const elem *updates = args->updates.data + item / inner * count * inner + item % inner;
        elem *y = args->y.data + item / inner * length * inner + item % inner;
        n = min64(inner - item % inner, end - item);
        if (n == inner)
            memset(y, 0, length * inner * ELEM_BYTES);
        else
            for (int64_t row = 0; row < length; row++)
                memset(y + row * inner, 0, n * ELEM_BYTES);
        for (int64_t i = 0; i < count; i++)
            for (int64_t k = 0; k < n; k++)
                y[j->indices[i] * inner + k] += updates[i * inner + k];
    }
}

static int scatter_add_kernel(const opreg_call *call, const scatter_add_args *args) {
    const int64_t length = args->y.shape[args->axis];
    const job j = {args, checked_indices(call, &args->indices, length, args->from_end)};
    if (!j.indices)
        return OPREG_FAILED;
    const int64_t cost = (length + 2 * args->indices.size) * ELEM_BYTES;
    opreg_parallel_for(call, args->y.size / length, cost, scatter_columns, &j);
    return OPREG_OK;
}
