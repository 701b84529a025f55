/* The pooling ops, and upsampling's gradient, which is a pooled sum. */
#include "pooling.h"

OPREG_NO_AVX512;

typedef struct request {
    grid grid;
    opreg_ints pads;
    int64_t data_format;
    const opreg_tensor *x;
} request;

#define REQUEST_OF(args)                                                                           \
    (request) { GRID_OF(args, kernel_size), args->pads, args->data_format, call->inputs }

/* Padding counts as far as it was asked for, so not where a last window overhangs even that. */
static const elem *count_taps(const opreg_call *call, const request *r, int axis, bool padded) {
    window_axis a = r->grid.axes[axis];
    const int64_t pair = r->pads.count - 2 * (3 - axis);
    if (padded && pair >= 0) {
        a.cells += a.before + r->pads.items[pair + 1];
        a.before = 0;
    }
    elem *counts = opreg_scratch(call, a.windows, ELEM_BYTES);
    for (int64_t i = 0; counts && i < a.windows; i++)
        counts[i] = (elem)max64(taps_inside(&a, i).count, 1);
    return counts;
}

/* Pools into `out`, or if there is a g, writes the gradient there. */
static int run(pooling p, request r, bool count_padding, const opreg_tensor *g, elem *out) {
    const window_axis *across = &r.grid.axes[2];
    p.grid = r.grid;
    /* A kernel may be far larger than the image, so only taps that can reach it are listed. */
    const span reaching = across->windows ? taps_reaching(across, 0, across->cells) : (span){0};
    span *spans = opreg_scratch(p.call, max64(reaching.count, 0), sizeof *spans);
    if (!spans)
        return OPREG_NO_MEMORY;
    for (p.spans = spans; p.span_count < reaching.count; p.span_count++)
        spans[p.span_count] = span_of(across, reaching.first + p.span_count, 0, across->cells);
    for (int64_t i = 0; i < across->windows; i++)
        p.has_empty_windows |= !taps_inside(across, i).count;
    for (int axis = 0; p.kind == POOL_AVG && axis < 3; axis++)
        if (!(p.divisors[axis] = count_taps(p.call, &r, axis, count_padding)))
            return OPREG_NO_MEMORY;
    return pool_images(p, r.data_format == CHANNELS_FIRST, r.x, g, out) ? OPREG_OK
                                                                        : OPREG_NO_MEMORY;
}

static int pool_kernel(const opreg_call *call, const pool_args *args) {
    const pooling p = {call, .kind = args->pooling_type, .p = args->pnorm, .lowest = args->lowest};
    return run(p, REQUEST_OF(args), args->count_padding, NULL, args->y.data);
}

static int pool_bp_kernel(const opreg_call *call, const pool_bp_args *args) {
    const pooling p = {call, .kind = args->pooling_type, .p = args->pnorm};
    return run(p, REQUEST_OF(args), args->count_padding, &args->g, args->dx.data);
}

/* As a body over `pool`, it would give float16 the lowest float32. */
static int maxpool2d_kernel(const opreg_call *call, const maxpool2d_args *args) {
    const pooling p = {call, .kind = POOL_MAX, .lowest = args->lowest};
    return run(p, REQUEST_OF(args), false, NULL, args->y.data);
}

static int upsampling2d_bp_kernel(const opreg_call *call, const upsampling2d_bp_args *args) {
    const opreg_ints size = {(int64_t[]){args->GH, args->GW}, 2}, none = {(int64_t[4]){0}, 4};
    const opreg_ints counts = {(int64_t[]){args->H, args->W}, 2}, ones = {(int64_t[]){1, 1}, 2};
    const bool first = args->data_format == UPSAMPLING2D_BP_DATA_FORMAT_NCHW;
    const request r = {grid_of(size, args->factors, counts, args->factors, none, ones), none,
                       first ? CHANNELS_FIRST : CHANNELS_LAST, call->inputs + 1};
    return run((pooling){call, .kind = POOL_SUM}, r, false, NULL, args->dx.data);
}
