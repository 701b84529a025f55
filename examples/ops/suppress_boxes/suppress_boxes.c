#include <math.h>
#include <string.h>

#include <opreg.h>

static double shared_length(const elem *a, const elem *b) {
    return fmax(0, fmin((double)a[0] + a[2], (double)b[0] + b[2]) - fmax(a[0], b[0]));
}

static bool overlaps(const elem *a, const elem *b, double most) {
    const double both = shared_length(a, b) * shared_length(a + 1, b + 1);
    return both > 0 && both > most * ((double)a[2] * a[3] + (double)b[2] * b[3] - both);
}

static int suppress_boxes_kernel(const opreg_call *call, const suppress_boxes_args *args) {
    const elem *boxes = args->boxes.data, *scores = args->scores.data;
    int64_t count = 0, *kept = opreg_scratch(call, args->N, sizeof *kept);
    bool *is_out = opreg_scratch(call, args->N, sizeof *is_out);
    if (!kept || !is_out)
        return OPREG_NO_MEMORY;
    for (int64_t i = 0; i < args->N; i++)
        is_out[i] = isnan(scores[i]);
    while (!args->has_limit || count < args->limit) {
        int64_t best = -1;
        for (int64_t i = 0; i < args->N; i++)
            if (!is_out[i] && (best < 0 || scores[i] > scores[best]))
                best = i;
        if (best < 0)
            break;
        kept[count++] = best;
        for (int64_t i = 0; i < args->N; i++)
            is_out[i] |= i == best || overlaps(boxes + 4 * best, boxes + 4 * i, args->overlap);
    }
    if (!suppress_boxes_allocate(call, args, count))
        return OPREG_NO_MEMORY;
    memcpy(args->kept.data, kept, count * sizeof *kept);
    return OPREG_OK;
}
