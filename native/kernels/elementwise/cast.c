/* `elem` is the type that is cast to; reading a tile does the converting. */
#include <opreg/copy.h>
#include <opreg/tile.h>

#include "../common/bands.h"
#include "../common/narrowing.h"

OPREG_NO_AVX512;

enum { BAND_BYTES = 512 * 1024 };

typedef struct cast {
    opreg_view x;
    const opreg_tensor *y;
    const opreg_call *call;
    opreg_task *task; /* for each band */
} cast;

static void cast_range(const void *context, int64_t begin, int64_t end) {
    const cast *c = context;
    for (int64_t start = begin; start < end; start += OPREG_TILE) {
        opreg_read_tile(&c->x, start, min64(OPREG_TILE, end - start), (elem *)c->y->data + start);
    }
}

#if OPREG_ELEM == OPREG_FLOAT32
static void cast_range_to_16_bits(const void *context, int64_t begin, int64_t end) {
    const cast *c = context;
    narrow_range(&c->x, begin, end, c->y);
}
#endif

/* A transposed tensor is first copied a band at a time, which uses each cache line whole. */
static void cast_bands(const void *context, int64_t begin, int64_t end) {
    const cast *c = context;
    const int64_t most = min64(end - begin, BAND_BYTES / opreg_width(c->x.dtype));
    char *room = opreg_task_scratch(c->call, most, opreg_width(c->x.dtype));
    opreg_tensor y = *c->y;
    for (int64_t n; room && begin < end; begin += n) {
        n = min64(band_around(&c->x, begin, 1, most).end, end) - begin;
        opreg_gather(&c->x, begin, n, room);
        y.data = (char *)c->y->data + begin * opreg_width(y.dtype);
        c->task(&(cast){{room, c->x.dtype, 1, {n}, {1}}, &y, .call = NULL}, 0, n);
    }
}

static int cast_kernel(const opreg_call *call, const cast_args *args) {
    cast c = {opreg_merge(opreg_view_of(&args->x)), &args->y, .call = call};
    opreg_task *task = cast_range;
#if OPREG_ELEM == OPREG_FLOAT32
    if (args->dtype == OPREG_FLOAT16 || args->dtype == OPREG_BFLOAT16)
        task = cast_range_to_16_bits;
#endif
    if (args->x.dtype != args->y.dtype && opreg_is_transposed(&c.x))
        c.task = task, task = cast_bands;
    if (args->x.dtype == args->y.dtype)
        opreg_copy_view(call, c.x, args->y.data);
    else
        opreg_parallel_for(call, args->y.size, opreg_width(c.x.dtype) + ELEM_BYTES, task, &c);
    return OPREG_OK;
}
