/* Copies elements without looking at them, so any dtype of the right width will do. */
#ifndef OPREG_COPY_H
#define OPREG_COPY_H

#include <opreg/elem.h>
#include <opreg/view.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Planes of rows of columns. Steps are in elements. Columns are adjacent in `to`; a step of 0 in
 * `from` repeats. The two must not overlap. */
typedef struct opreg_box {
    int64_t planes, rows, columns;
    void *to;
    int64_t to_plane, to_row;
    const void *from;
    int64_t from_plane, from_row, from_column;
} opreg_box;

#define OPREG_EACH_WIDTH_(name)                                                                    \
    OPREG_HELPER_FOR_(UINT8, name), OPREG_HELPER_FOR_(UINT16, name),                               \
        OPREG_HELPER_FOR_(UINT32, name), OPREG_HELPER_FOR_(UINT64, name)
typedef void opreg_box_copier_(const opreg_box *b);
typedef void opreg_gatherer_(const opreg_view *v, int64_t start, int64_t n, void *to);
typedef void opreg_view_copier_(const opreg_call *call, const opreg_view *from, void *to);
opreg_box_copier_ OPREG_EACH_WIDTH_(opreg_copy_box);
opreg_gatherer_ OPREG_EACH_WIDTH_(opreg_gather);
opreg_view_copier_ OPREG_EACH_WIDTH_(opreg_copy_view);

/* Copies a box of `elem`. */
static inline void opreg_copy_box(const opreg_box *b) {
    static opreg_box_copier_ *const by_width[] = {OPREG_EACH_WIDTH_(opreg_copy_box)};
    by_width[__builtin_ctz(OPREG_ELEM_BYTES)](b);
}

/* Copies positions [start, start + n) of a merged view to adjacent elements. */
static inline void opreg_gather(const opreg_view *v, int64_t start, int64_t n, void *to) {
    static opreg_gatherer_ *const by_width[] = {OPREG_EACH_WIDTH_(opreg_gather)};
    by_width[__builtin_ctz(opreg_width(v->dtype))](v, start, n, to);
}

/* Copies the whole sequence of a view to adjacent elements, on all threads. */
static inline void opreg_copy_view(const opreg_call *call, opreg_view from, void *to) {
    static opreg_view_copier_ *const by_width[] = {OPREG_EACH_WIDTH_(opreg_copy_view)};
    by_width[__builtin_ctz(opreg_width(from.dtype))](call, &from, to);
}

#ifdef __cplusplus
}
#endif

#endif
