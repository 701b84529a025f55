/* exp, tanh, log, erf and pow. For float they are branch-free, so that a loop over them vectorises;
 * each polynomial is a minimax fit, and the results are within 3 units in the last place. For
 * double they are the C library's. */
#ifndef OPREG_TRANSCENDENTAL_H
#define OPREG_TRANSCENDENTAL_H

#include "half.h"
#include "scalar.h"

#if OPREG_ELEM == OPREG_FLOAT64
static inline double exponential(double x) { return exp(x); }
static inline double decay(double x) { return exp(x); }
static inline double hyperbolic_tangent(double x) { return tanh(x); }
static inline double logarithm(double x) { return log(x); }
static inline double error_function(double x) { return erf(x); }
static inline double normal_below(double x) { return erfc(x * -0.70710678118654752) / 2; }
#else

/* ln 2 in two parts, of which the first is short enough for its multiples to be exact. */
static const float LN2_HIGH = 0.693359375f, LN2_LOW = -2.12194440e-4f;

static inline float fused(float a, float b, float c) {
#ifdef FP_FAST_FMAF
    return fmaf(a, b, c);
#else
    return a * b + c;
#endif
}

/* The coefficients start with the constant. */
SPECIALISED float polynomial(float x, int count, const float *coefficients) {
    float sum = coefficients[count - 1];
#pragma GCC unroll 8
    for (int i = count - 2; i >= 0; i--)
        sum = fused(sum, x, coefficients[i]);
    return sum;
}

/* Returns f and sets `power` to 2^(n + boost), such that exp(x) = 2^n * (1 + f). */
SPECIALISED float split_exponential(float x, float boost, float *power) {
    static const float fit[] = {0.49999997f, 0.166665435f, 0.0416672006f, 0.00836653821f,
                                0.00138825178f};
    /* Its neighbours are 1 apart, so adding it rounds, and leaves an exponent in the low bits. */
    const float rounder = 0x1.8p23f + 127 + boost;
    const float shifted = fused(x, 1.44269504f, rounder), whole = shifted - rounder;
    const float r = fused(whole, -LN2_LOW, fused(whole, -LN2_HIGH, x));
    *power = float_of(bits_of(shifted) << 23);
    return fused(r * r, polynomial(r, 5, fit), r);
}

/* 2^n alone may be out of range where the result is not, so it is made with 2^32 more or less. */
SPECIALISED float exponential_near(float x, bool positive) {
    float power;
    const float f = split_exponential(x, positive ? -32 : 32, &power);
    /* Far enough down these are any bits at all. Masking them off beats a product that underflows,
     * which is slow on some CPUs. */
    const uint32_t kept = bits_of(fused(f, power, power)) & -(uint32_t)!(x < -104);
    return float_of(kept) * (positive ? 0x1p32f : 0x1p-32f);
}

/* exp(x) for x <= 0. */
SPECIALISED float decay(float x) { return exponential_near(x, false); }

SPECIALISED float exponential(float x) { return exponential_near(x > 89 ? 89 : x, x > 0); }

SPECIALISED float hyperbolic_tangent(float x) {
    float power;
    const float size = fabsf(x), f = split_exponential(2 * size, 0, &power);
    const float less_one = fused(f, power, power - 1);
    return copysignf(size > 10 ? 1 : less_one / (less_one + 2), x);
}

SPECIALISED float logarithm(float x) {
    static const float fit[] = {0.333333313f, -0.250008196f, 0.200012267f, -0.166233569f,
                                0.142017588f, -0.131601825f, 0.12761575f,  -0.0763449296f};
    const bool tiny = x < FLT_MIN;
    const uint32_t bits = bits_of(tiny ? x * 0x1p23f : x);
    const int32_t n = (int32_t)(bits - bits_of(0.70710678f)) >> 23;
    const float f = float_of(bits - ((uint32_t)n << 23)) - 1, whole = (float)n - (tiny ? 23 : 0);
    const float rest = fused(f * f, fused(f, polynomial(f, 8, fit), -0.5f), whole * LN2_LOW);
    const float result = fused(whole, LN2_HIGH, f + rest);
    const float otherwise = x == 0 ? -INFINITY : x < 0 ? NAN : x;
    return ((x > 0) & (x < INFINITY)) ? result : otherwise;
}

SPECIALISED float error_function(float x) {
    static const float near[] = {0.128379166f,   -0.37612626f,     0.112835854f,   -0.0268538129f,
                                 0.00518832961f, -0.000801020826f, 7.85390657e-05f};
    /* The logarithm of 1 - erf, around 1. */
    static const float far[] = {-1.84960556f,   -2.6389668f,    -0.84311831f,  -0.0415006876f,
                                0.00989089254f, -0.0018261635f, 0.00018557407f};
    float power;
    const float size = fabsf(x) > 4 ? 4 : fabsf(x);
    const float f = split_exponential(polynomial(size - 1, 7, far), 0, &power);
    const float large = 1 - fused(f, power, power);
    const float small = fused(size, polynomial(size * size, 7, near), size);
    return copysignf(size >= 1 ? large : small, x);
}

/* (1 + erf(x / sqrt 2)) / 2, without its cancellation. Far out, squaring x costs more places. */
SPECIALISED float normal_below(float x) {
    static const float fit[] = {0.15966897f, 0.15766649f,  0.15037051f, 0.007925892f,
                                0.21980305f, -0.34511957f, 0.1862371f,  -0.036552414f};
    const float t = 2.5f / (2.5f + fabsf(x)), tail = t * polynomial(t, 8, fit) * decay(x * x / -2);
    return x < 0 ? tail : 1 - tail;
}

static inline bool is_plain_power(float a, float b) {
    return (a >= FLT_MIN) & (a < INFINITY) & (fabsf(b) < INFINITY) & (b != 2);
}

/* a^b for such operands, by two series in double, which leave it all but exactly rounded. */
SPECIALISED float plain_power(float a, double b) {
    const int32_t n = (int32_t)(bits_of(a) - bits_of(0.70710678f)) >> 23;
    const double m = float_of(bits_of(a) - ((uint32_t)n << 23)), s = (m - 1) / (m + 1), z = s * s;
    const double series =
        1 +
        z * (1. / 3 + z * (1. / 5 + z * (1. / 7 + z * (1. / 9 + z * (1. / 11 + z * (1. / 13))))));
    const double exponent = b * (n + 2.8853900817779268 * s * series);
    const double bounded = exponent > 200 ? 200 : exponent < -200 ? -200 : exponent;
    union {
        double value;
        uint64_t bits;
    } whole = {bounded + 0x1.8p52}, result;
    const double r = (bounded - (whole.value - 0x1.8p52)) * 0.69314718055994531;
    double sum = 1. / 362880;
#pragma GCC unroll 9
    for (int k = 8, factorial = 40320; k >= 0; factorial /= k ? k : 1, k--)
        sum = sum * r + 1. / factorial;
    result.value = sum;
    result.bits += whole.bits << 52;
    return (float)result.value;
}
#endif

#endif
