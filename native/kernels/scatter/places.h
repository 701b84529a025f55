/* Where the slices that rows of coordinates name begin. */
#ifndef OPREG_PLACES_H
#define OPREG_PLACES_H

#include "../shape/indices.h"

/* Returns for each of `count` rows the number of its slice among those of the first `depth` axes;
 * or else NULL, having failed the call. */
static inline const int64_t *checked_places(const opreg_call *call, const opreg_tensor *indices,
                                            int64_t count, int64_t depth, const int64_t *shape) {
    if (depth == 1)
        return checked_indices(call, indices, shape[0], false);
    int64_t *places = opreg_scratch(call, count, sizeof *places);
    const int64_t *given = places ? widened_indices(call, indices) : NULL;
    for (int64_t i = 0; given && i < count; i++) {
        int64_t place = 0;
        for (int64_t axis = 0; axis < depth; axis++) {
            const int64_t index = given[i * depth + axis];
            if ((uint64_t)index >= (uint64_t)shape[axis])
                return refuse_index(call, indices, index, 0, shape[axis]);
            place = place * shape[axis] + index;
        }
        places[i] = place;
    }
    return given ? places : NULL;
}

/* The product of some sizes. */
static inline int64_t size_of(const int64_t *shape, int64_t first, int64_t end) {
    int64_t size = 1;
    for (int64_t axis = first; axis < end; axis++)
        size *= shape[axis];
    return size;
}

#endif
