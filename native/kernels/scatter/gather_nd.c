/* From [slices, inner] to [places, inner]. */
#include <string.h>

#include "places.h"

OPREG_NO_AVX512;

typedef struct job {
    const elem *x;
    elem *y;
    const int64_t *places;
    int64_t inner;
} job;

static void gather_range(const void *context, int64_t begin, int64_t end) {
    const job j = *(const job *)context;
    if (j.inner == 1)
        for (int64_t i = begin; i < end; i++)
            j.y[i] = j.x[j.places[i]];
    else
        for (int64_t i = begin; i < end; i++)
            memcpy(j.y + i * j.inner, j.x + j.places[i] * j.inner, j.inner * ELEM_BYTES);
}

static int gather_nd_kernel(const opreg_call *call, const gather_nd_args *args) {
    const int64_t inner = size_of(args->x.shape, args->depth, args->x.rank);
    const int64_t count = size_of(args->places.items, 0, args->places.count);
    const int64_t *places = checked_places(call, &args->indices, count, args->depth, args->x.shape);
    if (!places)
        return OPREG_FAILED;
    opreg_parallel_for(call, inner ? count : 0, 2 * inner * ELEM_BYTES + 32, gather_range,
                       &(job){args->x.data, args->y.data, places, inner});
    return OPREG_OK;
}
