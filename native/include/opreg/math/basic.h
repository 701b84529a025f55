/* The part of <opreg/math.h> that needs no polynomial: extremes, roots and rounding. */
#ifndef OPREG_MATH_BASIC_H
#define OPREG_MATH_BASIC_H

#include <opreg/math/bits.h>

OPREG_INLINE_ elem opreg_abs(elem x) {
#if OPREG_ELEM_IS_FLOAT
    return OPREG_BUILTIN_(fabs)(x);
#elif OPREG_ELEM_IS_SIGNED
    return x < 0 ? (elem)(0 - x) : x;
#else
    return x;
#endif
}

/* Returns the value, or NaN if `other` is NaN. Setting every bit is quicker than a blend, and
 * leaves the compiler no branch to tangle with the next one. */
OPREG_INLINE_ elem opreg_unless_nan_(elem value, elem other) {
#if OPREG_ELEM_IS_FLOAT
    return opreg_float_of_(opreg_bits_of_(value) | (other != other ? ~(opreg_word_)0 : 0));
#else
    return (void)other, value;
#endif
}

OPREG_INLINE_ elem opreg_max(elem a, elem b) { return opreg_unless_nan_(a > b ? a : b, a); }
OPREG_INLINE_ elem opreg_min(elem a, elem b) { return opreg_unless_nan_(a < b ? a : b, a); }

#if !OPREG_ELEM_IS_FLOAT

/* CPUs divide no vectors of integers. With a half added, a / b lies so far from any whole number
 * that a float with a few more digits finds it; and 1 / b is found only once, if b stays the same.
 */
OPREG_INLINE_ elem opreg_quotient(elem a, elem b) {
    const bool negates = OPREG_ELEM_IS_SIGNED && b == (elem)-1;
    const elem divisor = negates ? (elem)1 : b;
#if OPREG_ELEM_BYTES < 4
    const elem quotient =
        (elem)(int32_t)(((float)a + __builtin_copysignf(0.5f, (float)a)) * (1 / (float)divisor));
#else
    const double near = ((double)a + __builtin_copysign(0.5, (double)a)) * (1 / (double)divisor);
    const bool is_held = OPREG_ELEM_BYTES == 4 || __builtin_fabs((double)a) < 0x1p49;
    const elem quotient = is_held ? (elem)near : a / divisor;
#endif
    return negates ? (elem)(0 - quotient) : quotient;
}

#else

OPREG_INLINE_ elem opreg_sqrt(elem x) { return OPREG_BUILTIN_(sqrt)(x); }
OPREG_INLINE_ elem opreg_rsqrt(elem x) { return 1 / opreg_sqrt(x); }

#if defined(__SSE2__) && !defined(__SSE4_1__)
/* There is no instruction that rounds. From `whole` up, every float is an integer. */
OPREG_INLINE_ elem opreg_rint(elem x) {
    const elem size = opreg_abs(x), whole = size < 1 / OPREG_EPSILON_ ? 1 / OPREG_EPSILON_ : 0;
    return opreg_with_sign_(size + whole - whole, x);
}

OPREG_INLINE_ elem opreg_floor(elem x) {
    const elem nearest = opreg_rint(x);
    return nearest - (nearest > x ? 1 : 0);
}

OPREG_INLINE_ elem opreg_ceil(elem x) { return -opreg_floor(-x); }
OPREG_INLINE_ elem opreg_trunc(elem x) { return opreg_with_sign_(opreg_floor(opreg_abs(x)), x); }
#else
OPREG_INLINE_ elem opreg_rint(elem x) { return OPREG_BUILTIN_(rint)(x); }
OPREG_INLINE_ elem opreg_floor(elem x) { return OPREG_BUILTIN_(floor)(x); }
OPREG_INLINE_ elem opreg_ceil(elem x) { return OPREG_BUILTIN_(ceil)(x); }
OPREG_INLINE_ elem opreg_trunc(elem x) { return OPREG_BUILTIN_(trunc)(x); }
#endif

#endif
#endif
