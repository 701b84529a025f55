/* Arithmetic on one element that differs between floats, signed and unsigned integers. */
#ifndef OPREG_SCALAR_H
#define OPREG_SCALAR_H

#include <float.h>
#include <math.h>

#include <opreg/math.h>

#include "basics.h"

#if OPREG_ELEM == OPREG_FLOAT32
#define MATH(name) name##f
#define ELEM_LIMIT(name) FLT_##name
#elif OPREG_ELEM == OPREG_FLOAT64
#define MATH(name) name
#define ELEM_LIMIT(name) DBL_##name
#endif

#if OPREG_ELEM_IS_FLOAT
#define HIGHEST ((elem)INFINITY)
#define LOWEST (-HIGHEST)
#elif OPREG_ELEM_IS_SIGNED
#define HIGHEST ((elem)(INT64_MAX >> (64 - 8 * ELEM_BYTES)))
#define LOWEST ((elem)(-HIGHEST - 1))
#else
#define HIGHEST ((elem)UINT64_MAX)
#define LOWEST ((elem)0)
#endif

static inline bool is_nan(elem a) {
#if OPREG_ELEM_IS_FLOAT
    return a != a;
#else
    (void)a;
    return false;
#endif
}

static inline bool is_negative(elem a) {
#if OPREG_ELEM_IS_SIGNED
    return a < 0;
#else
    (void)a;
    return false;
#endif
}

/* -1, 0 or 1; NaN stays NaN. */
static inline elem sign_of(elem a) { return is_negative(a) ? (elem)-1 : a > 0 ? (elem)1 : a; }

#endif
