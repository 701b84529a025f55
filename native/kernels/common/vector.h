/* One register of floats, for the few loops whose speed depends on which values stay in registers.
 * Where the CPU can, `multiply_add` rounds once, so its last bit differs from the x86 baseline's.
 */
#ifndef OPREG_VECTOR_H
#define OPREG_VECTOR_H

#include <string.h>

#include "basics.h"

#if defined(__AVX512F__)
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
    vector v = {0};
    for (int i = 0; i < LANES && i < n; i++)
        v[i] = from[i];
    return v;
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
#elif defined(__aarch64__)
    return vfmaq_f64(c, a, b);
#else
    return a * b + c;
#endif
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
