/* What every built-in kernel source starts from. */
#ifndef OPREG_BASICS_H
#define OPREG_BASICS_H

#include <opreg/elem.h>

/* For a function with a parameter that every caller gives as a constant: each call becomes a loop
 * of its own, which the compiler can unroll and vectorise. */
#define SPECIALISED static inline __attribute__((always_inline))

enum { ELEM_BYTES = OPREG_ELEM_BYTES };

/* The size of a block that loops are written around: one AVX2 vector, or two of SSE2 or NEON. */
enum { VECTOR_BYTES = 32 };

/* Unsigned integers as wide as one element, and as two. Through the second, every other element can
 * be picked by a narrowing that any compiler vectorises; it assumes little-endian. */
#if OPREG_ELEM_BYTES == 1
typedef uint8_t elem_bits;
typedef uint16_t pair_bits;
#elif OPREG_ELEM_BYTES == 2
typedef uint16_t elem_bits;
typedef uint32_t pair_bits;
#elif OPREG_ELEM_BYTES == 4
typedef uint32_t elem_bits;
typedef uint64_t pair_bits;
#else
typedef uint64_t elem_bits;
typedef unsigned __int128 pair_bits;
#endif
typedef pair_bits unaligned_pair __attribute__((aligned(1), may_alias));

static inline int64_t min64(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t max64(int64_t a, int64_t b) { return a > b ? a : b; }

/* a / b rounded up, for a >= 0 and b > 0, without overflow. */
static inline int64_t ceil_div(int64_t a, int64_t b) { return a ? (a - 1) / b + 1 : 0; }

#endif
