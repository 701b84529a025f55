/* The part of <opreg/math.h> that integrates the bell curve. */
#ifndef OPREG_MATH_GAUSSIAN_H
#define OPREG_MATH_GAUSSIAN_H

#include <opreg/math/exponential.h>

OPREG_INLINE_ elem opreg_erf(elem x) {
    /* erf(x) / x - 1 in x^2, below 1; and from there on, log(1 - erf(x)) in x - 1. */
#if OPREG_ELEM == OPREG_FLOAT32
    static const elem near[] = {0.128379166f,   -0.37612626f,     0.112835854f,   -0.0268538129f,
                                0.00518832961f, -0.000801020826f, 7.85390657e-05f};
    static const elem far[] = {-1.84960556f,   -2.6389668f,    -0.84311831f,  -0.0415006876f,
                               0.00989089254f, -0.0018261635f, 0.00018557407f};
#else
    static const elem near[] = {
        0.12837916709551256,     -0.37612638903183476,    0.11283791670943444,
        -0.0268661706430603,     0.0052239776059885635,   -0.0008548325931369718,
        0.0001205529379691255,   -1.4924718566476139e-05, 1.6447226173359181e-06,
        -1.6207131082157485e-07, 1.3714799260844783e-08,  -7.786970867890811e-10};
    static const elem far[] = {
        -1.8496055099332482,    -2.6389675142347757,     -0.8431072563596185,
        -0.04156109801877861,   0.010033825098282566,    -0.0019779006432203232,
        0.0002373139092116212,  2.630375145359341e-05,   -2.7214144422959415e-05,
        9.693503992811366e-06,  -2.1553266165723198e-06, 2.2283449939215903e-07,
        4.7915073370151846e-08, -2.933493935736712e-08,  7.383011783492601e-09,
        -1.109142839133913e-09, 9.634140229769461e-11,   -3.738751028835113e-12};
#endif
    elem power;
    const elem flat = OPREG_BY_TYPE_(4, 6), size = opreg_abs(x) > flat ? flat : opreg_abs(x);
    const elem f = opreg_split_exponential_(OPREG_POLYNOMIAL_(size - 1, far), 0, &power);
    const elem large = 1 - opreg_fused_(f, power, power);
    const elem small = opreg_fused_(size, OPREG_POLYNOMIAL_(size * size, near), size);
    return opreg_with_sign_(size >= 1 ? large : small, x);
}

/* The area beyond x >= 0, over exp(-x^2 / 2). */
OPREG_INLINE_ elem opreg_scaled_tail_(elem x) {
#if OPREG_ELEM == OPREG_FLOAT32
    static const elem above[] = {0.5f, 0.43759835f, 0.18268408f, 0.040437277f, 0.0040841973f};
    static const elem below[] = {1,           1.6730815f,   1.2002903f,
                                 0.46800676f, 0.101367764f, 0.010237443f};
    return OPREG_POLYNOMIAL_(x, above) / OPREG_POLYNOMIAL_(x, below);
#else
    /* Times x + 3/4 it is nearly constant, so the rounding of the fit's argument hardly shows. */
    static const elem fit[] = {
        0.4484505461843524,      -0.05410404693941192,    -0.017095179110388166,
        0.04652721588798189,     -0.03991403845474612,    0.02005912135029111,
        -0.005129269108471468,   -0.00044532656202171596, 0.0007416931595598536,
        -8.304152308669919e-05,  -9.501519844140628e-05,  2.009213516626736e-05,
        1.4702490136144783e-05,  -3.2248130677348554e-06, -2.7776159201166504e-06,
        3.53033249559468e-07,    5.74457821189623e-07,    1.4397468190833767e-08,
        -1.1223718446910966e-07, -2.2431431703632793e-08, 1.6963840969655992e-08,
        6.392748786656599e-09,   -1.3279897921392235e-09, -7.25316992074059e-10};
    return OPREG_POLYNOMIAL_((x - 4) / (x + 4), fit) / (x + 0.75);
#endif
}

/* c - x^2 / 2, without the rounding of the square, which exp would magnify. */
OPREG_INLINE_ elem opreg_less_half_square_(elem c, elem x) {
    if (OPREG_FUSES_)
        return opreg_fused_(x / -2, x, c);
    const elem high = opreg_leading_half_(x);
    return (c + high / -2 * high) + (x - high) / -2 * (x + high);
}

OPREG_INLINE_ elem opreg_normal_cdf(elem x) {
    elem power;
    const elem exponent = x / -2 * x, n = opreg_doublings_(exponent, OPREG_BOOST_, &power);
    const elem f = opreg_exponential_fraction_(opreg_less_half_square_(n * -OPREG_LN2_HIGH_, x), n);
    const elem scaled = opreg_scaled_tail_(opreg_abs(x));
    const elem tail = opreg_unless_underflow_(opreg_fused_(f, scaled, scaled) * power, exponent) /
                      OPREG_BOOST_FACTOR_;
    return x < 0 ? tail : 1 - tail;
}

#endif
