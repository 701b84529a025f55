#include <opreg/view.h>

int opreg_width(int dtype) {
    static const int widths[] = {[OPREG_BOOL] = 1,    [OPREG_FLOAT16] = 2, [OPREG_FLOAT32] = 4,
                                 [OPREG_FLOAT64] = 8, [OPREG_INT8] = 1,    [OPREG_INT16] = 2,
                                 [OPREG_INT32] = 4,   [OPREG_INT64] = 8,   [OPREG_UINT8] = 1,
                                 [OPREG_UINT16] = 2,  [OPREG_UINT32] = 4,  [OPREG_UINT64] = 8,
                                 [OPREG_BFLOAT16] = 2};
    return widths[dtype];
}

opreg_axes opreg_axes_of(opreg_ints axes) {
    opreg_axes set = 0;
    for (int64_t i = 0; i < axes.count; i++)
        set |= 1u << axes.items[i];
    return set;
}

static void append_axis(opreg_view *v, int64_t size, int64_t stride) {
    v->shape[v->rank] = size;
    v->strides[v->rank++] = stride;
}

static opreg_view without_axes(const opreg_view *v) {
    return (opreg_view){.data = v->data, .dtype = v->dtype};
}

opreg_view opreg_view_of(const opreg_tensor *tensor) {
    opreg_view v = {.data = tensor->data, .dtype = tensor->dtype};
    for (int axis = 0; axis < tensor->rank; axis++)
        append_axis(&v, tensor->shape[axis], tensor->strides[axis]);
    return v;
}

opreg_view opreg_dense_view(const void *data, int dtype, int rank, const int64_t *shape) {
    opreg_view v = {.data = (char *)data, .dtype = dtype, .rank = rank};
    int64_t stride = 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
        v.shape[axis] = shape[axis];
        v.strides[axis] = stride;
        stride *= shape[axis];
    }
    return v;
}

opreg_view opreg_broadcast(opreg_view v, int rank, const int64_t *shape) {
    opreg_view result = without_axes(&v);
    for (int axis = 0, own = v.rank - rank; axis < rank; axis++, own++)
        append_axis(&result, shape[axis], own >= 0 && v.shape[own] != 1 ? v.strides[own] : 0);
    return result;
}

opreg_view opreg_expand(opreg_view v, opreg_axes axes) {
    opreg_view result = without_axes(&v);
    for (int own = 0; own < v.rank || axes; axes >>= 1) {
        if (axes & 1) {
            append_axis(&result, 1, 0);
        } else {
            append_axis(&result, v.shape[own], v.strides[own]);
            own++;
        }
    }
    return result;
}

opreg_view opreg_along(opreg_view v, int64_t axis, int rank) {
    return opreg_expand(v, ((1u << rank) - 1) & ~(1u << axis));
}

opreg_view opreg_permute(opreg_view v, const int *order) {
    opreg_view result = without_axes(&v);
    for (int axis = 0; axis < v.rank; axis++)
        append_axis(&result, v.shape[order[axis]], v.strides[order[axis]]);
    return result;
}

opreg_view opreg_merge(opreg_view v) {
    opreg_view result = without_axes(&v);
    for (int axis = 0; axis < v.rank; axis++) {
        int last = result.rank - 1;
        if (v.shape[axis] == 1)
            continue;
        if (last >= 0 && result.strides[last] == v.shape[axis] * v.strides[axis]) {
            result.shape[last] *= v.shape[axis];
            result.strides[last] = v.strides[axis];
        } else {
            append_axis(&result, v.shape[axis], v.strides[axis]);
        }
    }
    if (!result.rank)
        append_axis(&result, 1, 1);
    return result;
}

bool opreg_is_transposed(const opreg_view *v) {
    const int last = v->rank - 1;
    for (int axis = 0; axis < last; axis++)
        if (v->strides[axis] == 1 && v->shape[axis] * opreg_width(v->dtype) >= 16)
            return v->strides[last] > 1 || v->strides[last] < -1;
    return false;
}

int64_t opreg_size(const opreg_view *v) {
    int64_t size = 1;
    for (int axis = 0; axis < v->rank; axis++)
        size *= v->shape[axis];
    return size;
}

int64_t opreg_offset(const opreg_view *v, int64_t position) {
    int64_t offset = 0;
    for (int axis = v->rank - 1; axis > 0; axis--) {
        offset += position % v->shape[axis] * v->strides[axis];
        position /= v->shape[axis];
    }
    return offset + position * v->strides[0];
}
