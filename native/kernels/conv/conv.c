/* The convolution ops. Each describes its layer, and has its images' channels moved last. */
#include <opreg/copy.h>
#include <opreg/fold.h>

#include "layer.h"

OPREG_WITH_SOURCE("adjoints.c");

enum { GROUP_SIZE = 256 * OPREG_TILE };

/* A batch of images, and the same with its channels last: itself, or scratch. */
typedef struct images {
    elem *given, *last;
    int64_t batch, channels, pixels;
} images;

static images images_of(const layer *l, const elem *data, int64_t format, int64_t per_group,
                        int64_t pixels) {
    images i = {(elem *)data, (elem *)data, l->batch, l->groups * per_group, pixels};
    if (format == CHANNELS_FIRST && i.channels > 1 && pixels > 1)
        i.last = opreg_scratch(l->call, i.batch * i.channels * pixels, ELEM_BYTES);
    return i;
}

static images cells_of(const layer *l, const elem *data, int64_t format) {
    return images_of(l, data, format, l->inputs, l->grid.cells);
}

static images windows_of(const layer *l, const elem *data, int64_t format) {
    return images_of(l, data, format, l->outputs, l->grid.windows);
}

static void skip(images *i, int64_t elements) {
    if (i->last == i->given)
        i->last += elements;
    i->given += elements;
}

static void transpose(const layer *l, const elem *from, int64_t rows, int64_t columns, elem *to) {
    if (from && to && from != to) {
        opreg_view v = {
            (char *)from, OPREG_ELEM, 3, {l->batch, columns, rows}, {rows * columns, 1, columns}};
        opreg_copy_view(l->call, v, to);
    }
}

static const elem *fetch(const layer *l, images i) {
    transpose(l, i.given, i.channels, i.pixels, i.last);
    return i.last;
}

static int deliver(const layer *l, images i, bool made) {
    if (made)
        transpose(l, i.last, i.pixels, i.channels, i.given);
    return made ? OPREG_OK : OPREG_NO_MEMORY;
}

/* A large batch goes a few images at a time, so that their copies stay small and in the cache. */
static int forward(layer l, int64_t format, const elem *x, const elem *bias, elem *y) {
    const window_axis *a = l.grid.axes;
    const int64_t batch = l.batch, read = l.groups * l.inputs * l.grid.cells,
                  written = l.groups * l.outputs * l.grid.windows;
    const int64_t weights = panels_of(&l) * l.grid.taps * l.inputs * PANEL;
    if (format == CHANNELS_FIRST)
        l.batch = min64(batch, max64(GROUP_SIZE, 4 * weights) / max64(read, written) + 1);
    images in = cells_of(&l, x, format), out = windows_of(&l, y, format);
    elem *packed = opreg_scratch(l.call, weights, ELEM_BYTES);
    if (!in.last || !out.last || !packed)
        return OPREG_NO_MEMORY;
    pack_filter(&l, packed);
    for (int64_t left = batch; left; left -= l.batch) {
        l.batch = min64(l.batch, left);
        const target to = dense_target(out.last, a[0].windows, a[1].windows, a[2].windows);
        if (!convolve(&l, fetch(&l, in), packed, &(epilogue){.bias = bias}, to))
            return OPREG_NO_MEMORY;
        deliver(&l, out, true);
        skip(&in, l.batch * read);
        skip(&out, l.batch * written);
    }
    return OPREG_OK;
}

/* Here g has its channels last already. */
static int backward(layer l, int64_t format, const elem *g, const elem *bias, elem *dx) {
    const images out = cells_of(&l, dx, format);
    return deliver(&l, out, g && out.last && convolve_back(&l, g, bias, out.last));
}

/* Writes dw, and dx and dbias unless they are NULL. */
static int gradients(layer l, int64_t format, const elem *x, const elem *g, elem *dx, elem *dw,
                     elem *dbias) {
    x = fetch(&l, cells_of(&l, x, format));
    g = fetch(&l, windows_of(&l, g, format));
    if (!x || !g || (dx && backward(l, format, g, NULL, dx) != OPREG_OK))
        return OPREG_NO_MEMORY;
    l.w.data = dw;
    correlate(&l, x, g);
    const int64_t shape[] = {l.batch * l.grid.windows, l.groups * l.outputs};
    const opreg_slices s =
        opreg_slices_of(opreg_dense_view(g, OPREG_ELEM, 2, shape), (opreg_view){0}, 1);
    const bool done = !dbias || !shape[1] ||
                      opreg_fold(l.call, &s, OPREG_FOLD_SUM, (opreg_fold_options){0}, dbias);
    return done ? OPREG_OK : OPREG_NO_MEMORY;
}

/* ND4J's depthwise weights have the groups on their I axis. */
static layer depthwise(layer dense) {
    layer l = {dense.call, dense.batch, dense.inputs, 1, dense.outputs, dense.grid, dense.w};
    l.w.group = dense.w.input;
    return l;
}

static int conv_kernel(const opreg_call *call, const conv_args *args) {
    const layer l = LAYER_OF(args, args->groups);
    return forward(l, args->data_format, args->x.data, args->bias.data, args->y.data);
}

static int conv_weights_bp_kernel(const opreg_call *call, const conv_weights_bp_args *args) {
    const layer l = LAYER_OF(args, args->groups);
    return gradients(l, args->data_format, args->x.data, args->g.data, NULL, args->dw.data, NULL);
}

static int conv_transpose_kernel(const opreg_call *call, const conv_transpose_args *args) {
    const layer l = LAYER_OF(args, args->groups);
    const elem *x = fetch(&l, windows_of(&l, args->x.data, args->data_format));
    return backward(l, args->data_format, x, args->bias.data, args->y.data);
}

/* As a body, this would move the channels of g once for each gradient. */
static int conv2d_bp_kernel(const opreg_call *call, const conv2d_bp_args *args) {
    return gradients(LAYER_OF(args, 1), args->data_format, args->x.data, args->g.data,
                     args->dx.data, args->dw.data, args->dbias.data);
}

static int depthwise_conv2d_kernel(const opreg_call *call, const depthwise_conv2d_args *args) {
    const layer l = depthwise(LAYER_OF(args, 1));
    return forward(l, args->data_format, args->x.data, args->bias.data, args->y.data);
}

static int depthwise_conv2d_bp_kernel(const opreg_call *call,
                                      const depthwise_conv2d_bp_args *args) {
    return gradients(depthwise(LAYER_OF(args, 1)), args->data_format, args->x.data, args->g.data,
                     args->dx.data, args->dw.data, args->dbias.data);
}
