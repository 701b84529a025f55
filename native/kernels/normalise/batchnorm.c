#include <opreg/tile.h>

#include "../common/scalar.h"

OPREG_NO_AVX512;

static void scale_tile(opreg_tile t) {
    elem *out = t.out;
    const elem epsilon = *(const elem *)t.context;
    for (int64_t i = 0; i < t.n; i++)
        out[i] = t.in[1][i] / MATH(sqrt)(t.in[0][i] + epsilon);
}

static void normalise_tile(opreg_tile t) {
    elem *out = t.out;
    const elem *x = t.in[0], *mean = t.in[1], *scale = t.in[2], *beta = t.in[3];
#pragma omp simd
    for (int64_t i = 0; i < t.n; i++)
        out[i] = (x[i] - mean[i]) * scale[i] + beta[i];
}

/* A parameter as it broadcasts against x; if it is absent, one value for all. */
static opreg_view parameter(const batchnorm_args *args, const opreg_tensor *t,
                            const elem *otherwise) {
    if (!t->data)
        return opreg_dense_view(otherwise, OPREG_ELEM, 0, NULL);
    const opreg_view v = opreg_view_of(t);
    return args->axes.count == 1 ? opreg_along(v, args->axes.items[0], args->x.rank) : v;
}

static int batchnorm_kernel(const opreg_call *call, const batchnorm_args *args) {
    static const elem zero = 0, one = 1;
    const elem epsilon = (elem)args->epsilon;
    const opreg_view variance = parameter(args, &args->variance, NULL);
    elem *data = opreg_scratch(call, args->variance.size, ELEM_BYTES);
    if (!data)
        return OPREG_NO_MEMORY;
    const opreg_view scales = opreg_dense_view(data, OPREG_ELEM, variance.rank, variance.shape);
    const opreg_tensor out = {data,        scales.shape,       scales.strides, args->variance.size,
                              scales.rank, .dtype = OPREG_ELEM};
    opreg_map_tiles(call, &out,
                    &(opreg_map){scale_tile,
                                 {variance, parameter(args, &args->gamma, &one)},
                                 .context = &epsilon});
    const opreg_map m = {normalise_tile,
                         .in = {opreg_view_of(&args->x), parameter(args, &args->mean, NULL), scales,
                                parameter(args, &args->beta, &zero)}};
    return opreg_map_tiles(call, &args->y, &m);
}
