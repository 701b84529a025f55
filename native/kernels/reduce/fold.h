/* Reduces each slice to one value. */
#ifndef OPREG_FOLD_H
#define OPREG_FOLD_H

#include "common/tile.h"
#include "slices.h"

typedef enum fold_kind {
    FOLD_SUM,
    FOLD_MAX,
    FOLD_MIN,
    FOLD_MAGNITUDES,
    FOLD_SQUARES,
    FOLD_CUBES
} fold_kind;

typedef struct fold_options {
    /* If positive, |x / scale|^power stands in for x. Only for floats. */
    int64_t power;
    const elem *scales; /* one for each slice; NULL for 1 */
    /* One for each slice; NULL for all. A slice that is not wanted may be left unwritten. */
    const uint8_t *wanted;
} fold_options;

/* Writes one total for each slice; masked cells are left out. The order of operations follows from
 * the shape alone, never from strides, threads or instruction set, and it is pairwise.
 * Returns false if memory ran out. */
#define fold VARIANT(fold)
bool fold(const opreg_call *call, const slices *s, fold_kind kind, fold_options options,
          elem *totals);

#endif
