/* One pass finds the length, and a second counts. */
#include <string.h>

#include "../shape/indices.h"

OPREG_NO_AVX512;

static int count_indices_kernel(const opreg_call *call, const count_indices_args *args) {
    const opreg_view v = {args->indices.data, args->indices.dtype, 1, {args->indices.size}, {1}};
    const int64_t most = args->has_max_length ? args->max_length : INT64_MAX;
    int64_t buffer[OPREG_TILE], low = 0, high = -1;
    for (int64_t start = 0, n; (n = min64(OPREG_TILE, v.shape[0] - start)) > 0; start += n) {
        const int64_t *indices = opreg_read_indices(&v, start, n, buffer);
        for (int64_t i = 0; i < n; i++)
            low = min64(low, indices[i]), high = max64(high, indices[i]);
    }
    if (low < 0 && v.dtype != OPREG_UINT64)
        return opreg_fail(call, "indices cannot be negative, but one is %lld", (long long)low);
    const int64_t reach = low < 0 || high >= most ? most : high + 1;
    const uint64_t length = min64(most, max64(args->min_length, reach));
    if (!count_indices_allocate(call, args, length))
        return OPREG_NO_MEMORY;
    int64_t *counts = args->counts.data;
    memset(counts, 0, length * sizeof *counts);
    for (int64_t start = 0, n; (n = min64(OPREG_TILE, v.shape[0] - start)) > 0; start += n) {
        const int64_t *indices = opreg_read_indices(&v, start, n, buffer);
        for (int64_t i = 0; i < n; i++)
            if ((uint64_t)indices[i] < length)
                counts[indices[i]]++;
    }
    return OPREG_OK;
}
