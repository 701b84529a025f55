/* What Python calls, through cffi. */
#ifndef OPREG_BRIDGE_H
#define OPREG_BRIDGE_H

#include "chain.h"
#include "host.h"
#include "pool.h"

/* Nothing ran, because an array is not as the kernel needs it. The caller copies and tries again.
 */
#define OPREG_UNFIT (-1)

/* Puts one of the numbers that follow a call's inputs at a place among its words, in a dtype. */
typedef struct opreg_patch {
    int32_t number, word, dtype;
} opreg_patch;

/* A call with everything but its data. It is never written to, so threads may share it. */
typedef struct opreg_plan {
    opreg_kernel *kernel;
    opreg_call call;
    int64_t word_count; /* its integers, and right after them its reals */
    int64_t patch_count;
    const opreg_patch *patches;
    const bool *in_place; /* NULL, or for each output a row that says which inputs it may be */
    bool always_runs;     /* even with nothing to write */
    uintptr_t ndarray;    /* id(numpy.ndarray) */
    int bfloat16;         /* the type number that NumPy gave it in this process */
} opreg_plan;

/* Runs the plan on two tuples of NumPy arrays, given by id(). The inputs must have the plan's
 * shapes, strides and dtypes; the outputs may be anything. A tensor with no dtype in the plan gets
 * no data: it keeps its place in the tuple of inputs, but has none in the tuple of outputs. Nor has
 * an output whose size is negative, as it is yet to be found. The inputs are followed by the
 * numbers for any patches, each exactly a float or an int that fits in 64 bits. */
int opreg_launch(const opreg_plan *plan, uintptr_t inputs, uintptr_t outputs);
int opreg_launch_finding(const opreg_plan *plan, uintptr_t inputs, uintptr_t outputs,
                         opreg_finding *finding);

/* Writes each array's dtype, shape and strides, and returns how many words that took; or 0 if the
 * tuple has anything but plain arrays of the ranks that ops take. */
int64_t opreg_list_layouts(uintptr_t arrays, uintptr_t ndarray, int64_t *words);

/* For the arithmetic that Python does on a kernel's behalf. The first returns the mode to restore.
 */
uint64_t opreg_enter_standard_float_mode(void);
void opreg_restore_float_mode(uint64_t mode);

/* Returns the library's table, or NULL and a reason. A library is never unloaded. */
const opreg_library *opreg_open(const char *path, const char **reason);

/* Returns the entry with the highest instruction set up to `isa`, or NULL. */
const opreg_entry *opreg_find(const opreg_library *library, const char *op, int dtype, int isa);

#endif
