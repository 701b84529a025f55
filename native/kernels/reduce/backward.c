/* The gradients of the reductions and of global pooling. */
#include <opreg/copy.h>

#include "../common/powers.h"
#include "extreme.h"
#include "statistics.h"

OPREG_NO_AVX512;

typedef struct gradient {
    const opreg_call *call;
    const opreg_tensor *x, *dx;
    opreg_view g; /* broadcasts against x */
    opreg_view mask;
    opreg_axes axes;
} gradient;

static gradient begin(const opreg_call *call, const opreg_tensor *x, const opreg_tensor *g,
                      const opreg_tensor *mask, opreg_ints axes, const opreg_tensor *dx) {
    gradient d = {call, x, dx, opreg_view_of(g), .axes = opreg_axes_of(axes)};
    if (g->rank < x->rank)
        d.g = opreg_expand(d.g, d.axes);
    if (mask)
        d.mask = opreg_view_of(mask);
    return d;
}

static opreg_slices slices_of_x(const gradient *d) {
    return opreg_slices_of(opreg_view_of(d->x), d->mask, d->axes);
}

static opreg_view per_slice(const gradient *d, const elem *values) {
    return opreg_per_slice(values, OPREG_ELEM, d->x->rank, d->x->shape, d->axes);
}

/* Cells are dropped by selection, so whatever was computed for them does not matter. */
static void drop_masked(opreg_tile t) {
    elem *restrict dx = t.out;
    for (int64_t i = 0; t.flags && i < t.n; i++)
        dx[i] = t.flags[i] ? dx[i] : 0;
}

static void share_tile(opreg_tile t) {
    elem *restrict dx = t.out;
    const elem *g = t.in[0];
    for (int64_t i = 0; i < t.n; i++)
        dx[i] = g[i];
    drop_masked(t);
}

static void quotient_tile(opreg_tile t) {
    elem *restrict out = t.out;
    const elem *g = t.in[0], *counts = t.in[1];
    for (int64_t i = 0; i < t.n; i++)
        out[i] = g[i] / counts[i];
}

/* g * sign(x) * (|x| / norm)^(p - 1), and 0 where x is 0. */
static void norm_tile(opreg_tile t) {
    _Alignas(64) elem ratios[OPREG_TILE];
    const int64_t p = *(const int64_t *)t.context;
    elem *restrict dx = t.out;
    const elem *g = t.in[0], *x = t.in[1], *norms = t.in[2];
    if (p > 1) {
        for (int64_t i = 0; i < t.n; i++)
            ratios[i] = x[i] / norms[i];
        raise_magnitudes(dx, ratios, t.n, p - 1);
    }
    for (int64_t i = 0; i < t.n; i++) {
        elem value = g[i] * sign_of(x[i]) * (p > 1 ? dx[i] : 1);
        dx[i] = x[i] == 0 ? 0 : value;
    }
    drop_masked(t);
}

static int sum_gradient(gradient d) {
    if (d.mask.data || d.g.dtype != d.dx->dtype)
        return opreg_map_tiles(d.call, d.dx,
                               &(opreg_map){share_tile, .in = {d.g}, .flags = d.mask});
    opreg_copy_view(d.call, opreg_broadcast(d.g, d.dx->rank, d.dx->shape), d.dx->data);
    return OPREG_OK;
}

/* Divides g by a value for each slice. Returns false if memory ran out. */
static bool divide_g(gradient *d, opreg_view divisors) {
    opreg_tensor shares = {.size = 1, .rank = d->g.rank, .shape = d->g.shape, .dtype = OPREG_ELEM};
    for (int axis = 0; axis < d->g.rank; axis++)
        shares.size *= d->g.shape[axis];
    shares.data = opreg_scratch(d->call, shares.size, ELEM_BYTES);
    if (!shares.data || !divisors.data)
        return false;
    opreg_map_tiles(d->call, &shares, &(opreg_map){quotient_tile, .in = {d->g, divisors}});
    d->g = per_slice(d, shares.data);
    return true;
}

static int mean_gradient(gradient d) {
    return divide_g(&d, count_cells(d.call, d.x, d.mask, d.axes)) ? sum_gradient(d)
                                                                  : OPREG_NO_MEMORY;
}

static int extreme_gradient(gradient d, opreg_fold_kind kind) {
    opreg_slices s = slices_of_x(&d);
    opreg_view marks = opreg_merge(d.g);
    return mark_extremes(d.call, &s, kind, &marks, d.dx);
}

/* Puts a slice's peak in place of an unsteady norm, and divides the rest out of g. */
static bool steady_norms(gradient *d, const opreg_slices *s, int64_t p, elem *norms) {
    const int64_t count = s->outer * s->inner;
    uint8_t *marked = opreg_scratch(d->call, count, 1), any = 0;
    for (int64_t i = 0; marked && i < count; i++)
        any |= marked[i] = is_unsteady(norms[i], p);
    if (!any)
        return marked;
    elem *peaks = opreg_scratch(d->call, count, 2 * ELEM_BYTES);
    if (!peaks || !fold_scaled(d->call, s, p, marked, peaks, peaks + count))
        return false;
    elem *rest = peaks + count;
    for (int64_t i = 0; i < count; i++) {
        norms[i] = marked[i] ? peaks[i] : norms[i];
        rest[i] = marked[i] ? rest[i] / root(rest[i], p) : 1;
    }
    return divide_g(d, per_slice(d, rest));
}

static int norm_gradient(gradient d, int64_t p) {
    opreg_view norms = {0};
    if (p > 1) {
        opreg_slices s = slices_of_x(&d);
        elem *values = opreg_scratch(d.call, s.outer * s.inner, ELEM_BYTES);
        if (!values || !take_norms(d.call, &s, p, values) || !steady_norms(&d, &s, p, values))
            return OPREG_NO_MEMORY;
        norms = per_slice(&d, values);
    }
    opreg_map m = {norm_tile, .in = {d.g, opreg_view_of(d.x), norms}, .flags = d.mask,
                   .context = &p};
    return opreg_map_tiles(d.call, d.dx, &m);
}

static int reduce_sum_bp_kernel(const opreg_call *call, const reduce_sum_bp_args *args) {
    return sum_gradient(begin(call, &args->x, &args->g, NULL, args->axes, &args->dx));
}

static int reduce_mean_bp_kernel(const opreg_call *call, const reduce_mean_bp_args *args) {
    return mean_gradient(begin(call, &args->x, &args->g, NULL, args->axes, &args->dx));
}

static int reduce_max_bp_kernel(const opreg_call *call, const reduce_max_bp_args *args) {
    return extreme_gradient(begin(call, &args->x, &args->g, NULL, args->axes, &args->dx),
                            OPREG_FOLD_MAX);
}

static int reduce_min_bp_kernel(const opreg_call *call, const reduce_min_bp_args *args) {
    return extreme_gradient(begin(call, &args->x, &args->g, NULL, args->axes, &args->dx),
                            OPREG_FOLD_MIN);
}

static int reduce_norm1_bp_kernel(const opreg_call *call, const reduce_norm1_bp_args *args) {
    return norm_gradient(begin(call, &args->x, &args->g, NULL, args->axes, &args->dx), 1);
}

static int reduce_norm2_bp_kernel(const opreg_call *call, const reduce_norm2_bp_args *args) {
    return norm_gradient(begin(call, &args->x, &args->g, NULL, args->axes, &args->dx), 2);
}

static int global_pool_bp_kernel(const opreg_call *call, const global_pool_bp_args *args) {
    gradient d = begin(call, &args->x, &args->g, &args->mask, args->axes, &args->dx);
    switch (args->pooling_type) {
    case GLOBAL_POOL_BP_POOLING_TYPE_MAX:
        return extreme_gradient(d, OPREG_FOLD_MAX);
    case GLOBAL_POOL_BP_POOLING_TYPE_AVG:
        return mean_gradient(d);
    case GLOBAL_POOL_BP_POOLING_TYPE_SUM:
        return sum_gradient(d);
    default:
        return norm_gradient(d, args->pnorm);
    }
}
