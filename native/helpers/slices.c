#include <opreg/view.h>

opreg_slices opreg_slices_of(opreg_view x, opreg_view mask, opreg_axes axes) {
    opreg_slices s = {.outer = 1, .length = 1, .inner = 1, .run = 1};
    int64_t *sizes[] = {&s.outer, &s.length, &s.inner};
    int first_inner = 0, placed = 0;
    for (int axis = 0; axis < x.rank; axis++)
        if (axes >> axis & 1 && x.shape[axis] != 1)
            first_inner = axis + 1;
    for (int axis = first_inner - 1; axis >= 0 && (axes >> axis & 1 || x.shape[axis] == 1); axis--)
        s.run *= x.shape[axis];
    for (unsigned part = 0; part < 3; part++) {
        for (int axis = 0; axis < x.rank; axis++) {
            if ((axis >= first_inner ? 2 : axes >> axis & 1) == part) {
                s.order[placed++] = axis;
                *sizes[part] *= x.shape[axis];
            }
        }
    }
    s.x = opreg_in_slice_order(&s, x);
    if (mask.data)
        s.mask = opreg_in_slice_order(&s, opreg_broadcast(mask, x.rank, x.shape));
    return s;
}

opreg_view opreg_in_slice_order(const opreg_slices *s, opreg_view v) {
    return opreg_merge(opreg_permute(v, s->order));
}

opreg_view opreg_per_slice(const void *values, int dtype, int rank, const int64_t *shape,
                           opreg_axes axes) {
    int64_t kept[OPREG_MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++)
        kept[axis] = axes >> axis & 1 ? 1 : shape[axis];
    return opreg_dense_view(values, dtype, rank, kept);
}
