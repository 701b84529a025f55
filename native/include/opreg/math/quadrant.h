/* Takes the whole right angles out of an angle of any size, for <opreg/math.h>.
 *
 * A large x is a multiple of a large power of 2, so the leading bits of 2 / pi add only whole turns
 * to x * 2 / pi. Each range of exponents has its own value of it, without those bits. */
#ifndef OPREG_MATH_QUADRANT_H
#define OPREG_MATH_QUADRANT_H

#include <opreg/math/basic.h>

/* An angle of `rest`, and as many right angles as the two low bits of `quadrant` say. */
typedef struct {
    elem rest;
    opreg_word_ quadrant;
} opreg_angle_;

#if OPREG_ELEM == OPREG_FLOAT32

/* For x >= 0. The quadrant is found without `low`, so the rest may reach 0.546 right angles. */
OPREG_INLINE_ opreg_angle_ opreg_reduce_angle_(float angle) {
    const double x = angle, rounder = 0x1.8p52;
    /* From 2^e on, 2 / pi less the nearest multiple of 2^(25 - e). */
    double high = 0x1.45f306dc9c883p-1, low = -0x1.6b01ec5417056p-55;
    high = x >= 0x1p50 ? -0x1.1b1bbead603d9p-28 : high;
    low = x >= 0x1p50 ? 0x1.5f47d4d377037p-82 : low;
    high = x >= 0x1p77 ? 0x1.4a7f09d5f47d5p-54 : high;
    low = x >= 0x1p77 ? -0x1.6447e493ad4cep-109 : low;
    high = x >= 0x1p102 ? -0x1.505c1596447e5p-81 : high;
    low = x >= 0x1p102 ? 0x1.b14acc9e21c82p-135 : low;
#if OPREG_FUSES_
    const opreg_wide_ shifted = {__builtin_fma(x, high, rounder)};
    const double fraction = __builtin_fma(x, high, rounder - shifted.value);
#else
    /* A float times either part of `high` is exact. */
    const double top = (opreg_wide_){.bits = (opreg_wide_){high}.bits >> 24 << 24}.value;
    const double turns = x * top + 4 * rounder - 4 * rounder;
    const double first = x * top - turns, second = x * (high - top);
    const opreg_wide_ shifted = {first + second + rounder};
    const double fraction = first + (rounder - shifted.value) + second;
#endif
    const double rest = opreg_wide_fused_(x, low, fraction) * 1.5707963267948966;
    return (opreg_angle_){(float)rest, (uint32_t)shifted.bits};
}

#elif OPREG_FUSES_

/* x less the nearest multiple of 4, which is exact. */
OPREG_INLINE_ double opreg_within_turn_(double x) { return opreg_fused_(opreg_rint(x / 4), -4, x); }

/* Drops the first `count` of `size` digits if they give x only whole turns, and returns x scaled to
 * suit the rest. Five such steps stand for a table look-up, as gcc cannot vectorise one that it
 * finds in a branch, or moves there. */
OPREG_INLINE_ double opreg_skip_digits_(double x, double *digits, int size, int count) {
    const double scale = opreg_float_of_((uint64_t)(OPREG_BIAS_ - 48 * count) << OPREG_PLACES_);
    const bool large = x >= 0x1p54 / scale;
#pragma GCC unroll 16
    for (int k = 0; k < size - count; k++) {
        /* Both are read, or clang chooses an index and leaves the array in memory. */
        const double own = digits[k], later = digits[k + count];
        digits[k] = large ? later : own;
    }
    return large ? x * scale : x;
}

/* For x >= 0. A double can be within 2^-62 of a right angle, so five digits are needed. */
OPREG_INLINE_ opreg_angle_ opreg_reduce_angle_(double x) {
    /* 2 / pi in base 2^48, after the point. */
    double digits[25] = {
        0xa2f9836e4e44,  0x1529fc2757d2,  -0x0acb223f249d, -0x6a66c3bc6fbe, -0x01ae9c542144,
        -0x3a9e48db91c6, 0x424dd2e00649,  0x2eea09d1921d,  -0x01e214e34ed6, -0x58c1177dca0b,
        0x2ebb4484e99c,  0x7026b45f7e41,  0x3991d6398353,  0x39f49c845f8c,  -0x4206d7c4e007,
        -0x680021fa67f0, -0x10d0ee74a5f6, 0x6d1f6d367ecf,  0x27cb09b74f46,  0x3f669e5fea2d,
        0x7527bac7ebe6,  -0x0e84c2f8c608, -0x75ad6d159405, 0x5fb11f8d5d08,  0x56033046fc7b};
    double y = opreg_skip_digits_(x, digits, 25, 16);
    y = opreg_skip_digits_(y, digits, 20, 8);
    y = opreg_skip_digits_(y, digits, 12, 4);
    y = opreg_skip_digits_(y, digits, 8, 2);
    y = opreg_skip_digits_(y, digits, 6, 1);
    const opreg_pair_ first = opreg_exact_product_(y, digits[0] * 0x1p-48),
                      second = opreg_exact_product_(y, digits[1] * 0x1p-96),
                      third = opreg_exact_product_(y, digits[2] * 0x1p-144),
                      fourth = opreg_exact_product_(y, digits[3] * 0x1p-192);
    const double a = opreg_within_turn_(first.high), b = opreg_within_turn_(first.low),
                 c = opreg_within_turn_(second.high);
    const double shifted = (a + b) + (c + (second.low + third.high)) + OPREG_ROUNDER_;
    /* Largest first, so that the terms cancel exactly before anything is rounded. */
    opreg_pair_ sum = {a - (shifted - OPREG_ROUNDER_),
                       opreg_fused_(y, digits[4] * 0x1p-240, fourth.low)};
    const double terms[] = {b, c, second.low, third.high, third.low, fourth.high};
#pragma GCC unroll 6
    for (int k = 0; k < 6; k++)
        sum = opreg_pair_sum_(sum, opreg_pair_of_(terms[k]));
    const double low = opreg_fused_(sum.high, OPREG_RIGHT_ANGLE_LOW_, sum.low * OPREG_RIGHT_ANGLE_);
    const double rest = opreg_fused_(sum.high, OPREG_RIGHT_ANGLE_, low);
    /* A tiny x would lose digits to underflow on the way. */
    return (opreg_angle_){opreg_select_(x < 0.5, x, rest), opreg_bits_of_(shifted)};
}

#endif
#endif
