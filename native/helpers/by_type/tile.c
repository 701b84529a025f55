#include <opreg/copy.h>
#include <opreg/tile.h>

#include "../../kernels/common/half.h"
#include "../../kernels/common/scalar.h"

#define IS_INTEGER (!OPREG_ELEM_IS_FLOAT && OPREG_ELEM != OPREG_BOOL)

/* C leaves a float that is out of an integer's range undefined. */
static inline elem from_real(double value) {
#if IS_INTEGER
    if (value >= (double)HIGHEST)
        return HIGHEST;
    return value <= (double)LOWEST ? LOWEST : value == value ? (elem)value : 0;
#else
    return (elem)value;
#endif
}

#if IS_INTEGER
/* Converts floats, if they all fit both elem and an int32, for which every CPU has vectors. */
#define DEFINE_CONVERT_IF_SMALL(name, real, bits)                                                  \
    static bool name(elem *restrict to, const real *restrict from, int64_t n) {                    \
        const real most = (real)(ELEM_BYTES < 4 ? HIGHEST : 1 << 30),                              \
                   least = OPREG_ELEM_IS_SIGNED ? -most : 0;                                       \
        bits inside = 0;                                                                           \
        for (int64_t i = 0; i < n; i++)                                                            \
            inside += (from[i] >= least) & (from[i] <= most);                                      \
        if (inside != n)                                                                           \
            return false;                                                                          \
        for (int64_t i = 0; i < n; i++)                                                            \
            to[i] = (elem)(int32_t)from[i];                                                        \
        return true;                                                                               \
    }
DEFINE_CONVERT_IF_SMALL(convert_small_floats, float, int32_t)
DEFINE_CONVERT_IF_SMALL(convert_small_doubles, double, int64_t)
#endif

SPECIALISED elem element(const void *from, int dtype, int64_t i) {
    switch (dtype) {
    case OPREG_BOOL:
        return (elem)(((const uint8_t *)from)[i] != 0); /* a view can put any byte in a bool */
    case OPREG_BFLOAT16:
        return from_real(widen_bfloat16(((const uint16_t *)from)[i]));
    case OPREG_FLOAT32:
        return from_real(((const float *)from)[i]);
    case OPREG_FLOAT64:
        return from_real(((const double *)from)[i]);
    case OPREG_INT8:
        return (elem)((const int8_t *)from)[i];
    case OPREG_INT16:
        return (elem)((const int16_t *)from)[i];
    case OPREG_INT32:
        return (elem)((const int32_t *)from)[i];
    case OPREG_INT64:
        return (elem)((const int64_t *)from)[i];
    case OPREG_UINT8:
        return (elem)((const uint8_t *)from)[i];
    case OPREG_UINT16:
        return (elem)((const uint16_t *)from)[i];
    case OPREG_UINT32:
        return (elem)((const uint32_t *)from)[i];
    default:
        return (elem)((const uint64_t *)from)[i];
    }
}

SPECIALISED void convert_from(elem *restrict to, const void *restrict from, int dtype, int64_t n) {
    for (int64_t i = 0; i < n; i++)
        to[i] = element(from, dtype, i);
}

#if OPREG_ELEM == OPREG_FLOAT32
static void convert_narrow(elem *to, const void *from, int dtype, int64_t n) {
    if (dtype == OPREG_FLOAT16)
        widen_halves(to, from, n);
    else
        convert_from(to, from, OPREG_BFLOAT16, n);
}
#else
const float *OPREG_HELPER_FOR_(FLOAT32, opreg_read)(const opreg_view *v, int64_t start, int64_t n,
                                                    float *buffer);
static void convert(elem *restrict to, const void *restrict from, int dtype, int64_t n);

/* By way of float, for which the CPU may have an instruction. */
static void convert_narrow(elem *to, const void *from, int dtype, int64_t n) {
    float wide[512];
    const opreg_view v = {(char *)from, dtype, 1, {n}, {1}};
    for (int64_t done = 0; done < n; done += 512) {
        OPREG_HELPER_FOR_(FLOAT32, opreg_read)(&v, done, min64(512, n - done), wide);
        convert(to + done, wide, OPREG_FLOAT32, min64(512, n - done));
    }
}
#endif

static void convert(elem *restrict to, const void *restrict from, int dtype, int64_t n) {
#if IS_INTEGER
    if ((dtype == OPREG_FLOAT32 && convert_small_floats(to, from, n)) ||
        (dtype == OPREG_FLOAT64 && convert_small_doubles(to, from, n)))
        return;
#endif
    /* Unrolled, this is a switch with a loop of its own for each dtype. */
#pragma GCC unroll 16
    for (int known = OPREG_BOOL; known <= OPREG_UINT64; known++)
        if (dtype == known && (known == OPREG_BOOL || known >= OPREG_FLOAT32))
            convert_from(to, from, known, n);
    if (dtype == OPREG_FLOAT16 || dtype == OPREG_BFLOAT16)
        convert_narrow(to, from, dtype, n);
}

/* Returns where the elements lie if they are adjacent, or else NULL. */
static const void *adjacent(const opreg_view *v, int64_t start, int64_t n) {
    int last = v->rank - 1;
    if (v->strides[last] != 1 || (last && start % v->shape[last] + n > v->shape[last]))
        return NULL;
    return v->data + (last ? opreg_offset(v, start) : start) * opreg_width(v->dtype);
}

static void gather_and_convert(const opreg_view *v, int64_t start, int64_t n, elem *buffer) {
    uint64_t raw[512];
    int64_t room = (int64_t)sizeof raw / opreg_width(v->dtype);
    for (int64_t done = 0; done < n; done += room) {
        opreg_gather(v, start + done, min64(room, n - done), raw);
        convert(buffer + done, raw, v->dtype, min64(room, n - done));
    }
}

const elem *opreg_read_tile(const opreg_view *v, int64_t start, int64_t n, elem *buffer) {
    const void *in_place = adjacent(v, start, n);
    if (v->dtype == OPREG_ELEM && OPREG_ELEM != OPREG_BOOL) {
        if (in_place)
            return in_place;
        opreg_gather(v, start, n, buffer);
    } else if (in_place) {
        convert(buffer, in_place, v->dtype, n);
    } else {
        gather_and_convert(v, start, n, buffer);
    }
    return buffer;
}

void opreg_write_tile(const opreg_tensor *to, int64_t start, int64_t n, const elem *values) {
#if OPREG_ELEM == OPREG_FLOAT32
    if (to->dtype == OPREG_FLOAT16) {
        round_to_halves((uint16_t *)to->data + start, values, n);
        return;
    }
    if (to->dtype == OPREG_BFLOAT16) {
        round_to_bfloat16s((uint16_t *)to->data + start, values, n);
        return;
    }
#endif
    memcpy((elem *)to->data + start, values, n * ELEM_BYTES);
}
