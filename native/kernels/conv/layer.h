/* The one convolution behind every op of the family. Its images have their channels last, and are
 * read where they lie: no part of the im2col matrix is made. */
#ifndef OPREG_LAYER_H
#define OPREG_LAYER_H

#include "../product/panel.h"
#include "../windows/grid.h"

OPREG_WITH_SOURCE("direct.c");

/* With this many blocks of pixels, threads stay evenly busy on whole blocks. */
enum { ENOUGH_BLOCKS = 8 };

/* Weights in any format, by their steps. */
typedef struct filter {
    elem *data;
    int64_t group, output, input, taps[3];
} filter;

/* It maps [batch, cells, groups * inputs] to [batch, windows, groups * outputs]. */
typedef struct layer {
    const opreg_call *call;
    int64_t batch, groups, inputs, outputs;
    grid grid;
    filter w;
} layer;

/* The codes of every `weights_format`. */
enum { YXIO, OIYX, OYXI };

/* Returns the layer from C channels to O, with row-major weights in some format. */
static inline layer layer_of(const opreg_call *call, int64_t N, int64_t C, int64_t O,
                             int64_t groups, grid g, const elem *weights, int64_t format) {
    /* Weights with no elements can claim any number of taps, none of which would add anything. */
    for (int axis = 0; axis < 3 && !(C && O); axis++)
        g.axes[axis].taps = min64(g.axes[axis].taps, 1);
    count_grid(&g);
    const int64_t I = C / groups, tap = format == YXIO ? I * O : format == OIYX ? 1 : I;
    filter w = {(elem *)weights, .output = format == YXIO ? 1 : I * g.taps,
                .input = format == YXIO   ? O
                         : format == OIYX ? g.taps
                                          : 1,
                .taps = {tap * g.axes[2].taps * g.axes[1].taps, tap * g.axes[2].taps, tap}};
    w.group = O / groups * w.output;
    return (layer){call, N, groups, I, O / groups, g, w};
}

#define LAYER_OF(args, groups)                                                                     \
    layer_of(call, args->N, args->C, args->O, groups, GRID_OF(args, taps), args->w.data,           \
             args->weights_format)

/* Whether each channel is a group, so that vectors must run across groups. */
static inline bool is_depthwise(const layer *l) {
    return l->groups > 1 && l->inputs == 1 && l->outputs == 1;
}

/* The panels that the weights are packed in, each of PANEL * taps * inputs elements. */
static inline int64_t panels_of(const layer *l) {
    return is_depthwise(l) ? ceil_div(l->groups, PANEL) : l->groups * ceil_div(l->outputs, PANEL);
}

#define pack_filter OPREG_VARIANT(pack_filter)
void pack_filter(const layer *l, elem *packed);

/* Where results go: the steps, in pixels, along the batch and each axis of windows. */
typedef struct target {
    elem *data;
    int64_t image, steps[3];
} target;

static inline target dense_target(elem *data, int64_t depth, int64_t height, int64_t width) {
    return (target){data, depth * height * width, {height * width, width, 1}};
}

/* These return false if memory ran out. */
#define convolve OPREG_VARIANT(convolve)
bool convolve(const layer *l, const elem *x, const elem *packed, const epilogue *e, target y);

/* The adjoint: from [batch, windows, groups * outputs] to [batch, cells, groups * inputs]. */
#define convolve_back OPREG_VARIANT(convolve_back)
bool convolve_back(const layer *l, const elem *g, const elem *bias, elem *dx);

/* Writes the gradient of the weights to l->w. */
#define correlate OPREG_VARIANT(correlate)
void correlate(const layer *l, const elem *x, const elem *g);

#endif
