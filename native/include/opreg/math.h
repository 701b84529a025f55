/* Functions of an `elem` that is a float or a double. For float they have no branch or call, so a
 * loop over them vectorises; each polynomial is a minimax fit, and the results are within 3 units
 * in the last place. For double they are the C library's. */
#ifndef OPREG_MATH_H
#define OPREG_MATH_H

#include <float.h>
#include <math.h>

#include <opreg/elem.h>

#define OPREG_INLINE_ static inline __attribute__((always_inline))

#if OPREG_ELEM_IS_FLOAT
#if OPREG_ELEM == OPREG_FLOAT32
#define OPREG_LIBM_(name) name##f
typedef uint32_t opreg_word_;
#else
#define OPREG_LIBM_(name) name
typedef uint64_t opreg_word_;
#endif
OPREG_INLINE_ elem opreg_expm1(elem x) { return OPREG_LIBM_(expm1)(x); }
OPREG_INLINE_ elem opreg_log1p(elem x) { return OPREG_LIBM_(log1p)(x); }
OPREG_INLINE_ elem opreg_sin(elem x) { return OPREG_LIBM_(sin)(x); }
OPREG_INLINE_ elem opreg_cos(elem x) { return OPREG_LIBM_(cos)(x); }
OPREG_INLINE_ elem opreg_tan(elem x) { return OPREG_LIBM_(tan)(x); }
OPREG_INLINE_ elem opreg_asin(elem x) { return OPREG_LIBM_(asin)(x); }
OPREG_INLINE_ elem opreg_acos(elem x) { return OPREG_LIBM_(acos)(x); }
OPREG_INLINE_ elem opreg_atan(elem x) { return OPREG_LIBM_(atan)(x); }
OPREG_INLINE_ elem opreg_sinh(elem x) { return OPREG_LIBM_(sinh)(x); }
OPREG_INLINE_ elem opreg_cosh(elem x) { return OPREG_LIBM_(cosh)(x); }
OPREG_INLINE_ elem opreg_asinh(elem x) { return OPREG_LIBM_(asinh)(x); }
OPREG_INLINE_ elem opreg_acosh(elem x) { return OPREG_LIBM_(acosh)(x); }
OPREG_INLINE_ elem opreg_atanh(elem x) { return OPREG_LIBM_(atanh)(x); }
OPREG_INLINE_ elem opreg_sqrt(elem x) { return OPREG_LIBM_(sqrt)(x); }
OPREG_INLINE_ elem opreg_floor(elem x) { return OPREG_LIBM_(floor)(x); }
OPREG_INLINE_ elem opreg_ceil(elem x) { return OPREG_LIBM_(ceil)(x); }
OPREG_INLINE_ elem opreg_trunc(elem x) { return OPREG_LIBM_(trunc)(x); }
OPREG_INLINE_ elem opreg_rint(elem x) { return OPREG_LIBM_(rint)(x); }
OPREG_INLINE_ elem opreg_rsqrt(elem x) { return 1 / opreg_sqrt(x); }
OPREG_INLINE_ elem opreg_atan2(elem y, elem x) { return OPREG_LIBM_(atan2)(y, x); }
OPREG_INLINE_ elem opreg_pow(elem a, elem b) { return OPREG_LIBM_(pow)(a, b); }
OPREG_INLINE_ elem opreg_abs(elem x) { return OPREG_LIBM_(fabs)(x); }
OPREG_INLINE_ elem opreg_unless_nan_(elem value, elem other) {
    union {
        elem value;
        opreg_word_ bits;
    } result = {value};
    result.bits |= other != other ? ~(opreg_word_)0 : 0;
    return result.value;
}
#else
OPREG_INLINE_ elem opreg_unless_nan_(elem value, elem other) { return (void)other, value; }
#if OPREG_ELEM_IS_SIGNED
OPREG_INLINE_ elem opreg_abs(elem x) { return x < 0 ? (elem)(0 - x) : x; }
#else
OPREG_INLINE_ elem opreg_abs(elem x) { return x; }
#endif
#endif
OPREG_INLINE_ elem opreg_max(elem a, elem b) { return opreg_unless_nan_(a > b ? a : b, a); }
OPREG_INLINE_ elem opreg_min(elem a, elem b) { return opreg_unless_nan_(a < b ? a : b, a); }

#if OPREG_ELEM == OPREG_FLOAT64
static inline double opreg_exp(double x) { return exp(x); }
static inline double opreg_exp_nonpositive(double x) { return exp(x); }
static inline double opreg_tanh(double x) { return tanh(x); }
static inline double opreg_log(double x) { return log(x); }
static inline double opreg_erf(double x) { return erf(x); }
static inline double opreg_normal_cdf(double x) { return erfc(x * -0.70710678118654752) / 2; }
static inline double opreg_sigmoid(double x) {
    const double small = exp(-fabs(x));
    return (x < 0 ? small : 1) / (1 + small);
}
#elif OPREG_ELEM == OPREG_FLOAT32

/* ln 2 in two parts, of which the first is short enough for its multiples to be exact. */
static const float OPREG_LN2_HIGH_ = 0.693359375f, OPREG_LN2_LOW_ = -2.12194440e-4f;

typedef union {
    float value;
    uint32_t bits;
} opreg_float_;
OPREG_INLINE_ uint32_t opreg_bits_of_(float value) { return (opreg_float_){.value = value}.bits; }
OPREG_INLINE_ float opreg_float_of_(uint32_t bits) { return (opreg_float_){.bits = bits}.value; }

static inline float opreg_fused_(float a, float b, float c) {
#ifdef FP_FAST_FMAF
    return fmaf(a, b, c);
#else
    return a * b + c;
#endif
}

/* The coefficients start with the constant. */
OPREG_INLINE_ float opreg_polynomial_(float x, int count, const float *coefficients) {
    float sum = coefficients[count - 1];
#pragma GCC unroll 8
    for (int i = count - 2; i >= 0; i--)
        sum = opreg_fused_(sum, x, coefficients[i]);
    return sum;
}

/* Returns f and sets `power` to 2^(n + boost), such that exp(x) = 2^n * (1 + f). */
OPREG_INLINE_ float opreg_split_exponential_(float x, float boost, float *power) {
    static const float fit[] = {0.49999997f, 0.166665435f, 0.0416672006f, 0.00836653821f,
                                0.00138825178f};
    /* Its neighbours are 1 apart, so adding it rounds, and leaves an exponent in the low bits. */
    const float rounder = 0x1.8p23f + 127 + boost;
    const float shifted = opreg_fused_(x, 1.44269504f, rounder), whole = shifted - rounder;
    const float r = opreg_fused_(whole, -OPREG_LN2_LOW_, opreg_fused_(whole, -OPREG_LN2_HIGH_, x));
    *power = opreg_float_of_(opreg_bits_of_(shifted) << 23);
    return opreg_fused_(r * r, opreg_polynomial_(r, 5, fit), r);
}

/* 2^n alone may be out of range where the result is not, so it is made with 2^32 more or less. */
OPREG_INLINE_ float opreg_exponential_near_(float x, bool positive) {
    float power;
    const float f = opreg_split_exponential_(x, positive ? -32 : 32, &power);
    /* Far enough down these are any bits at all. Masking them off beats a product that underflows,
     * which is slow on some CPUs. */
    const uint32_t kept = opreg_bits_of_(opreg_fused_(f, power, power)) & -(uint32_t)!(x < -104);
    return opreg_float_of_(kept) * (positive ? 0x1p32f : 0x1p-32f);
}

/* exp(x) for x <= 0, which is a little quicker. */
OPREG_INLINE_ float opreg_exp_nonpositive(float x) { return opreg_exponential_near_(x, false); }

OPREG_INLINE_ float opreg_exp(float x) { return opreg_exponential_near_(x > 89 ? 89 : x, x > 0); }

OPREG_INLINE_ float opreg_sigmoid(float x) {
    const float small = opreg_exp_nonpositive(-fabsf(x));
    return (x < 0 ? small : 1) / (1 + small);
}

OPREG_INLINE_ float opreg_tanh(float x) {
    float power;
    const float size = fabsf(x), f = opreg_split_exponential_(2 * size, 0, &power);
    const float less_one = opreg_fused_(f, power, power - 1);
    return copysignf(size > 10 ? 1 : less_one / (less_one + 2), x);
}

OPREG_INLINE_ float opreg_log(float x) {
    static const float fit[] = {0.333333313f, -0.250008196f, 0.200012267f, -0.166233569f,
                                0.142017588f, -0.131601825f, 0.12761575f,  -0.0763449296f};
    const bool tiny = x < FLT_MIN;
    const uint32_t bits = opreg_bits_of_(tiny ? x * 0x1p23f : x);
    const int32_t n = (int32_t)(bits - opreg_bits_of_(0.70710678f)) >> 23;
    const float f = opreg_float_of_(bits - ((uint32_t)n << 23)) - 1,
                whole = (float)n - (tiny ? 23 : 0);
    const float rest = opreg_fused_(f * f, opreg_fused_(f, opreg_polynomial_(f, 8, fit), -0.5f),
                                    whole * OPREG_LN2_LOW_);
    const float result = opreg_fused_(whole, OPREG_LN2_HIGH_, f + rest);
    const float otherwise = x == 0 ? -INFINITY : x < 0 ? NAN : x;
    return ((x > 0) & (x < INFINITY)) ? result : otherwise;
}

OPREG_INLINE_ float opreg_erf(float x) {
    static const float near[] = {0.128379166f,   -0.37612626f,     0.112835854f,   -0.0268538129f,
                                 0.00518832961f, -0.000801020826f, 7.85390657e-05f};
    /* The logarithm of 1 - erf, around 1. */
    static const float far[] = {-1.84960556f,   -2.6389668f,    -0.84311831f,  -0.0415006876f,
                                0.00989089254f, -0.0018261635f, 0.00018557407f};
    float power;
    const float size = fabsf(x) > 4 ? 4 : fabsf(x);
    const float f = opreg_split_exponential_(opreg_polynomial_(size - 1, 7, far), 0, &power);
    const float large = 1 - opreg_fused_(f, power, power);
    const float small = opreg_fused_(size, opreg_polynomial_(size * size, 7, near), size);
    return copysignf(size >= 1 ? large : small, x);
}

/* (1 + erf(x / sqrt 2)) / 2, without its cancellation. Far out, squaring x costs more places. */
OPREG_INLINE_ float opreg_normal_cdf(float x) {
    static const float fit[] = {0.15966897f, 0.15766649f,  0.15037051f, 0.007925892f,
                                0.21980305f, -0.34511957f, 0.1862371f,  -0.036552414f};
    const float t = 2.5f / (2.5f + fabsf(x)),
                tail = t * opreg_polynomial_(t, 8, fit) * opreg_exp_nonpositive(x * x / -2);
    return x < 0 ? tail : 1 - tail;
}
#endif

#endif
