/* The two halves of a convolution whose weights are packed once. Only a prepared graph calls them.
 */
#include "winograd.h"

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

static int packed_conv_kernel(const opreg_call *call, const packed_conv_args *args) {
    const layer l = LAYER_OF(args, args->groups);
    const window_axis *a = l.grid.axes;
    const epilogue e = {
        args->scale.data,  args->bias.data,
        args->addend.data, args->slope != 1 || args->low != LOWEST || args->high != HIGHEST,
        (elem)args->slope, (elem)args->low,
        (elem)args->high};
    if (args->tile &&
        convolve_tiles(&l, args->tile, args->x.data, args->packed.data, &e, args->y.data))
        return OPREG_OK;
    const target y = dense_target(args->y.data, a[0].windows, a[1].windows, a[2].windows);
    return convolve(&l, args->x.data, args->tile ? NULL : args->packed.data, &e, y)
               ? OPREG_OK
               : OPREG_NO_MEMORY;
}
