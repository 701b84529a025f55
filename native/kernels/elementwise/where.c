#include <opreg/tile.h>

OPREG_NO_AVX512;

static void where_tile(opreg_tile t) {
    elem *restrict out = t.out;
    const elem *x = t.in[0], *y = t.in[1];
    for (int64_t i = 0; i < t.n; i++) {
        elem a = x[i], b = y[i];
        out[i] = t.flags[i] ? a : b;
    }
}

static int where_kernel(const opreg_call *call, const where_args *args) {
    opreg_map m = {where_tile, .in = {opreg_view_of(&args->x), opreg_view_of(&args->y)},
                   .flags = opreg_view_of(&args->condition)};
    return opreg_map_tiles(call, &args->z, &m);
}
