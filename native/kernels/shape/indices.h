/* The indices of gather and scatter_add. */
#ifndef OPREG_INDICES_H
#define OPREG_INDICES_H

#include <opreg/tile.h>

#include "../common/basics.h"

/* Returns them counted from 0, in scratch; or else NULL, having failed the call. */
static inline const int64_t *checked_indices(const opreg_call *call, const opreg_tensor *indices,
                                             int64_t length, bool from_end) {
    const opreg_view v = {indices->data, indices->dtype, 1, {indices->size}, {1}};
    const bool is_huge_if_negative = v.dtype == OPREG_UINT64;
    int64_t *checked = opreg_scratch(call, indices->size, sizeof *checked);
    if (!checked || !indices->size)
        return checked;
    const int64_t *given = opreg_read_indices(&v, 0, indices->size, checked);
    const int64_t lowest = from_end && !is_huge_if_negative ? -length : 0;
    for (int64_t i = 0; i < indices->size; i++) {
        const int64_t index = given[i];
        if (index < lowest || index >= length) {
            const bool minus = index < 0 && !is_huge_if_negative;
            opreg_fail(call, "indices must lie in [%lld, %lld), but one is %s%llu",
                       (long long)lowest, (long long)length, minus ? "-" : "",
                       (unsigned long long)(minus ? -index : index));
            return NULL;
        }
        checked[i] = index < 0 ? index + length : index;
    }
    return checked;
}

#endif
