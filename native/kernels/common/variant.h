/* What every built-in kernel source starts from. Each is compiled once for each element type `elem`
 * and instruction set, and a function that one file offers to others carries both in its name. */
#ifndef OPREG_VARIANT_H
#define OPREG_VARIANT_H

#include <opreg.h>

#define VARIANT_JOIN(name, dtype, isa) opreg_##name##_##dtype##_##isa
#define VARIANT_EXPAND(name, dtype, isa) VARIANT_JOIN(name, dtype, isa)
/* AVX-512 is built only where arithmetic is the limit, and shares AVX2's other helpers. */
#ifdef __AVX512F__
#define COMMON_ISA avx2
#else
#define COMMON_ISA OPREG_ISA_NAME
#endif
/* The build of `name` for some dtype, and for this file's own; and the same for a wide helper. */
#define VARIANT_FOR(dtype, name) VARIANT_EXPAND(name, dtype, COMMON_ISA)
#define VARIANT(name) VARIANT_FOR(OPREG_ELEM_NAME, name)
#define WIDE_VARIANT(name) VARIANT_EXPAND(name, OPREG_ELEM_NAME, OPREG_ISA_NAME)

/* For a function with a parameter that every caller gives as a constant: each call becomes a loop
 * of its own, which the compiler can unroll and vectorise. */
#define SPECIALISED static inline __attribute__((always_inline))

/* Elements are handled in tiles that stay in the L1 cache. */
enum { ELEM_BYTES = OPREG_ELEM_BYTES, TILE = 4096 / ELEM_BYTES };

/* The size of a block that loops are written around: one AVX2 vector, or two of SSE2 or NEON. */
enum { VECTOR_BYTES = 32 };

/* Unsigned integers as wide as one element, and as two. Through the second, every other element can
 * be picked by a narrowing that any compiler vectorises; it assumes little-endian. */
#if OPREG_ELEM_BYTES == 1
#define ELEM_BITS_NAME UINT8
typedef uint8_t elem_bits;
typedef uint16_t pair_bits;
#elif OPREG_ELEM_BYTES == 2
#define ELEM_BITS_NAME UINT16
typedef uint16_t elem_bits;
typedef uint32_t pair_bits;
#elif OPREG_ELEM_BYTES == 4
#define ELEM_BITS_NAME UINT32
typedef uint32_t elem_bits;
typedef uint64_t pair_bits;
#else
#define ELEM_BITS_NAME UINT64
typedef uint64_t elem_bits;
typedef unsigned __int128 pair_bits;
#endif
typedef pair_bits unaligned_pair __attribute__((aligned(1)));

static inline int64_t min64(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t max64(int64_t a, int64_t b) { return a > b ? a : b; }

/* a / b rounded up, for a >= 0 and b > 0, without overflow. */
static inline int64_t ceil_div(int64_t a, int64_t b) { return a ? (a - 1) / b + 1 : 0; }

#endif
