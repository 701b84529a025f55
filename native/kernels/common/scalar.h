/* Arithmetic on one element that differs between floats, signed and unsigned integers. */
#ifndef OPREG_SCALAR_H
#define OPREG_SCALAR_H

#include <float.h>
#include <math.h>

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

static inline elem magnitude(elem a) {
#if OPREG_ELEM_IS_FLOAT
    return MATH(fabs)(a);
#else
    return is_negative(a) ? (elem)(0 - a) : a;
#endif
}

/* -1, 0 or 1; NaN stays NaN. */
static inline elem sign_of(elem a) { return is_negative(a) ? (elem)-1 : a > 0 ? (elem)1 : a; }

/* Returns the value, or NaN if `other` is NaN. Setting every bit is quicker than a blend, and
 * leaves the compiler no branch to tangle with the next one. */
static inline elem unless_nan(elem value, elem other) {
#if OPREG_ELEM_IS_FLOAT
    union {
        elem value;
        elem_bits bits;
    } result = {value};
    result.bits |= is_nan(other) ? ~(elem_bits)0 : 0;
    return result.value;
#else
    return (void)other, value;
#endif
}

/* NaN wins, whichever side it is on. */
static inline elem larger(elem a, elem b) { return unless_nan(a > b ? a : b, a); }
static inline elem smaller(elem a, elem b) { return unless_nan(a < b ? a : b, a); }

#endif
