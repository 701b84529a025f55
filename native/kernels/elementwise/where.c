#include "common/map.h"

static void where_tile(tile t) {
    elem *restrict out = t.out;
    const elem *x = t.in[0], *y = t.in[1];
    for (int64_t i = 0; i < t.n; i++) {
        elem a = x[i], b = y[i];
        out[i] = t.flags[i] ? a : b;
    }
}

static int where_kernel(const opreg_call *call, const where_args *args) {
    map m = {where_tile, .in = {opreg_view(&args->x), opreg_view(&args->y)},
             .flags = opreg_view(&args->condition)};
    return map_tiles(call, &args->z, &m);
}
