/* One register of elements, for the few loops whose speed depends on which values stay in
 * registers. Where the CPU can, `multiply_add` rounds once, so its last bit differs from the x86
 * baseline's.
 */
#ifndef OPREG_VECTOR_H
#define OPREG_VECTOR_H

#include <string.h>

#include "basics.h"

#if !OPREG_ELEM_IS_FLOAT && defined(__AVX2__)
#define REGISTER_BYTES 32
#elif defined(__AVX512F__)
#include <immintrin.h>
#define REGISTER_BYTES 64
#define X86(name, suffix) _mm512_##name##_p##suffix
#elif defined(__FMA__)
#include <immintrin.h>
#define REGISTER_BYTES 32
#define X86(name, suffix) _mm256_##name##_p##suffix
#else
#define REGISTER_BYTES 16
#ifdef __aarch64__
#include <arm_neon.h>
#endif
#endif

#if defined(X86) && OPREG_ELEM == OPREG_FLOAT32
#define INTRINSIC(name) X86(name, s)
#elif defined(X86)
#define INTRINSIC(name) X86(name, d)
#endif

enum { LANES = REGISTER_BYTES / ELEM_BYTES };

typedef elem vector __attribute__((vector_size(REGISTER_BYTES)));
typedef elem_bits lane_mask __attribute__((vector_size(REGISTER_BYTES)));

static inline vector splat(elem value) { return value - (vector){0}; }

static inline vector load(const elem *from) {
    vector v;
    memcpy(&v, from, sizeof v);
    return v;
}

static inline void store(elem *to, vector v) { memcpy(to, &v, sizeof v); }

/* These touch only the first n elements, where n may also be below 0 or above LANES. */
static inline vector load_first(const elem *from, int64_t n) {
    if (__builtin_expect(n >= LANES, true))
        return load(from);
#if defined(X86) && REGISTER_BYTES == 64
    return INTRINSIC(maskz_loadu)((1u << max64(n, 0)) - 1, from);
#elif defined(X86)
    const __m256i words = _mm256_set1_epi32((int)max64(n, 0) * ELEM_BYTES / 4);
    return INTRINSIC(maskload)(
        from, _mm256_cmpgt_epi32(words, _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)));
#else
    vector v = {0};
    for (int i = 0; i < LANES && i < n; i++)
        v[i] = from[i];
    return v;
#endif
}

static inline void store_first(elem *to, vector v, int64_t n) {
    if (__builtin_expect(n >= LANES, true))
        store(to, v);
    else
        for (int i = 0; i < LANES && i < n; i++)
            to[i] = v[i];
}

/* a * b + c. Compilers fuse only where they see fit, and not at all with our flags. */
static inline vector multiply_add(vector a, vector b, vector c) {
#ifdef INTRINSIC
    return INTRINSIC(fmadd)(a, b, c);
#elif defined(__aarch64__) && OPREG_ELEM == OPREG_FLOAT32
    return vfmaq_f32(c, a, b);
#elif defined(__aarch64__) && OPREG_ELEM == OPREG_FLOAT64
    return vfmaq_f64(c, a, b);
#else
    return a * b + c;
#endif
}

static inline elem multiply_add_one(elem a, elem b, elem c) {
#if OPREG_ELEM_IS_FLOAT && (defined(INTRINSIC) || defined(__aarch64__))
    return _Generic(a,
        float: __builtin_fmaf((float)a, (float)b, (float)c),
        default: __builtin_fma(a, b, c));
#else
    return (elem)(a * b + c);
#endif
}

static inline elem sum_of_lanes(vector v) {
    typedef elem quarter __attribute__((vector_size(16)));
    quarter parts[REGISTER_BYTES / 16];
    memcpy(parts, &v, sizeof v);
    for (int i = 1; i < REGISTER_BYTES / 16; i++)
        parts[0] += parts[i];
    elem even = parts[0][0], odd = parts[0][1];
    for (int i = 2; i < 16 / ELEM_BYTES; i += 2)
        even += parts[0][i], odd += parts[0][i + 1];
    return (elem)(even + odd);
}

static inline vector pick(lane_mask first, vector a, vector b) {
    return (vector)(((lane_mask)a & first) | ((lane_mask)b & ~first));
}

/* NaN stays NaN. */
static inline vector clamp(vector v, vector low, vector high) {
#ifdef INTRINSIC
    return INTRINSIC(min)(high, INTRINSIC(max)(low, v));
#else
    v = pick((lane_mask)(v < low), low, v);
    return pick((lane_mask)(v > high), high, v);
#endif
}

#endif
