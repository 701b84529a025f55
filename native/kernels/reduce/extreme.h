/* Finds the first largest or smallest element of each slice. NaN counts as the extreme. */
#ifndef OPREG_EXTREME_H
#define OPREG_EXTREME_H

#include <opreg/fold.h>

OPREG_WITH_SOURCE("extreme.c");

/* Writes where each slice first has its FOLD_MAX or FOLD_MIN, or -1 if it is wholly masked. Returns
 * false if memory ran out. */
#define find_extremes OPREG_VARIANT(find_extremes)
bool find_extremes(const opreg_call *call, const opreg_slices *s, opreg_fold_kind kind,
                   int64_t *rows);

/* Zeroes `out`, which has the sliced tensor's shape and may be that tensor. Then it writes each
 * slice's value from `marks`, a merged view, at that slice's extreme if it has one. */
#define mark_extremes OPREG_VARIANT(mark_extremes)
int mark_extremes(const opreg_call *call, const opreg_slices *s, opreg_fold_kind kind,
                  const opreg_view *marks, const opreg_tensor *out);

#endif
