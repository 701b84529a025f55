/* Converts between float and the bits of a float16 or bfloat16, rounding to nearest even. */
#ifndef OPREG_HALF_H
#define OPREG_HALF_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#include <opreg/elem.h>

/* It takes longer to read than most kernels do to compile, and the other types do not need it. */
#if defined(__F16C__) && OPREG_ELEM == OPREG_FLOAT32
#include <immintrin.h>
#endif

static inline uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float float_of(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float widen_half(uint16_t half) {
    uint32_t sign = (uint32_t)(half & 0x8000) << 16, magnitude = half & 0x7fff;
    uint32_t subnormal = bits_of((float)(int32_t)magnitude * 0x1p-24f);
    uint32_t normal = (magnitude << 13) + ((127 - 15) << 23);
    uint32_t not_finite = magnitude << 13 | 0x7f800000;
    return float_of(sign | (magnitude < 0x400    ? subnormal
                            : magnitude < 0x7c00 ? normal
                                                 : not_finite));
}

static inline uint16_t round_to_half(float value) {
    uint32_t sign = bits_of(value) >> 16 & 0x8000, magnitude = bits_of(value) & 0x7fffffff;
    /* Floats next to 0.5 are 2^-24 apart, as subnormal halves are, so the addition does the
     * rounding. */
    uint32_t subnormal = bits_of(float_of(magnitude) + 0.5f) - bits_of(0.5f);
    uint32_t normal = (magnitude - ((127 - 15) << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    uint32_t not_finite = magnitude > 0x7f800000 ? 0x7e00 : 0x7c00;
    uint32_t finite = magnitude < bits_of(0x1p-14f) ? subnormal : normal;
    return (uint16_t)(sign | (magnitude < bits_of(0x1p16f) ? finite : not_finite));
}

static inline float widen_bfloat16(uint16_t bits) { return float_of((uint32_t)bits << 16); }

/* NaN is mended afterwards, which spares the first loop half its work. */
static inline void round_to_bfloat16s(uint16_t *restrict to, const float *from, int64_t n) {
    int32_t has_nan = 0;
    for (int64_t i = 0; i < n; i++) {
        const uint32_t bits = bits_of(from[i]);
        to[i] = (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
        has_nan |= -(from[i] != from[i]);
    }
    for (int64_t i = 0; has_nan && i < n; i++)
        to[i] = from[i] == from[i] ? to[i] : (uint16_t)(bits_of(from[i]) >> 16 & 0x8000) | 0x7fc0;
}

/* Rounds to the neighbour whose last bit is set, so that rounding on to 16 bits is still exact. */
static inline float round_to_odd(double value) {
    float nearest = (float)value;
    /* Scaled, the least difference is still a float; and compared as floats, they vectorise. */
    const float excess = (float)((fabs(nearest) - fabs(value)) * 0x1p900);
    return float_of((bits_of(nearest) - (excess > 0)) | ((excess > 0) | (excess < 0)));
}

#if OPREG_ELEM == OPREG_FLOAT32
/* No compiler turns the plain loops into F16C's conversions, which are several times as fast. */
static inline void widen_halves(float *to, const uint16_t *from, int64_t n) {
    int64_t i = 0;
#ifdef __F16C__
    for (; i + 8 <= n; i += 8)
        _mm256_storeu_ps(to + i, _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)(from + i))));
#endif
    for (; i < n; i++)
        to[i] = widen_half(from[i]);
}

static inline void round_to_halves(uint16_t *to, const float *from, int64_t n) {
    int64_t i = 0;
#ifdef __F16C__
    for (; i + 8 <= n; i += 8)
        _mm_storeu_si128((__m128i *)(to + i),
                         _mm256_cvtps_ph(_mm256_loadu_ps(from + i), _MM_FROUND_TO_NEAREST_INT));
#endif
    for (; i < n; i++)
        to[i] = round_to_half(from[i]);
}
#endif

#endif
