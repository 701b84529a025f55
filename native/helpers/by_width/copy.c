/* Copies a whole view. */
#include <opreg/copy.h>

#include "../../kernels/common/basics.h"

/* The bytes along each edge of a block that is transposed. */
enum { EDGE_BYTES = 256 };

typedef struct copy {
    opreg_view from;
    char *to;
    /* For a transposition: the axis that is adjacent in `from`, and what is left without it and the
     * last, on each side. */
    int axis;
    opreg_view others, others_to;
    int64_t edge, across, down, to_row;
} copy;

static void copy_in_order(const void *context, int64_t begin, int64_t end) {
    const copy *c = context;
    opreg_gather(&c->from, begin, end - begin, c->to + begin * ELEM_BYTES);
}

static void copy_blocks(const void *context, int64_t begin, int64_t end) {
    const copy *c = context;
    const int width = ELEM_BYTES, last = c->from.rank - 1;
    const int64_t step = c->from.strides[last];
    for (int64_t item = begin; item < end; item++) {
        const int64_t column = item % c->across * c->edge;
        const int64_t row = item / c->across % c->down * c->edge,
                      other = item / c->across / c->down;
        const int64_t from = opreg_offset(&c->others, other) + row + column * step;
        const int64_t to = opreg_offset(&c->others_to, other) + row * c->to_row + column;
        opreg_copy_box(&(opreg_box){1, min64(c->edge, c->from.shape[c->axis] - row),
                                    min64(c->edge, c->from.shape[last] - column),
                                    c->to + to * width, 0, c->to_row, c->from.data + from * width,
                                    0, 1, step});
    }
}

void OPREG_HELPER_(opreg_copy_view)(const opreg_call *call, const opreg_view *from, void *to) {
    copy c = {opreg_merge(*from), to, .axis = 0};
    const int width = ELEM_BYTES, last = c.from.rank - 1;
    const int64_t size = opreg_size(&c.from), *shape = c.from.shape;
    if (!size || !opreg_is_transposed(&c.from)) {
        opreg_parallel_for(call, size, 2 * width, copy_in_order, &c);
        return;
    }
    while (c.from.strides[c.axis] != 1 || shape[c.axis] * width < 16)
        c.axis++;
    c.others = c.from;
    c.others_to = opreg_dense_view(to, from->dtype, c.from.rank, shape);
    c.to_row = c.others_to.strides[c.axis];
    c.others.shape[c.axis] = c.others.shape[last] = 1;
    c.others_to.shape[c.axis] = c.others_to.shape[last] = 1;
    c.edge = EDGE_BYTES / width;
    c.across = ceil_div(shape[last], c.edge);
    c.down = ceil_div(shape[c.axis], c.edge);
    const int64_t items = opreg_size(&c.others) * c.across * c.down;
    opreg_parallel_for(call, items, 4 * width * (size / items), copy_blocks, &c);
}
