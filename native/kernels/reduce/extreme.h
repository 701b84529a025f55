/* Marks the first largest or smallest element of each slice. */
#ifndef OPREG_EXTREME_H
#define OPREG_EXTREME_H

#include "fold.h"

/* Zeroes `out`, which has the sliced tensor's shape and may be that tensor. Then it writes each
 * slice's value from `marks`, a merged view, where the slice first has its FOLD_MAX or FOLD_MIN.
 * NaN counts as the extreme, and a slice that is wholly masked gets no mark. */
#define mark_extremes VARIANT(mark_extremes)
int mark_extremes(const opreg_call *call, const slices *s, fold_kind kind, const view *marks,
                  const opreg_tensor *out);

#endif
