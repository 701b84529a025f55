/* The part of <opreg/math.h> that is made from log. */
#ifndef OPREG_MATH_LOGARITHM_H
#define OPREG_MATH_LOGARITHM_H

#include <opreg/math/basic.h>

/* For a normal x > 0, returns the n that brings x / 2^n within a factor of sqrt 2 of 1. Taking
 * `scale` from a number's bits divides it by 2^n. */
OPREG_INLINE_ elem opreg_nearest_exponent_(elem x, opreg_word_ *scale) {
    const opreg_word_ above = opreg_bits_of_(x) - opreg_bits_of_((elem)0.70710678118654752);
    *scale = above >> OPREG_PLACES_ << OPREG_PLACES_;
#if OPREG_ELEM == OPREG_FLOAT32
    return (elem)((int32_t)above >> OPREG_PLACES_);
#else
    /* AVX2 can neither convert an int64_t nor shift its sign in. */
    const elem zero = 0x1p52 + 2048;
    return opreg_float_of_(above >> OPREG_PLACES_ ^ opreg_bits_of_(zero)) - zero;
#endif
}

/* For a finite x > 0, returns m within a factor of sqrt 2 of 1, and sets n, such that x = 2^n m. */
OPREG_INLINE_ elem opreg_split_logarithm_(elem x, elem *n) {
    opreg_word_ scale;
    const bool tiny = x < OPREG_BY_TYPE_(FLT_MIN, DBL_MIN);
    const elem normal = tiny ? x / OPREG_EPSILON_ : x;
    *n = opreg_nearest_exponent_(normal, &scale) - (tiny ? OPREG_PLACES_ : 0);
    return opreg_float_of_(opreg_bits_of_(normal) - scale);
}

/* log(2^n * (1 + f)), for such an m = 1 + f. */
OPREG_INLINE_ elem opreg_join_logarithm_(elem n, elem f) {
#if OPREG_ELEM == OPREG_FLOAT32
    /* (log(1 + f) - f + f^2 / 2) / f^3 */
    static const elem fit[] = {0.333333313f, -0.250008196f, 0.200012267f, -0.166233569f,
                               0.142017588f, -0.131601825f, 0.12761575f,  -0.0763449296f};
    const elem rest =
        opreg_fused_(f * f, opreg_fused_(f, OPREG_POLYNOMIAL_(f, fit), -0.5f), n * OPREG_LN2_LOW_);
#else
    /* (2 atanh(s) - 2s) / s^3 in s^2. The logarithm is 2 atanh(s), and 2s = f - sf. */
    static const elem fit[] = {0.6666666666666735, 0.3999999999940986,  0.28571428743495975,
                               0.2222219845484678, 0.18183570733914128, 0.15313879844170283,
                               0.14797725796512787};
    const elem s = f / (2 + f), z = s * s;
    const elem rest =
        opreg_fused_(s, opreg_fused_(z, OPREG_POLYNOMIAL_(z, fit), -f), n * OPREG_LN2_LOW_);
#endif
    return opreg_fused_(n, OPREG_LN2_HIGH_, f + rest);
}

OPREG_INLINE_ elem opreg_log(elem x) {
    elem n;
    const elem m = opreg_split_logarithm_(x, &n), result = opreg_join_logarithm_(n, m - 1);
    const elem otherwise = x == 0 ? -INFINITY : x < 0 ? NAN : x;
    return ((x > 0) & (x < INFINITY)) ? result : otherwise;
}

/* log(2^doublings * (1 + x)), for a finite x > -1. */
OPREG_INLINE_ elem opreg_finite_log1p_(elem x, elem doublings) {
    opreg_word_ scale;
    const elem n = opreg_nearest_exponent_(1 + x, &scale);
    /* The two terms are scaled apart, to keep the digits that 1 + x drops. 2^-n may be subnormal
     * where four times it is not. */
    const elem one = opreg_fused_(opreg_float_of_(opreg_bits_of_(4) - scale), (elem)0.25, -1);
    return opreg_join_logarithm_(n + doublings, opreg_float_of_(opreg_bits_of_(x) - scale) + one);
}

OPREG_INLINE_ elem opreg_log1p(elem x) {
    const elem result = opreg_finite_log1p_(x, (elem)-0.0);
    const elem otherwise = x == -1 ? -INFINITY : x < -1 ? NAN : x;
    return ((x > -1) & (x < INFINITY) & (x != 0)) ? result : otherwise;
}

/* Where x^2 might overflow, these two are log(2x), and 1 more or less makes no difference. */
OPREG_INLINE_ elem opreg_asinh(elem x) {
    const elem size = opreg_abs(x), excess = x * x / (1 + opreg_sqrt(opreg_fused_(x, x, 1)));
    const bool huge = size > 1 / OPREG_EPSILON_;
    const elem result = opreg_finite_log1p_(size + (huge ? 0 : excess), huge ? 1 : 0);
    return opreg_with_sign_(size < INFINITY ? result : size, x);
}

OPREG_INLINE_ elem opreg_acosh(elem x) {
    const elem t = x - 1, root = opreg_sqrt(opreg_fused_(t, t, 2 * t));
    const bool huge = x > 1 / OPREG_EPSILON_;
    const elem result = opreg_finite_log1p_(t + (huge ? 0 : root), huge ? 1 : 0);
    return x < 1 ? NAN : x < INFINITY ? result : x;
}

OPREG_INLINE_ elem opreg_atanh(elem x) {
    const elem size = opreg_abs(x);
    const elem result = opreg_finite_log1p_(2 * size / (1 - size), (elem)-0.0) / 2;
    return opreg_with_sign_(size < 1 ? result : size == 1 ? INFINITY : NAN, x);
}

#endif
