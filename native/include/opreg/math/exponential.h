/* The part of <opreg/math.h> that is made from exp. */
#ifndef OPREG_MATH_EXPONENTIAL_H
#define OPREG_MATH_EXPONENTIAL_H

#include <opreg/math/basic.h>

/* exp(x) is 0 below the first, and infinite above the second. */
#define OPREG_EXP_LOWEST_ OPREG_BY_TYPE_(-104.f, -746.)
#define OPREG_EXP_HIGHEST_ OPREG_BY_TYPE_(89.f, 710.)

/* 2^n may be out of range where a result is not, so it is made this much larger or smaller. */
#define OPREG_BOOST_ OPREG_BY_TYPE_(32, 64)
#define OPREG_BOOST_FACTOR_ OPREG_BY_TYPE_(0x1p32f, 0x1p64)

/* (exp(r) - 1 - r) / r^2, for |r| <= ln 2 / 2. */
OPREG_INLINE_ elem opreg_exponential_tail_(elem r) {
#if OPREG_ELEM == OPREG_FLOAT32
    static const elem fit[] = {0.49999997f, 0.166665435f, 0.0416672006f, 0.00836653821f,
                               0.00138825178f};
#else
    static const elem fit[] = {0.5,
                               0.16666666666666677,
                               0.04166666666666661,
                               0.008333333333321459,
                               0.001388888888892382,
                               0.00019841269886500194,
                               2.480158723744171e-05,
                               2.755724387303178e-06,
                               2.755735303697932e-07,
                               2.5109144349063194e-08,
                               2.0889430190406527e-09};
#endif
    return OPREG_POLYNOMIAL_(r, fit);
}

/* Returns the integer n nearest to x / ln 2, and sets `power` to 2^(n + boost). */
OPREG_INLINE_ elem opreg_doublings_(elem x, elem boost, elem *power) {
    const elem rounder = OPREG_ROUNDER_ + OPREG_BIAS_ + boost;
    const elem shifted = opreg_fused_(x, (elem)1.4426950408889634, rounder);
    *power = opreg_float_of_(opreg_bits_of_(shifted) << OPREG_PLACES_);
    return shifted - rounder;
}

/* exp(rest - n * OPREG_LN2_LOW_) - 1, where rest = x - n * OPREG_LN2_HIGH_. */
OPREG_INLINE_ elem opreg_exponential_fraction_(elem rest, elem n) {
    const elem r = opreg_fused_(n, -OPREG_LN2_LOW_, rest);
    return opreg_fused_(r * r, opreg_exponential_tail_(r), r);
}

/* Returns f and sets `power` to 2^(n + boost), such that exp(x) = 2^n * (1 + f). */
OPREG_INLINE_ elem opreg_split_exponential_(elem x, elem boost, elem *power) {
    const elem n = opreg_doublings_(x, boost, power);
    return opreg_exponential_fraction_(opreg_fused_(n, -OPREG_LN2_HIGH_, x), n);
}

/* Far enough down, what is made of exp(x) is any bits at all. Masking them off beats a product that
 * underflows, which is slow on some CPUs. SSE2 cannot make such a mask of 64 bits. */
OPREG_INLINE_ elem opreg_unless_underflow_(elem value, elem x) {
    const bool kept = !(x < OPREG_EXP_LOWEST_);
    return OPREG_ELEM == OPREG_FLOAT32 || OPREG_FUSES_ ? opreg_select_(kept, value, 0)
           : kept                                      ? value
                                                       : 0;
}

OPREG_INLINE_ elem opreg_exponential_near_(elem x, bool positive) {
    elem power;
    const elem f = opreg_split_exponential_(x, positive ? -OPREG_BOOST_ : OPREG_BOOST_, &power);
    return opreg_unless_underflow_(opreg_fused_(f, power, power), x) *
           (positive ? OPREG_BOOST_FACTOR_ : 1 / OPREG_BOOST_FACTOR_);
}

OPREG_INLINE_ elem opreg_exp_nonpositive(elem x) { return opreg_exponential_near_(x, false); }

OPREG_INLINE_ elem opreg_exp(elem x) {
    return opreg_exponential_near_(x > OPREG_EXP_HIGHEST_ ? OPREG_EXP_HIGHEST_ : x, x > 0);
}

OPREG_INLINE_ elem opreg_expm1(elem x) {
    elem half;
    const elem f = opreg_split_exponential_(x, -1, &half);
    const elem result = 2 * opreg_fused_(f, half, half - (elem)0.5);
    const elem otherwise = x < -40 ? -1 : x > OPREG_EXP_HIGHEST_ ? INFINITY : x;
    const bool usual = (x >= -40) & (x <= OPREG_EXP_HIGHEST_) & (opreg_abs(x) > OPREG_EPSILON_ / 4);
    return usual ? result : otherwise;
}

OPREG_INLINE_ elem opreg_sigmoid(elem x) {
    const elem small = opreg_exp_nonpositive(-opreg_abs(x));
    return (x < 0 ? small : 1) / (1 + small);
}

OPREG_INLINE_ elem opreg_tanh(elem x) {
    elem power;
    const elem size = opreg_abs(x), f = opreg_split_exponential_(2 * size, 0, &power);
    const elem less_one = opreg_fused_(f, power, power - 1);
    return opreg_with_sign_(size > OPREG_BY_TYPE_(10, 20) ? 1 : less_one / (less_one + 2), x);
}

/* These two overflow later than exp does, so they start from a quarter of it. */
#define OPREG_COSH_HIGHEST_ (OPREG_EXP_HIGHEST_ + (elem)0.5)

OPREG_INLINE_ elem opreg_sinh(elem x) {
    elem quarter;
    const elem size = opreg_abs(x), f = opreg_split_exponential_(size, -2, &quarter);
    const elem u = opreg_fused_(f, quarter, quarter - (elem)0.25);
    const elem result = 2 * u + u / (2 * u + (elem)0.5);
    return opreg_with_sign_(size > OPREG_COSH_HIGHEST_ ? INFINITY
                            : size < OPREG_EPSILON_    ? size
                                                       : result,
                            x);
}

OPREG_INLINE_ elem opreg_cosh(elem x) {
    elem quarter;
    const elem size = opreg_abs(x), f = opreg_split_exponential_(size, -2, &quarter);
    const elem half = 2 * opreg_fused_(f, quarter, quarter);
    return size > OPREG_COSH_HIGHEST_ ? INFINITY : half + (elem)0.25 / half;
}

#endif
