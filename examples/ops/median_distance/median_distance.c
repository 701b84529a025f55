#include <math.h>

#include <median.h>
#include <opreg.h>

static int median_distance_kernel(const opreg_call *call, const median_distance_args *args) {
    const int64_t n = args->N;
    double *lengths = opreg_scratch(call, n, sizeof *lengths);
    if (!lengths)
        return OPREG_NO_MEMORY;
    for (int64_t row = 0; row < args->distance.size; row++) {
        for (int64_t i = 0; i < n; i++)
            lengths[i] = hypot(args->dx.data[row * n + i], args->dy.data[row * n + i]);
        args->distance.data[row] = lower_median(lengths, n);
    }
    return OPREG_OK;
}
