/* Copies elements without looking at them, so there is one build for each width. */
#ifndef OPREG_MOVE_H
#define OPREG_MOVE_H

#include "variant.h"
#include "view.h"

/* Planes of rows of columns. Steps are in elements. Columns are adjacent in `to`; a step of 0 in
 * `from` repeats. The two must not overlap. */
typedef struct box {
    int64_t planes, rows, columns;
    void *to;
    int64_t to_plane, to_row;
    const void *from;
    int64_t from_plane, from_row, from_column;
} box;

typedef void box_function(const box *b);
box_function VARIANT_FOR(UINT8, move_box), VARIANT_FOR(UINT16, move_box);
box_function VARIANT_FOR(UINT32, move_box), VARIANT_FOR(UINT64, move_box);

/* Copies a box of `elem`, or of elements of some other width. */
#define copy_box VARIANT_FOR(ELEM_BITS_NAME, move_box)
static inline void copy_box_of(int width, const box *b) {
    static box_function *const by_width[] = {[1] = VARIANT_FOR(UINT8, move_box),
                                             [2] = VARIANT_FOR(UINT16, move_box),
                                             [4] = VARIANT_FOR(UINT32, move_box),
                                             [8] = VARIANT_FOR(UINT64, move_box)};
    by_width[width](b);
}

typedef void gather_function(const view *v, int64_t start, int64_t n, void *to);
gather_function VARIANT_FOR(UINT8, gather), VARIANT_FOR(UINT16, gather);
gather_function VARIANT_FOR(UINT32, gather), VARIANT_FOR(UINT64, gather);

/* Copies positions [start, start + n) of a merged view to adjacent elements. */
static inline void gather(const view *v, int64_t start, int64_t n, void *to) {
    static gather_function *const by_width[] = {[1] = VARIANT_FOR(UINT8, gather),
                                                [2] = VARIANT_FOR(UINT16, gather),
                                                [4] = VARIANT_FOR(UINT32, gather),
                                                [8] = VARIANT_FOR(UINT64, gather)};
    by_width[opreg_width(v->dtype)](v, start, n, to);
}

/* Copies the whole sequence of a view to adjacent elements, on all threads. */
#define copy_view VARIANT_FOR(UINT8, copy_view)
void copy_view(const opreg_call *call, view from, void *to);

#endif
