/* Chooses how the images meet the pooling, and shares them out. */
#include <string.h>

#include <opreg/copy.h>

#include "pooling.h"

/* Shorter rows of windows are too little work each. Larger images would leave the cache. */
enum { LONG_ROW = 24, MOST_CELLS = 8 * 1024 };

typedef struct job {
    pooling p;
    const elem *g;
    elem *out;
    opreg_view x; /* for channels that are moved: [images, channels, cells] */
} job;

static int64_t room_for_gradient(const pooling *p) {
    return room_for_row(p) + 2 * p->grid.axes[2].windows * p->inner;
}

static void forward(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    elem *spare = opreg_task_scratch(j->p.call, room_for_row(&j->p), ELEM_BYTES);
    if (spare)
        pool_rows(&j->p, begin, end, j->out, spare);
}

static void backward(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    elem *spare = opreg_task_scratch(j->p.call, room_for_gradient(&j->p), ELEM_BYTES);
    if (spare)
        spread_images(&j->p, begin, end, j->g, j->out, spare);
}

static void move_last(const elem *from, int64_t channels, int64_t apart, int64_t cells,
                      int64_t step, elem *to) {
    opreg_copy_box(&(opreg_box){1, cells, channels, to, 0, SIDE_BY_SIDE, from, 0, step, apart});
}

static void move_back(const elem *from, int64_t channels, int64_t cells, elem *to) {
    opreg_copy_box(&(opreg_box){1, channels, cells, to, 0, cells, from, 0, 1, SIDE_BY_SIDE});
}

/* An item is a few channels of one image, which are moved last and afterwards back. */
static void side_by_side(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    pooling p = j->p;
    const int64_t cells = p.grid.cells, windows = p.grid.windows, channels = j->x.shape[1];
    const int64_t across = ceil_div(channels, SIDE_BY_SIDE), *step = j->x.strides;
    elem *x = opreg_task_scratch(
        p.call, (2 * cells + windows) * SIDE_BY_SIDE + room_for_gradient(&p), ELEM_BYTES);
    for (int64_t item = begin; x && item < end; item++) {
        elem *dx = x + cells * SIDE_BY_SIDE, *y = dx + cells * SIDE_BY_SIDE,
             *spare = y + windows * SIDE_BY_SIDE;
        const int64_t image = item / across, first = item % across * SIDE_BY_SIDE,
                      at = image * channels + first;
        const int64_t n = min64(SIDE_BY_SIDE, channels - first);
        if (n < SIDE_BY_SIDE)
            memset(x, 0, (2 * cells + windows) * SIDE_BY_SIDE * ELEM_BYTES);
        p.x = x;
        if (j->x.data)
            move_last((const elem *)j->x.data + image * step[0] + first * step[1], n, step[1],
                      cells, step[2], x);
        if (j->g) {
            move_last(j->g + at * windows, n, windows, windows, 1, y);
            spread_images(&p, 0, 1, y, dx, spare);
            move_back(dx, n, cells, j->out + at * cells);
        } else {
            pool_rows(&p, 0, p.grid.axes[0].windows * p.grid.axes[1].windows, y, spare);
            move_back(y, n, windows, j->out + at * windows);
        }
    }
}

static bool is_dense(opreg_view v) {
    v = opreg_merge(v);
    return v.rank == 1 && v.strides[0] == 1;
}

/* Returns NULL if memory ran out. */
static const elem *dense(const opreg_call *call, const opreg_tensor *t) {
    elem *copy = is_dense(opreg_view_of(t)) ? t->data : opreg_scratch(call, t->size, ELEM_BYTES);
    if (copy && copy != t->data)
        opreg_copy_view(call, opreg_view_of(t), copy);
    return copy;
}

/* Returns x as [images, channels, cells] if it is stored with its channels last, or else no data.
 */
static opreg_view stored_last(const opreg_tensor *x, int64_t cells) {
    int order[OPREG_MAX_RANK] = {0, 2, 3, 4};
    order[x->rank - 1] = 1;
    const int64_t channels = x->shape[1];
    const bool is_last =
        channels >= SIDE_BY_SIDE / 2 && is_dense(opreg_permute(opreg_view_of(x), order));
    return (opreg_view){is_last ? x->data : NULL,
                        OPREG_ELEM,
                        3,
                        {x->shape[0], channels, cells},
                        {channels * cells, 1, channels}};
}

bool pool_images(pooling p, bool channels_first, const opreg_tensor *x, const opreg_tensor *g,
                 elem *out) {
    const window_axis *a = p.grid.axes;
    const int64_t cells = p.grid.cells, channels = x->shape[channels_first ? 1 : x->rank - 1];
    const bool reads_x = !g || p.kind == POOL_MAX || p.kind == POOL_PNORM;
    p.images = x->shape[0] * (channels_first ? channels : 1),
    p.inner = channels_first ? 1 : channels;
    job j = {p, g ? dense(p.call, g) : NULL, out, stored_last(x, cells)};
    const bool can_move =
        channels_first && cells && p.grid.windows && cells + p.grid.windows <= 2 * MOST_CELLS;
    if (!can_move || !reads_x)
        j.x.data = NULL;
    if ((g && !j.g) || (reads_x && !j.x.data && !(j.p.x = dense(p.call, x))))
        return false;
    const bool is_slow = a[2].windows < LONG_ROW || g;
    j.p.is_wide = p.inner >= SIDE_BY_SIDE;
    if (j.x.data || (can_move && is_slow && p.images >= SIDE_BY_SIDE / 2)) {
        if (!j.x.data)
            j.x = (opreg_view){(char *)j.p.x, OPREG_ELEM, 3, {1, p.images, cells}, {0, cells, 1}};
        j.p.inner = SIDE_BY_SIDE, j.p.is_wide = true;
        opreg_parallel_for(p.call, j.x.shape[0] * ceil_div(j.x.shape[1], SIDE_BY_SIDE),
                           8 * 64 * cells, side_by_side, &j);
    } else if (g) {
        opreg_parallel_for(p.call, p.images, 8 * cells * p.inner * ELEM_BYTES, backward, &j);
    } else {
        const int64_t cost =
            (2 * a[2].cells * p.inner + 64) * min64(a[1].taps, a[1].cells) * ELEM_BYTES;
        opreg_parallel_for(p.call, p.images * a[0].windows * a[1].windows, cost, forward, &j);
    }
    return true;
}
