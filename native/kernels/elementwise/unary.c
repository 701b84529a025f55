/* Functions of one operand. */
#include "common/map.h"
#include "common/scalar.h"

SPECIALISED void apply(tile t, elem (*function)(elem)) {
    elem *out = t.out;
    const elem *a = t.in[0];
#pragma omp simd
    for (int64_t i = 0; i < t.n; i++)
        out[i] = function(a[i]);
}

static void abs_tile(tile t) { apply(t, magnitude); }
static void sign_tile(tile t) { apply(t, sign_of); }

static int abs_kernel(const opreg_call *call, const abs_args *args) {
    return map_tiles(call, &args->y, &(map){abs_tile, .in = {opreg_view(&args->x)}});
}

static int sign_kernel(const opreg_call *call, const sign_args *args) {
    return map_tiles(call, &args->y, &(map){sign_tile, .in = {opreg_view(&args->x)}});
}

#if OPREG_ELEM_IS_FLOAT
static void log_tile(tile t) { apply(t, MATH(log)); }

static int log_kernel(const opreg_call *call, const log_args *args) {
    return map_tiles(call, &args->y, &(map){log_tile, .in = {opreg_view(&args->x)}});
}
#endif
