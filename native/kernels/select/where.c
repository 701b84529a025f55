/* Counts, and then writes the coordinates a tile of a row at a time. */
#include <string.h>

#include "../common/basics.h"

OPREG_NO_AVX512;

/* Returns how many flags are set, and writes their places. It has no branch to guess wrongly. */
static int64_t find_set(const uint8_t *flags, int64_t n, int32_t *places) {
    int64_t count = 0, i = 0;
    for (uint64_t word; i + 8 <= n; i += 8) {
        memcpy(&word, flags + i, sizeof word);
        for (int k = 0; word && k < 8; k++)
            places[count] = (int32_t)i + k, count += flags[i + k] != 0;
    }
    for (; i < n; i++)
        places[count] = (int32_t)i, count += flags[i] != 0;
    return count;
}

static int Where_kernel(const opreg_call *call, const Where_args *args) {
    const uint8_t *flags = (const uint8_t *)args->condition.data;
    const int64_t size = args->condition.size, last = args->condition.rank - 1;
    int64_t count = 0, at[OPREG_MAX_RANK] = {0};
    for (int64_t start = 0; start < size; start += UINT16_MAX) {
        uint16_t some = 0;
        for (int64_t i = start; i < min64(start + UINT16_MAX, size); i++)
            some += flags[i] != 0;
        count += some;
    }
    if (!Where_allocate(call, args, count))
        return OPREG_NO_MEMORY;
    int64_t *y = args->coordinates.data;
    int32_t places[OPREG_TILE];
    const int64_t *shape = args->condition.shape;
    for (int64_t start = 0, n; last >= 0 && start < size; start += n) {
        n = min64(OPREG_TILE, shape[last] - at[last]);
        const int64_t found = find_set(flags + start, n, places);
        for (int64_t axis = 0; axis <= last; axis++)
            for (int64_t i = 0; i < found; i++)
                y[i * (last + 1) + axis] = at[axis] + (axis == last ? places[i] : 0);
        y += found * (last + 1);
        at[last] += n;
        for (int64_t axis = last; axis && at[axis] == shape[axis]; axis--)
            at[axis] = 0, at[axis - 1]++;
    }
    return OPREG_OK;
}
