/* Winograd's F(tile x tile, 3 x 3), for a tile of 2 or 4: a quarter of the multiplications at best,
 * for some rounding error. The layer has one group, and stride and dilation 1 over two axes. */
#ifndef OPREG_WINOGRAD_H
#define OPREG_WINOGRAD_H

#include <stdatomic.h>

#include "layer.h"

OPREG_WITH_SOURCE("winograd.c");

/* Writes [panels, (tile + 2)^2, inputs, PANEL]. */
#define transform_filter OPREG_VARIANT(transform_filter)
void transform_filter(const layer *l, int64_t tile, elem *packed);

/* Says of each image whether it is spoilt: a sum was not finite, and has spread over its tile. */
#define convolve_tiles OPREG_VARIANT(convolve_tiles)
void convolve_tiles(const layer *l, int64_t tile, const elem *x, const elem *packed,
                    const epilogue *e, elem *y, atomic_bool *spoilt);

#endif
