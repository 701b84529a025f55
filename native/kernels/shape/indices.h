/* Indices of any integer dtype, checked before a kernel writes anything. */
#ifndef OPREG_INDICES_H
#define OPREG_INDICES_H

#include <opreg/tile.h>

#include "../common/basics.h"

/* Returns them as int64, where they lie or in scratch; NULL if memory ran out. */
static inline const int64_t *widened_indices(const opreg_call *call, const opreg_tensor *indices) {
    const opreg_view v = opreg_merge(opreg_view_of(indices));
    if (indices->size && opreg_width(v.dtype) == sizeof(int64_t) && v.rank == 1 &&
        v.strides[0] == 1)
        return indices->data;
    int64_t *room = opreg_scratch(call, indices->size, sizeof *room);
    return room && indices->size ? opreg_read_indices(&v, 0, indices->size, room) : room;
}

/* Fails the call, and returns NULL. */
static inline const int64_t *refuse_index(const opreg_call *call, const opreg_tensor *indices,
                                          int64_t index, int64_t lowest, int64_t length) {
    const bool minus = index < 0 && indices->dtype != OPREG_UINT64;
    opreg_fail(call, "indices must lie in [%lld, %lld), but one is %s%llu", (long long)lowest,
               (long long)length, minus ? "-" : "", (unsigned long long)(minus ? -index : index));
    return NULL;
}

/* Returns them counted from 0; or else NULL, having failed the call. */
static inline const int64_t *checked_indices(const opreg_call *call, const opreg_tensor *indices,
                                             int64_t length, bool from_end) {
    const int64_t *given = widened_indices(call, indices), n = indices->size;
    int64_t signs = 0;
    for (int64_t i = 0; given && i < n; i++)
        signs |= given[i] | (length - 1 - given[i]);
    if (signs >= 0)
        return given;
    const int64_t lowest = from_end && indices->dtype != OPREG_UINT64 ? -length : 0;
    int64_t *counted = opreg_scratch(call, n, sizeof *counted);
    for (int64_t i = 0; counted && i < n; i++) {
        if (given[i] < lowest || given[i] >= length)
            return refuse_index(call, indices, given[i], lowest, length);
        counted[i] = given[i] < 0 ? given[i] + length : given[i];
    }
    return counted;
}

#endif
