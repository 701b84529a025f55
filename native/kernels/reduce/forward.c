/* The reductions, global pooling, ismax, argmax and argmin. */
#include <opreg/copy.h>
#include <opreg/tile.h>

#include "../common/basics.h"
#include "extreme.h"
#if OPREG_ELEM_IS_FLOAT
#include "statistics.h"
#endif

OPREG_NO_AVX512;

/* A smaller tensor is read in any order sooner than its axes are sorted. */
enum { LEAST_REORDERED = 256 };

/* A reduction under way. Totals build up in y itself, unless it has another dtype or order. */
typedef struct reduction {
    const opreg_call *call;
    const opreg_tensor *x, *y;
    opreg_view mask;
    opreg_axes axes;
    opreg_slices s;
    opreg_view order; /* of y's elements among the totals */
    elem *totals;
} reduction;

static int64_t reach_of(const opreg_view *v, int axis) {
    const int64_t step = v->strides[axis];
    return step && v->shape[axis] > 1 ? max64(step, -step) : INT64_MAX;
}

/* Returns the slices with the axes in the order that they have in memory, and sets `order`. */
static opreg_slices as_stored(opreg_view x, opreg_axes axes, opreg_view *order) {
    int sorted[OPREG_MAX_RANK], back[OPREG_MAX_RANK];
    opreg_axes moved = 0;
    for (int axis = 0; axis < x.rank; axis++) {
        int at = axis;
        for (; at && reach_of(&x, sorted[at - 1]) < reach_of(&x, axis); at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = axis;
    }
    for (int at = 0; at < x.rank; at++)
        back[sorted[at]] = at, moved |= (axes >> sorted[at] & 1) << at;
    x = opreg_permute(x, sorted);
    *order =
        opreg_merge(opreg_permute(opreg_per_slice(NULL, OPREG_ELEM, x.rank, x.shape, moved), back));
    return opreg_slices_of(x, (opreg_view){0}, moved);
}

static reduction begin(const opreg_call *call, const opreg_tensor *x, const opreg_tensor *mask,
                       opreg_ints axes, const opreg_tensor *y) {
    reduction r = {call, x, y, .axes = opreg_axes_of(axes), .totals = y->data};
    if (mask)
        r.mask = opreg_view_of(mask);
    if (r.mask.data || x->size < LEAST_REORDERED)
        r.s = opreg_slices_of(opreg_view_of(x), r.mask, r.axes);
    else
        r.s = as_stored(opreg_view_of(x), r.axes, &r.order);
    if (y->dtype != OPREG_ELEM || r.order.rank > 1)
        r.totals = opreg_scratch(call, y->size, ELEM_BYTES);
    return r;
}

static bool fold_totals(const reduction *r, opreg_fold_kind kind) {
    return r->totals && opreg_fold(r->call, &r->s, kind, (opreg_fold_options){0}, r->totals);
}

static int finish(const reduction *r, bool succeeded) {
    elem *ordered = r->totals;
    if (succeeded && r->order.rank > 1) {
        opreg_view totals = r->order;
        totals.data = (char *)r->totals;
        ordered =
            r->y->dtype == OPREG_ELEM ? r->y->data : opreg_scratch(r->call, r->y->size, ELEM_BYTES);
        if (ordered)
            opreg_copy_view(r->call, totals, ordered);
    }
    if (succeeded && ordered && ordered != r->y->data)
        opreg_write_tile(r->y, 0, r->y->size, ordered);
    return succeeded && ordered ? OPREG_OK : OPREG_NO_MEMORY;
}

static int reduce(reduction r, opreg_fold_kind kind) { return finish(&r, fold_totals(&r, kind)); }

static int reduce_sum_kernel(const opreg_call *call, const reduce_sum_args *args) {
    return reduce(begin(call, &args->x, NULL, args->axes, &args->y), OPREG_FOLD_SUM);
}

static int reduce_max_kernel(const opreg_call *call, const reduce_max_args *args) {
    return reduce(begin(call, &args->x, NULL, args->axes, &args->y), OPREG_FOLD_MAX);
}

static int reduce_min_kernel(const opreg_call *call, const reduce_min_args *args) {
    return reduce(begin(call, &args->x, NULL, args->axes, &args->y), OPREG_FOLD_MIN);
}

static int sum_to_kernel(const opreg_call *call, const sum_to_args *args) {
    return reduce(begin(call, &args->x, NULL, args->axes, &args->y), OPREG_FOLD_SUM);
}

static int ismax_kernel(const opreg_call *call, const ismax_args *args) {
    static const elem one = 1;
    opreg_slices s =
        opreg_slices_of(opreg_view_of(&args->x), (opreg_view){0}, opreg_axes_of(args->axes));
    opreg_view ones = {(char *)&one, OPREG_ELEM, 1, {s.outer * s.inner}, {0}};
    return mark_extremes(call, &s, OPREG_FOLD_MAX, &ones, &args->y);
}

static int locate(const opreg_call *call, const opreg_tensor *x, opreg_ints axes,
                  opreg_fold_kind kind, const opreg_tensor *y) {
    const opreg_axes set = opreg_axes_of(axes);
    opreg_view order = {NULL, 0, 1, {y->size}, {1}};
    /* Over several axes, the index counts in their own order. */
    const opreg_slices s = axes.count == 1 && x->size >= LEAST_REORDERED
                               ? as_stored(opreg_view_of(x), set, &order)
                               : opreg_slices_of(opreg_view_of(x), (opreg_view){0}, set);
    const int step = sizeof(int64_t) / opreg_width(y->dtype);
    int64_t *rows =
        step == 1 && order.rank == 1 ? y->data : opreg_scratch(call, y->size, sizeof *rows);
    if (!rows || !find_extremes(call, &s, kind, rows))
        return OPREG_NO_MEMORY;
    order.data = (char *)rows, order.dtype = y->dtype;
    for (int axis = 0; axis < order.rank; axis++)
        order.strides[axis] *= step; /* every index fits, so its low bytes are all of it */
    if (rows != y->data)
        opreg_copy_view(call, order, y->data);
    return OPREG_OK;
}

static int argmax_kernel(const opreg_call *call, const argmax_args *args) {
    return locate(call, &args->x, args->axes, OPREG_FOLD_MAX, &args->y);
}

static int argmin_kernel(const opreg_call *call, const argmin_args *args) {
    return locate(call, &args->x, args->axes, OPREG_FOLD_MIN, &args->y);
}

#if OPREG_ELEM_IS_FLOAT
/* Gives 0 for a slice with no cells, and otherwise its total or its mean. */
SPECIALISED void adjust_tile(opreg_tile t, bool divide) {
    elem *out = t.out;
    const elem *totals = t.in[0], *counts = t.in[1];
#pragma omp simd
    for (int64_t i = 0; i < t.n; i++) {
        elem value = divide ? totals[i] / counts[i] : totals[i];
        out[i] = counts[i] == 0 ? 0 : value;
    }
}

static void mean_or_zero_tile(opreg_tile t) { adjust_tile(t, true); }
static void total_or_zero_tile(opreg_tile t) { adjust_tile(t, false); }

/* Folds, and then has `adjust` make each result from the slice's total and its count of cells. */
static int reduce_and_count(reduction r, opreg_fold_kind kind, void (*adjust)(opreg_tile)) {
    opreg_view counts = count_cells(r.call, r.x, r.mask, r.axes);
    if (!counts.data || !fold_totals(&r, kind))
        return OPREG_NO_MEMORY;
    opreg_view totals = opreg_per_slice(r.totals, OPREG_ELEM, r.x->rank, r.x->shape, r.axes);
    opreg_tensor with_kept_dims = *r.y;
    with_kept_dims.rank = totals.rank;
    with_kept_dims.shape = totals.shape;
    with_kept_dims.strides = totals.strides;
    return opreg_map_tiles(r.call, &with_kept_dims, &(opreg_map){adjust, .in = {totals, counts}});
}

static void divide_range(const void *context, int64_t begin, int64_t end) {
    const reduction *r = context;
    const elem length = (elem)r->s.length;
    for (int64_t i = begin; i < end; i++)
        r->totals[i] /= length;
}

static int reduce_to_means(reduction r) {
    if (!fold_totals(&r, OPREG_FOLD_SUM))
        return OPREG_NO_MEMORY;
    opreg_parallel_for(r.call, r.y->size, 2 * ELEM_BYTES, divide_range, &r);
    return finish(&r, true);
}

static int reduce_to_norms(reduction r, int64_t p) {
    return finish(&r, r.totals && take_norms(r.call, &r.s, p, r.totals));
}

static int reduce_mean_kernel(const opreg_call *call, const reduce_mean_args *args) {
    return reduce_to_means(begin(call, &args->x, NULL, args->axes, &args->y));
}

static int reduce_norm1_kernel(const opreg_call *call, const reduce_norm1_args *args) {
    return reduce_to_norms(begin(call, &args->x, NULL, args->axes, &args->y), 1);
}

static int reduce_norm2_kernel(const opreg_call *call, const reduce_norm2_args *args) {
    return reduce_to_norms(begin(call, &args->x, NULL, args->axes, &args->y), 2);
}

static int global_pool_kernel(const opreg_call *call, const global_pool_args *args) {
    reduction r = begin(call, &args->x, &args->mask, args->axes, &args->y);
    const bool may_be_empty = r.mask.data || !r.s.length;
    switch (args->pooling_type) {
    case GLOBAL_POOL_POOLING_TYPE_MAX:
        return may_be_empty ? reduce_and_count(r, OPREG_FOLD_MAX, total_or_zero_tile)
                            : reduce(r, OPREG_FOLD_MAX);
    case GLOBAL_POOL_POOLING_TYPE_AVG:
        return may_be_empty ? reduce_and_count(r, OPREG_FOLD_SUM, mean_or_zero_tile)
                            : reduce_to_means(r);
    case GLOBAL_POOL_POOLING_TYPE_SUM:
        return reduce(r, OPREG_FOLD_SUM);
    default:
        return reduce_to_norms(r, args->pnorm);
    }
}
#endif
