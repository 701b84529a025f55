/* Reduces each slice of a tensor to one value. */
#ifndef OPREG_FOLD_H
#define OPREG_FOLD_H

#include <opreg/elem.h>
#include <opreg/view.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum opreg_fold_kind {
    OPREG_FOLD_SUM,
    OPREG_FOLD_MAX,
    OPREG_FOLD_MIN,
    OPREG_FOLD_MAGNITUDES,
    OPREG_FOLD_SQUARES,
    OPREG_FOLD_CUBES
} opreg_fold_kind;

typedef struct opreg_fold_options {
    /* If positive, |x / scale|^power stands in for x. Only for floats. */
    int64_t power;
    const elem *scales; /* one for each slice; NULL for 1 */
    /* One for each slice; NULL for all. A slice that is not wanted may be left unwritten. */
    const uint8_t *wanted;
} opreg_fold_options;

/* Writes one total for each slice; masked cells are left out. The order of operations follows from
 * the shape alone, never from strides, threads or instruction set, and it is pairwise.
 * Returns false if memory ran out. */
#define opreg_fold OPREG_HELPER_(opreg_fold)
bool opreg_fold(const opreg_call *call, const opreg_slices *s, opreg_fold_kind kind,
                opreg_fold_options options, elem *totals);

#ifdef __cplusplus
}
#endif

#endif
