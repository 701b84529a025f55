/* Each element follows from its place alone, so no error builds up. */
#include "../common/basics.h"

OPREG_NO_AVX512;

static void count_range(const void *context, int64_t begin, int64_t end) {
    const range_args *args = context;
    elem *restrict y = args->y.data;
#if OPREG_ELEM_IS_FLOAT
    /* An int32 converts in a vector, which an int64 does not. */
    const double first = args->first, step = args->step;
    for (int64_t base = begin; base < end; base += INT32_MAX)
        for (int32_t i = 0, n = (int32_t)min64(end - base, INT32_MAX); i < n; i++)
            y[base + i] = (elem)(first + ((double)base + i) * step);
#else
    const int64_t first = args->whole.items[0], step = args->whole.items[1];
    for (int64_t i = begin; i < end; i++)
        y[i] = (elem)(first + i * step);
#endif
}

static int range_kernel(const opreg_call *call, const range_args *args) {
    opreg_parallel_for(call, args->count, ELEM_BYTES, count_range, args);
    return OPREG_OK;
}
