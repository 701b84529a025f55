/* From [outer, length, inner] to [outer, indices, inner]. */
#include <string.h>

#include <opreg/copy.h>

#include "indices.h"

OPREG_NO_AVX512;

/* Up to this many bytes, a slice is copied without a call. */
enum { SHORT_BYTES = 64 };

typedef struct job {
    opreg_view outer, slice; /* both merged */
    const int64_t *indices;
    int64_t count, step, inner;
    elem *y;
} job;

/* Each slice is a part of this many bytes at its start, and another that overlaps at its end. */
SPECIALISED void copy_short(elem *y, const elem *x, const int64_t *indices, int64_t n, int64_t step,
                            int64_t bytes, int part) {
    for (char *to = (char *)y; n--; to += bytes) {
        const char *from = (const char *)(x + *indices++ * step);
        memcpy(to, from, part);
        memcpy(to + bytes - part, from + bytes - part, part);
    }
}

static void copy_slices(const job *j, const elem *x, const int64_t *indices, int64_t n, elem *y) {
    const int64_t step = j->step, inner = j->inner, bytes = inner * ELEM_BYTES;
    opreg_view slice = j->slice;
    if (inner == 1)
        for (int64_t i = 0; i < n; i++)
            y[i] = x[indices[i] * step];
    else if (slice.rank == 1 && slice.strides[0] != 1)
        for (int64_t i = 0; i < n; i++)
            for (int64_t k = 0; k < inner; k++)
                y[i * inner + k] = x[indices[i] * step + k * slice.strides[0]];
    else if (slice.rank > 1)
        for (int64_t i = 0; i < n; i++)
            slice.data = (char *)(x + indices[i] * step),
            opreg_gather(&slice, 0, inner, y + i * inner);
    else if (bytes > SHORT_BYTES)
        for (int64_t i = 0; i < n; i++)
            memcpy(y + i * inner, x + indices[i] * step, bytes);
    else if (bytes >= 32)
        copy_short(y, x, indices, n, step, bytes, 32);
    else if (bytes >= 16)
        copy_short(y, x, indices, n, step, bytes, 16);
    else if (bytes >= 8)
        copy_short(y, x, indices, n, step, bytes, 8);
    else if (bytes >= 4)
        copy_short(y, x, indices, n, step, bytes, 4);
    else
        copy_short(y, x, indices, n, step, bytes, 2);
}

static void gather_range(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    for (int64_t outer = begin / j->count, at = begin % j->count, n; begin < end;
         begin += n, outer++, at = 0) {
        const elem *x = (const elem *)j->outer.data + opreg_offset(&j->outer, outer);
        n = min64(j->count - at, end - begin);
        copy_slices(j, x, j->indices + at, n, j->y + begin * j->inner);
    }
}

/* Axes [first, end) of a view. */
static opreg_view axes_of(opreg_view v, int64_t first, int64_t end) {
    for (int axis = 0; axis < v.rank; axis++)
        v.shape[axis] = axis >= first && axis < end ? v.shape[axis] : 1;
    return opreg_merge(v);
}

static int gather_kernel(const opreg_call *call, const gather_args *args) {
    opreg_view x = opreg_view_of(&args->x);
    const int64_t axis = args->axis, length = x.shape[axis], count = args->indices.size;
    const int64_t *indices = checked_indices(call, &args->indices, length, args->from_end);
    if (!indices)
        return OPREG_FAILED;
    /* Picking much of a transposed table would read each of its cache lines many times. */
    const opreg_view merged = opreg_merge(x);
    if (opreg_is_transposed(&merged) && count >= length / 4) {
        void *dense = opreg_scratch(call, args->x.size, ELEM_BYTES);
        if (!dense)
            return OPREG_NO_MEMORY;
        opreg_copy_view(call, merged, dense);
        x = opreg_dense_view(dense, x.dtype, x.rank, x.shape);
    }
    job j = {axes_of(x, 0, axis), axes_of(x, axis + 1, x.rank), indices, count, x.strides[axis],
             .y = args->y.data};
    j.inner = opreg_size(&j.slice);
    opreg_parallel_for(call, args->y.size / j.inner, 2 * j.inner * ELEM_BYTES, gather_range, &j);
    return OPREG_OK;
}
