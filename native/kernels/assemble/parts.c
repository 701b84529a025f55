/* Copies one stretch of an axis after another, each to an output of its own. */
#include <opreg/copy.h>

#include "../common/basics.h"

OPREG_NO_AVX512;

/* An output that lacks the axis takes one cell of it. */
static int cut(const opreg_call *call, const opreg_tensor *x, int64_t axis, opreg_tensors ys) {
    opreg_view v = opreg_view_of(x);
    for (const opreg_tensor *y = ys.items; y < ys.items + ys.count; y++) {
        v.shape[axis] = y->rank < x->rank ? 1 : y->shape[axis];
        if (y->size)
            opreg_copy_view(call, v, y->data);
        v.data += v.shape[axis] * v.strides[axis] * ELEM_BYTES;
    }
    return OPREG_OK;
}

static int unstack_kernel(const opreg_call *call, const unstack_args *args) {
    return cut(call, &args->x, args->axis, args->ys);
}

static int split_kernel(const opreg_call *call, const split_args *args) {
    return cut(call, &args->x, args->axis, args->ys);
}

static int split_v_kernel(const opreg_call *call, const split_v_args *args) {
    return cut(call, &args->x, args->axis, args->ys);
}
