/* What the other headers here share. A kernel's source is compiled once for each element type
 * `elem` and instruction set, and may include any of them. A name that ends in _ is not for it. */
#ifndef OPREG_ELEM_H
#define OPREG_ELEM_H

#include <opreg.h>

/* The elements in a tile, which stays in the L1 cache. */
enum { OPREG_TILE = 4096 / OPREG_ELEM_BYTES };

/* opreg finds these two in the text of a source and of what it includes in quotes, so an #if has no
 * effect on them. Each stands on a line of its own. */

/* Has a C file beside this one compiled as the kernel is, and linked to it. */
#define OPREG_WITH_SOURCE(file) _Static_assert(1, file)

/* For a kernel that memory limits: a CPU with AVX-512 runs its AVX2 build. */
#define OPREG_NO_AVX512 _Static_assert(1, "")

/* The name that a function which is not static must have, to differ from its other builds. */
#define OPREG_VARIANT(name) OPREG_JOIN_(name, OPREG_ELEM_NAME, OPREG_ISA_NAME)

#define OPREG_PASTE_(name, dtype, isa) name##_##dtype##_##isa
#define OPREG_JOIN_(name, dtype, isa) OPREG_PASTE_(name, dtype, isa)
/* Memory limits every helper, so none is built for AVX-512. */
#ifdef __AVX512F__
#define OPREG_HELPER_FOR_(dtype, name) OPREG_JOIN_(name, dtype, avx2)
#else
#define OPREG_HELPER_FOR_(dtype, name) OPREG_JOIN_(name, dtype, OPREG_ISA_NAME)
#endif
#define OPREG_HELPER_(name) OPREG_HELPER_FOR_(OPREG_ELEM_NAME, name)

#endif
