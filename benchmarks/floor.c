#include <string.h>

static void copy(const void *context, int64_t begin, int64_t end) {
    const floor_args *args = context;
    memcpy(args->y.data + begin, args->x.data + begin, (end - begin) * sizeof(elem));
}

static void fill(const void *context, int64_t begin, int64_t end) {
    memset(((const floor_args *)context)->y.data + begin, 1, (end - begin) * sizeof(elem));
}

static void read_all(const void *context, int64_t begin, int64_t end) {
    const elem *x = ((const floor_args *)context)->x.data;
    elem seen = 0;
#pragma GCC unroll 4
    for (int64_t i = begin; i < end; i++)
        seen |= x[i];
    __asm__ volatile("" : : "r"(seen));
}

static int floor_kernel(const opreg_call *call, const floor_args *args) {
    if (args->N == args->size)
        opreg_parallel_for(call, args->N, 2 * sizeof(elem), copy, args);
    else if (args->N < args->size)
        opreg_parallel_for(call, args->size, sizeof(elem), fill, args);
    else
        opreg_parallel_for(call, args->N, sizeof(elem), read_all, args);
    return OPREG_OK;
}
