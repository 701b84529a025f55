/* The one walker for elementwise work: it broadcasts, converts and threads. */
#ifndef OPREG_MAP_H
#define OPREG_MAP_H

#include "tile.h"

enum { MAX_OPERANDS = 4 };

/* n results to compute. `out` may be in[0] itself, so a loop over a tile is marked `omp simd`:
 * that promises what `restrict` would, that no iteration reads what another writes. */
typedef struct tile {
    void *out; /* elem, or bool if that is the output's dtype */
    const elem *in[MAX_OPERANDS];
    const uint8_t *flags;
    int64_t n;
    const void *context;
    unsigned single; /* bit i: operand i has one value for the whole tile, and only that is there */
} tile;

typedef struct map {
    void (*compute)(tile t);
    view in[MAX_OPERANDS]; /* those without data are passed over, as is `flags` */
    view flags;
    const void *context;
    bool takes_singles;
} map;

/* Computes the output from operands that broadcast to its shape. If it has no data, the results are
 * dropped: a kernel can look for a fault that way before it writes anything. */
#define map_tiles VARIANT(map_tiles)
int map_tiles(const opreg_call *call, const opreg_tensor *out, const map *m);

#endif
