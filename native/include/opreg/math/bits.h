/* What the functions of <opreg/math.h> are made from: a float's bits, and arithmetic that rounds
 * less than the operators do. */
#ifndef OPREG_MATH_BITS_H
#define OPREG_MATH_BITS_H

#include <float.h>
#include <math.h>

#include <opreg/elem.h>

#define OPREG_INLINE_ static inline __attribute__((always_inline))

/* Whether a fused multiply-add is one instruction. Not every clang sets the standard macro. */
#if defined(FP_FAST_FMA) || defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define OPREG_FUSES_ 1
#else
#define OPREG_FUSES_ 0
#endif

#if OPREG_ELEM_IS_FLOAT

#if OPREG_ELEM == OPREG_FLOAT32
#define OPREG_BY_TYPE_(for_float, for_double) (for_float)
typedef uint32_t opreg_word_;
#else
#define OPREG_BY_TYPE_(for_float, for_double) (for_double)
typedef uint64_t opreg_word_;
#endif
#define OPREG_BUILTIN_(name) OPREG_BY_TYPE_(__builtin_##name##f, __builtin_##name)

/* The bits after the point, and the stored exponent of 1. */
#define OPREG_PLACES_ OPREG_BY_TYPE_(23, 52)
#define OPREG_BIAS_ OPREG_BY_TYPE_(127, 1023)
#define OPREG_EPSILON_ OPREG_BY_TYPE_(FLT_EPSILON, DBL_EPSILON)

/* Its neighbours are 1 apart, so adding it rounds, and leaves the integer in the low bits. */
#define OPREG_ROUNDER_ OPREG_BY_TYPE_(0x1.8p23f, 0x1.8p52)

/* ln 2 in two parts, of which the first is short enough for its multiples to be exact. */
#define OPREG_LN2_HIGH_ OPREG_BY_TYPE_(0.693359375f, 0x1.62e42fefa38p-1)
#define OPREG_LN2_LOW_ OPREG_BY_TYPE_(-2.12194440e-4f, 0x1.ef35793c7673p-45)

/* pi / 2 rounded, and what that leaves out. */
#define OPREG_RIGHT_ANGLE_ ((elem)1.5707963267948966)
#define OPREG_RIGHT_ANGLE_LOW_ OPREG_BY_TYPE_(-4.371139e-8f, 6.123233995736766e-17)

typedef union {
    elem value;
    opreg_word_ bits;
} opreg_float_;
OPREG_INLINE_ opreg_word_ opreg_bits_of_(elem x) { return (opreg_float_){.value = x}.bits; }
OPREG_INLINE_ elem opreg_float_of_(opreg_word_ bits) { return (opreg_float_){.bits = bits}.value; }

/* For a float's steps that are taken in double. */
typedef union {
    double value;
    uint64_t bits;
} opreg_wide_;

OPREG_INLINE_ opreg_word_ opreg_sign_bit_(elem x) {
    return opreg_bits_of_(x) & opreg_bits_of_((elem)-0.0);
}

OPREG_INLINE_ elem opreg_with_sign_(elem size, elem x) { return OPREG_BUILTIN_(copysign)(size, x); }

/* Takes `yes` where the mask's bits are set. */
OPREG_INLINE_ elem opreg_blend_(opreg_word_ mask, elem yes, elem no) {
    return opreg_float_of_((opreg_bits_of_(yes) & mask) | (opreg_bits_of_(no) & ~mask));
}

/* As ?:, but the compiler cannot move work into a branch that it then fails to take out again. */
OPREG_INLINE_ elem opreg_select_(bool condition, elem yes, elem no) {
    return opreg_blend_(-(opreg_word_)condition, yes, no);
}

/* a * b + c, rounded once where the CPU can. */
OPREG_INLINE_ elem opreg_fused_(elem a, elem b, elem c) {
    return OPREG_FUSES_ ? OPREG_BUILTIN_(fma)(a, b, c) : a * b + c;
}

OPREG_INLINE_ double opreg_wide_fused_(double a, double b, double c) {
    return OPREG_FUSES_ ? __builtin_fma(a, b, c) : a * b + c;
}

/* The leading half of x's digits, so that its square is exact. */
OPREG_INLINE_ elem opreg_leading_half_(elem x) {
    return opreg_float_of_(opreg_bits_of_(x) & ~(opreg_word_)0 << OPREG_BY_TYPE_(12, 27));
}

/* Sums coefficients[k * step] * x^k. */
OPREG_INLINE_ elem opreg_horner_(elem x, int count, int step, const elem *coefficients) {
    elem sum = coefficients[(count - 1) * step];
#pragma GCC unroll 16
    for (int k = count - 2; k >= 0; k--)
        sum = opreg_fused_(sum, x, coefficients[k * step]);
    return sum;
}

/* A long polynomial runs as two chains, so that each step need not wait for the last. */
OPREG_INLINE_ elem opreg_polynomial_(elem x, int count, const elem *coefficients) {
    if (count <= 8)
        return opreg_horner_(x, count, 1, coefficients);
    const elem odd = opreg_horner_(x * x, count / 2, 2, coefficients + 1),
               even = opreg_horner_(x * x, (count - 1) / 2, 2, coefficients + 2);
    return opreg_fused_(opreg_fused_(even, x, odd), x, coefficients[0]);
}

/* `fit` is an array that starts with the constant. Each is a minimax fit, weighted by its effect on
 * the result, of what the comment beside it says. */
#define OPREG_POLYNOMIAL_(x, fit) opreg_polynomial_(x, sizeof(fit) / sizeof(elem), fit)

/* The number high + low, which has twice the digits. */
typedef struct {
    elem high, low;
} opreg_pair_;

/* a.high must be larger than b.high, or a multiple of its last place. */
OPREG_INLINE_ opreg_pair_ opreg_pair_sum_(opreg_pair_ a, opreg_pair_ b) {
    const elem high = a.high + b.high;
    return (opreg_pair_){high, (a.high - high) + b.high + (a.low + b.low)};
}

/* A number as a pair. Adding -0 changes nothing, so the compiler leaves it out. */
OPREG_INLINE_ opreg_pair_ opreg_pair_of_(elem x) { return (opreg_pair_){x, (elem)-0.0}; }

#if OPREG_FUSES_
OPREG_INLINE_ opreg_pair_ opreg_exact_product_(elem a, elem b) {
    return (opreg_pair_){a * b, opreg_fused_(a, b, -(a * b))};
}

OPREG_INLINE_ opreg_pair_ opreg_pair_product_(opreg_pair_ a, opreg_pair_ b) {
    const opreg_pair_ p = opreg_exact_product_(a.high, b.high);
    return (opreg_pair_){p.high, opreg_fused_(a.high, b.low, opreg_fused_(a.low, b.high, p.low))};
}
#endif

#endif
#endif
