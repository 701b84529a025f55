/* Ops whose result is a copy of some view of x. */
#include <opreg/copy.h>

#include "../common/basics.h"

OPREG_NO_AVX512;

static int copy_as_it_is(const opreg_call *call) {
    opreg_copy_view(call, opreg_view_of(call->inputs), call->outputs->data);
    return OPREG_OK;
}

static int reshape_kernel(const opreg_call *call, const reshape_args *args) {
    return (void)args, copy_as_it_is(call);
}

static int flatten_kernel(const opreg_call *call, const flatten_args *args) {
    return (void)args, copy_as_it_is(call);
}

static int squeeze_kernel(const opreg_call *call, const squeeze_args *args) {
    return (void)args, copy_as_it_is(call);
}

static int unsqueeze_kernel(const opreg_call *call, const unsqueeze_args *args) {
    return (void)args, copy_as_it_is(call);
}

static int bitcast_kernel(const opreg_call *call, const bitcast_args *args) {
    return (void)args, copy_as_it_is(call);
}

static int permute_kernel(const opreg_call *call, const permute_args *args) {
    int order[OPREG_MAX_RANK];
    for (int axis = 0; axis < args->x.rank; axis++)
        order[axis] = (int)args->source.items[axis];
    opreg_copy_view(call, opreg_permute(opreg_view_of(&args->x), order), args->y.data);
    return OPREG_OK;
}

static int slice_kernel(const opreg_call *call, const slice_args *args) {
    opreg_view v = opreg_view_of(&args->x);
    for (int axis = 0; axis < v.rank; axis++) {
        v.data += args->first.items[axis] * v.strides[axis] * ELEM_BYTES;
        v.shape[axis] = args->y.shape[axis];
        v.strides[axis] *= v.shape[axis] > 1 ? args->every.items[axis] : 0;
    }
    opreg_copy_view(call, v, args->y.data);
    return OPREG_OK;
}
