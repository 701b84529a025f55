/* Converts any dtype to a float of 16 bits, with one rounding. */
#ifndef OPREG_NARROWING_H
#define OPREG_NARROWING_H

#include <opreg/copy.h>
#include <opreg/tile.h>

#include "basics.h"
#include "half.h"

#if OPREG_ELEM == OPREG_FLOAT32
/* An integer too long for a double keeps, in one bit, whether any of the dropped ones was set. */
static double as_double(uint64_t bits, int dtype) {
    const bool negative = dtype == OPREG_INT64 && bits >> 63;
    const uint64_t size = negative ? -bits : bits, dropped = size >> 53 ? 0x7ff : 0;
    return (negative ? -1 : 1) * (double)((size | ((size & dropped) + dropped)) & ~dropped);
}

/* Reads a tile as floats that round to 16 bits just as the elements themselves would. */
static const float *read_for_16_bits(const opreg_view *x, int64_t start, int64_t n, float *values) {
    if (x->dtype == OPREG_FLOAT64) {
        double wide[OPREG_TILE];
        opreg_gather(x, start, n, wide);
        for (int64_t i = 0; i < n; i++)
            values[i] = round_to_odd(wide[i]);
    } else if (opreg_width(x->dtype) == 8) {
        uint64_t bits[OPREG_TILE], reach = 0;
        opreg_gather(x, start, n, bits);
        const uint64_t middle = x->dtype == OPREG_INT64 ? 1 << 23 : 0;
        for (int64_t i = 0; i < n; i++)
            reach |= bits[i] + middle, values[i] = (float)(int32_t)bits[i];
        for (int64_t i = 0; reach >> 24 && i < n; i++) /* a float does not hold them all */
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

static void narrow_range(const opreg_view *x, int64_t begin, int64_t end, const opreg_tensor *y) {
    float values[OPREG_TILE];
    for (int64_t start = begin; start < end; start += OPREG_TILE) {
        int64_t n = min64(OPREG_TILE, end - start);
        opreg_write_tile(y, start, n, read_for_16_bits(x, start, n, values));
    }
}
#endif

#endif
