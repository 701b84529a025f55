/* The two halves of a convolution whose weights are packed once. Only a prepared graph calls them.
 */
#include "winograd.h"

static int panel_width_kernel(const opreg_call *call, const panel_width_args *args) {
    (void)call;
    *args->width.data = PANEL;
    return OPREG_OK;
}

static int pack_weights_kernel(const opreg_call *call, const pack_weights_args *args) {
    const opreg_ints any = {(int64_t[6]){0}, args->taps.count};
    const grid g = grid_of(any, args->taps, any, any, any, any);
    const layer l = layer_of(call, 0, args->I * args->groups, args->O, args->groups, g,
                             args->w.data, args->weights_format);
    if (args->panel != PANEL)
        return opreg_fail(call, "a panel has %d columns here", PANEL);
    if (args->tile)
        transform_filter(&l, args->tile, args->packed.data);
    else
        pack_filter(&l, args->packed.data);
    return OPREG_OK;
}

/* Images that it spoils are redone the plain way. That rounds differently, so no other image is. */
static bool convolve_by_winograd(const layer *l, int64_t tile, const elem *x, const elem *packed,
                                 const epilogue *e, target y) {
    atomic_bool *spoilt = opreg_scratch(l->call, l->batch, sizeof *spoilt);
    if (!spoilt)
        return false;
    convolve_tiles(l, tile, x, packed, e, y.data, spoilt);
    layer single = *l;
    single.batch = 1;
    elem *plain = NULL;
    for (int64_t image = 0; image < l->batch; image++) {
        if (!atomic_load(&spoilt[image]))
            continue;
        if (!plain) {
            plain =
                opreg_scratch(l->call, panels_of(l) * l->grid.taps * l->inputs, PANEL * ELEM_BYTES);
            if (!plain)
                return false;
            pack_filter(l, plain);
        }
        const int64_t first = image * y.image * l->outputs;
        epilogue own = *e;
        target to = y;
        own.addend = e->addend ? e->addend + first : NULL;
        to.data += first;
        if (!convolve(&single, x + image * l->grid.cells * l->inputs, plain, &own, to))
            return false;
    }
    return true;
}

static int packed_conv_kernel(const opreg_call *call, const packed_conv_args *args) {
    const layer l = LAYER_OF(args, args->groups);
    const window_axis *a = l.grid.axes;
    const epilogue e = EPILOGUE_OF(args);
    const target y = dense_target(args->y.data, a[0].windows, a[1].windows, a[2].windows);
    const bool done =
        args->tile ? convolve_by_winograd(&l, args->tile, args->x.data, args->packed.data, &e, y)
                   : convolve(&l, args->x.data, args->packed.data, &e, y);
    return done ? OPREG_OK : OPREG_NO_MEMORY;
}
