/* What every built-in kernel source starts from. Each is compiled once for each element type `elem`
 * and instruction set, and a function that one file offers to others carries both in its name. */
#ifndef OPREG_VARIANT_H
#define OPREG_VARIANT_H

#include <opreg.h>

#define VARIANT_JOIN(name, dtype, isa) opreg_##name##_##dtype##_##isa
#define VARIANT_EXPAND(name, dtype, isa) VARIANT_JOIN(name, dtype, isa)
/* The build of `name` for some dtype, and for this file's own; both for this instruction set. */
#define VARIANT_FOR(dtype, name) VARIANT_EXPAND(name, dtype, OPREG_ISA_NAME)
#define VARIANT(name) VARIANT_FOR(OPREG_ELEM_NAME, name)

/* For a function with a parameter that every caller gives as a constant: each call becomes a loop
 * of its own, which the compiler can unroll and vectorise. */
#define SPECIALISED static inline __attribute__((always_inline))

/* Elements are handled in tiles that stay in the L1 cache. */
enum { ELEM_BYTES = sizeof(elem), TILE = 4096 / ELEM_BYTES };

static inline int64_t min64(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t max64(int64_t a, int64_t b) { return a > b ? a : b; }

/* a / b rounded up, for a >= 0 and b > 0, without overflow. */
static inline int64_t ceil_div(int64_t a, int64_t b) { return a ? (a - 1) / b + 1 : 0; }

#endif
