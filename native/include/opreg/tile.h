/* Reads and writes a tile at a time, so that a kernel sees adjacent values of type `elem` whatever
 * the strides and dtype of its tensors. A buffer has room for n elements. opreg_map_tiles
 * does all of that for elementwise work, and broadcasts and threads it too. */
#ifndef OPREG_TILE_H
#define OPREG_TILE_H

#include <opreg/elem.h>
#include <opreg/view.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Returns positions [start, start + n) of a merged view: where they lie if they can be used there,
 * and otherwise in the buffer. Floats become integers by truncating and saturating; NaN gives 0. */
#define opreg_read_tile OPREG_HELPER_(opreg_read)
const elem *opreg_read_tile(const opreg_view *v, int64_t start, int64_t n, elem *buffer);

/* The same for a mask or condition of any dtype, as bytes that are 0 or 1. */
const bool *OPREG_HELPER_FOR_(BOOL, opreg_read)(const opreg_view *v, int64_t start, int64_t n,
                                                bool *buffer);
static inline const uint8_t *opreg_read_flags(const opreg_view *v, int64_t start, int64_t n,
                                              uint8_t *buffer) {
    return (const uint8_t *)OPREG_HELPER_FOR_(BOOL, opreg_read)(v, start, n, (bool *)buffer);
}

/* The same for indices of any integer dtype. */
const int64_t *OPREG_HELPER_FOR_(INT64, opreg_read)(const opreg_view *v, int64_t start, int64_t n,
                                                    int64_t *buffer);
static inline const int64_t *opreg_read_indices(const opreg_view *v, int64_t start, int64_t n,
                                                int64_t *buffer) {
    return OPREG_HELPER_FOR_(INT64, opreg_read)(v, start, n, buffer);
}

/* Stores values in a row-major tensor whose dtype is elem's, or one of 16 bits if elem is float. */
#define opreg_write_tile OPREG_HELPER_(opreg_write_tile)
void opreg_write_tile(const opreg_tensor *to, int64_t start, int64_t n, const elem *values);

enum { OPREG_MAX_OPERANDS = 4 };

/* n results to compute. `out` may be in[0] itself, so a loop over a tile is marked `omp simd`:
 * that promises what `restrict` would, that no iteration reads what another writes. */
typedef struct opreg_tile {
    void *out; /* elem, or bool if that is the output's dtype */
    const elem *in[OPREG_MAX_OPERANDS];
    const uint8_t *flags;
    int64_t n;
    const void *context;
    unsigned single; /* bit i: operand i has one value for the whole tile, and only that is there */
} opreg_tile;

/* `takes_singles` lets an operand that is the same all through a tile come as one value. */
typedef struct opreg_map {
    void (*compute)(opreg_tile t);
    opreg_view in[OPREG_MAX_OPERANDS]; /* those without data are passed over, as is `flags` */
    opreg_view flags;
    const void *context;
    bool takes_singles;
} opreg_map;

/* Computes the output from operands that broadcast to its shape. If it has no data, the results are
 * dropped: a kernel can look for a fault that way before it writes anything. */
#define opreg_map_tiles OPREG_HELPER_(opreg_map_tiles)
int opreg_map_tiles(const opreg_call *call, const opreg_tensor *out, const opreg_map *m);

#ifdef __cplusplus
}
#endif

#endif
