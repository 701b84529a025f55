/* `elem` is the type that is cast to; reading a tile does the converting. */
#include "common/half.h"
#include "common/move.h"
#include "common/tile.h"

typedef struct cast {
    view x;
    const opreg_tensor *y;
} cast;

static void cast_range(const void *context, int64_t begin, int64_t end) {
    const cast *c = context;
    for (int64_t start = begin; start < end; start += TILE) {
        read_tile(&c->x, start, min64(TILE, end - start), (elem *)c->y->data + start);
    }
}

#if OPREG_ELEM == OPREG_FLOAT32
static void cast_range_to_half(const void *context, int64_t begin, int64_t end) {
    const cast *c = context;
    float values[TILE];
    double wide[TILE];
    for (int64_t start = begin; start < end; start += TILE) {
        int64_t n = min64(TILE, end - start);
        if (c->x.dtype != OPREG_FLOAT64) {
            write_tile(c->y, start, n, read_tile(&c->x, start, n, values));
            continue;
        }
        gather(&c->x, start, n, wide);
        for (int64_t i = 0; i < n; i++)
            values[i] = round_to_odd(wide[i]);
        write_tile(c->y, start, n, values);
    }
}
#endif

static int cast_kernel(const opreg_call *call, const cast_args *args) {
    cast c = {opreg_merge(opreg_view(&args->x)), &args->y};
    opreg_task *task = cast_range;
#if OPREG_ELEM == OPREG_FLOAT32
    task = args->y.dtype == OPREG_FLOAT16 ? cast_range_to_half : task;
#endif
    if (args->x.dtype == args->y.dtype)
        copy_view(call, c.x, args->y.data);
    else
        opreg_parallel_for(call, args->y.size, opreg_width(c.x.dtype) + ELEM_BYTES, task, &c);
    return OPREG_OK;
}
