/* `elem` is the type that is cast to; reading a tile does the converting. */
#include <opreg/copy.h>
#include <opreg/tile.h>

#include "../common/basics.h"
#include "../common/half.h"

OPREG_NO_AVX512;

typedef struct cast {
    opreg_view x;
    const opreg_tensor *y;
} cast;

static void cast_range(const void *context, int64_t begin, int64_t end) {
    const cast *c = context;
    for (int64_t start = begin; start < end; start += OPREG_TILE) {
        opreg_read_tile(&c->x, start, min64(OPREG_TILE, end - start), (elem *)c->y->data + start);
    }
}

#if OPREG_ELEM == OPREG_FLOAT32
/* An integer too long for a double keeps, in one bit, whether any of the dropped ones was set. */
static double as_double(uint64_t bits, int dtype) {
    if (dtype == OPREG_FLOAT64) {
        double value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    const bool negative = dtype == OPREG_INT64 && bits >> 63;
    const uint64_t size = negative ? -bits : bits, dropped = size >> 53 ? 0x7ff : 0;
    return (negative ? -1 : 1) * (double)((size | ((size & dropped) + dropped)) & ~dropped);
}

/* Reads a tile as floats that round to 16 bits just as the elements themselves would. */
static const float *read_for_16_bits(const opreg_view *x, int64_t start, int64_t n, float *values) {
    if (opreg_width(x->dtype) == 8) {
        uint64_t bits[OPREG_TILE];
        opreg_gather(x, start, n, bits);
        for (int64_t i = 0; i < n; i++)
            values[i] = round_to_odd(as_double(bits[i], x->dtype));
    } else if (x->dtype == OPREG_INT32 || x->dtype == OPREG_UINT32) {
        uint32_t bits[OPREG_TILE];
        opreg_gather(x, start, n, bits);
        for (int64_t i = 0; i < n; i++)
            values[i] = round_to_odd(x->dtype == OPREG_INT32 ? (double)(int32_t)bits[i] : bits[i]);
    } else {
        return opreg_read_tile(x, start, n, values);
    }
    return values;
}

/* For bfloat16, y holds floats, which the executor rounds. */
static void cast_range_to_16_bits(const void *context, int64_t begin, int64_t end) {
    const cast *c = context;
    float values[OPREG_TILE];
    for (int64_t start = begin; start < end; start += OPREG_TILE) {
        int64_t n = min64(OPREG_TILE, end - start);
        opreg_write_tile(c->y, start, n, read_for_16_bits(&c->x, start, n, values));
    }
}
#endif

static int cast_kernel(const opreg_call *call, const cast_args *args) {
    cast c = {opreg_merge(opreg_view_of(&args->x)), &args->y};
    opreg_task *task = cast_range;
#if OPREG_ELEM == OPREG_FLOAT32
    if (args->dtype == OPREG_FLOAT16 || args->dtype == OPREG_BFLOAT16)
        task = cast_range_to_16_bits;
#endif
    if (args->x.dtype == args->y.dtype)
        opreg_copy_view(call, c.x, args->y.data);
    else
        opreg_parallel_for(call, args->y.size, opreg_width(c.x.dtype) + ELEM_BYTES, task, &c);
    return OPREG_OK;
}
