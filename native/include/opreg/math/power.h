/* opreg_pow, for <opreg/math.h>. exp magnifies the error of b * log(a) by up to its own size, so
 * that product is found with more digits than `elem` has. */
#ifndef OPREG_MATH_POWER_H
#define OPREG_MATH_POWER_H

#include <opreg/math/exponential.h>
#include <opreg/math/logarithm.h>

#if OPREG_ELEM == OPREG_FLOAT32

OPREG_INLINE_ double opreg_wide_polynomial_(double x, int count, const double *coefficients) {
    double sum = coefficients[count - 1];
#pragma GCC unroll 8
    for (int k = count - 2; k >= 0; k--)
        sum = opreg_wide_fused_(sum, x, coefficients[k]);
    return sum;
}

/* For finite operands, and a > 0. */
OPREG_INLINE_ float opreg_plain_power_(float a, float b) {
    /* log2((1 + s) / (1 - s)) / s in s^2, and 2^r. */
    static const double logarithm[] = {2.8853900817902027, 0.9617966732001346, 0.5770836115577322,
                                       0.411671136112768, 0.3407593265781896};
    static const double exponential[] = {1,
                                         0.6931471807045726,
                                         0.24022651066588024,
                                         0.055504103658820046,
                                         0.009618038128962874,
                                         0.0013333935134604254,
                                         0.0001546675714673363,
                                         1.5196139693280096e-05};
    float n;
    const double m = opreg_split_logarithm_(a, &n), s = (m - 1) / (m + 1);
    const double exponent =
        b * opreg_wide_fused_(s, opreg_wide_polynomial_(s * s, 5, logarithm), n);
    const double rounder = 0x1.8p52;
    const opreg_wide_ shifted = {exponent + rounder};
    opreg_wide_ result = {
        opreg_wide_polynomial_(exponent - (shifted.value - rounder), 8, exponential)};
    result.bits += shifted.bits << 52;
    const float rough = (float)exponent;
    return opreg_select_(opreg_abs(rough) < 200, (float)result.value, rough > 0 ? INFINITY : 0);
}

#elif OPREG_FUSES_

/* log(a) to about 68 bits, for a finite a > 0. */
OPREG_INLINE_ opreg_pair_ opreg_long_logarithm_(double a) {
    /* 2 atanh(s) = 2s + 2/3 s^3 + 2/5 s^5 + s^7 * fit(s^2) */
    static const double fit[] = {0.2857142857143319,  0.22222222220001106, 0.18181818607250722,
                                 0.15384572753316414, 0.13335769402652733, 0.11684902842019032,
                                 0.11912210368731073};
    const opreg_pair_ two_thirds = {2. / 3, 3.700743415417188e-17},
                      two_fifths = {2. / 5, -2.2204460492503132e-17};
    double n;
    const double f = opreg_split_logarithm_(a, &n) - 1, inverse = 1 / (2 + f), near = f * inverse;
    /* s = f / (2 + f), from the remainder of that division. */
    const opreg_pair_ s = {near, opreg_fused_(near, -f, opreg_fused_(near, -2, f)) * inverse};
    const opreg_pair_ z = opreg_pair_product_(s, s);
    opreg_pair_ sum = opreg_pair_of_(z.high * OPREG_POLYNOMIAL_(z.high, fit));
    sum = opreg_pair_product_(z, opreg_pair_sum_(two_fifths, sum));
    sum = opreg_pair_product_(z, opreg_pair_sum_(two_thirds, sum));
    sum = opreg_pair_product_(s, opreg_pair_sum_(opreg_pair_of_(2), sum));
    return opreg_pair_sum_((opreg_pair_){n * OPREG_LN2_HIGH_, n * OPREG_LN2_LOW_}, sum);
}

/* For finite operands, and a > 0. Until the last sum the error is well under half a place, so a
 * power that a double can hold comes out exactly. */
OPREG_INLINE_ double opreg_plain_power_(double a, double b) {
    const opreg_pair_ t = opreg_pair_product_(opreg_long_logarithm_(a), (opreg_pair_){b, 0});
    const bool positive = t.high > 0;
    double power;
    const double n = opreg_doublings_(t.high, positive ? -OPREG_BOOST_ : OPREG_BOOST_, &power);
    const opreg_pair_ r = opreg_pair_sum_(opreg_pair_of_(opreg_fused_(n, -OPREG_LN2_HIGH_, t.high)),
                                          opreg_pair_of_(opreg_fused_(n, -OPREG_LN2_LOW_, t.low)));
    const opreg_pair_ linear = opreg_pair_sum_(opreg_pair_of_(1), r);
    const double rest = opreg_fused_(
        r.high, opreg_fused_(r.high, opreg_exponential_tail_(r.high), r.low), linear.low);
    const double result = opreg_unless_underflow_((linear.high + rest) * power, t.high) *
                          (positive ? OPREG_BOOST_FACTOR_ : 1 / OPREG_BOOST_FACTOR_);
    return opreg_select_(t.high > OPREG_EXP_HIGHEST_, INFINITY, result);
}

#endif

#if OPREG_ELEM == OPREG_FLOAT32 || OPREG_FUSES_
OPREG_INLINE_ elem opreg_pow(elem a, elem b) {
    const elem size = opreg_abs(a);
    const bool endless = (size == INFINITY) | (opreg_abs(b) == INFINITY) | (size == 0);
    const elem limit = opreg_select_((size > 1) ^ (b > 0), 0, INFINITY);
    elem result = opreg_select_(endless, limit, opreg_plain_power_(size, b));
    result = opreg_select_(size == 1, 1, result);
    const bool whole = opreg_rint(b) == b, odd = whole & (opreg_rint(b / 2) != b / 2);
    result = opreg_select_(odd, opreg_with_sign_(result, a), result);
    const bool undefined = ((a < 0) & (a > -INFINITY) & !whole) | (a != a) | (b != b);
    result = opreg_select_(undefined, NAN, result);
    /* A square often lies halfway between two floats, where any error would tip it. */
    result = opreg_select_(b == 2, a * a, result);
    return opreg_select_((a == 1) | (b == 0), 1, result);
}
#else
OPREG_INLINE_ elem opreg_pow(elem a, elem b) { return pow(a, b); }
#endif

#endif
