/* Reads and writes a tile at a time, so that a kernel sees adjacent values of type `elem` whatever
 * the strides and dtype of its tensors. A buffer has room for n elements. */
#ifndef OPREG_TILE_H
#define OPREG_TILE_H

#include "variant.h"
#include "view.h"

/* Returns positions [start, start + n) of a merged view: where they lie if they can be used there,
 * and otherwise in the buffer. Floats become integers by truncating and saturating; NaN gives 0. */
#define read_tile VARIANT(read)
const elem *read_tile(const view *v, int64_t start, int64_t n, elem *buffer);

/* The same for a mask or condition of any dtype, as bytes that are 0 or 1. */
const bool *VARIANT_FOR(BOOL, read)(const view *v, int64_t start, int64_t n, bool *buffer);
static inline const uint8_t *read_flags(const view *v, int64_t start, int64_t n, uint8_t *buffer) {
    return (const uint8_t *)VARIANT_FOR(BOOL, read)(v, start, n, (bool *)buffer);
}

/* Stores values in a row-major tensor whose dtype is elem's, or float16 if elem is float. */
#define write_tile VARIANT(write_tile)
void write_tile(const opreg_tensor *to, int64_t start, int64_t n, const elem *values);

#endif
