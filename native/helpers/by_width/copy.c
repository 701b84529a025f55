/* Copies a whole view. */
#include "transpose.h"

/* The bytes along each edge of a block that is transposed, if it is square. */
enum { EDGE_BYTES = 512, EDGE = EDGE_BYTES / ELEM_BYTES };

typedef struct copy {
    opreg_view from;
    elem *to;
    /* For a transposition: the axes before the one that is adjacent in `from`, and those after. */
    opreg_view outer, row;
    int64_t rows, columns, height, width, across, down;
} copy;

static void copy_in_order(const void *context, int64_t begin, int64_t end) {
    const copy *c = context;
    opreg_gather(&c->from, begin, end - begin, c->to + begin);
}

static void copy_blocks(const void *context, int64_t begin, int64_t end) {
    const copy *c = context;
    opreg_view row = c->row;
    for (int64_t item = begin; item < end; item++) {
        const int64_t left = item % c->across * c->width, plane = item / c->across / c->down;
        const int64_t top = item / c->across % c->down * c->height;
        /* The last blocks take what would be too little for one more. */
        const int64_t rows = top + 2 * c->height > c->rows ? c->rows - top : c->height;
        const int64_t count = left + 2 * c->width > c->columns ? c->columns - left : c->width;
        row.data = c->from.data + (opreg_offset(&c->outer, plane) + top) * ELEM_BYTES;
        transpose_rows(&row, rows, left, count, c->to + (plane * c->rows + top) * c->columns + left,
                       c->columns);
    }
}

void OPREG_HELPER_(opreg_copy_view)(const opreg_call *call, const opreg_view *from, void *to) {
    copy c = {opreg_merge(*from), to, .rows = 0};
    const int64_t size = opreg_size(&c.from);
    if (!size || !opreg_is_transposed(&c.from)) {
        opreg_parallel_for(call, size, 2 * ELEM_BYTES, copy_in_order, &c);
        return;
    }
    const int axis = adjacent_axis(&c.from);
    c.outer = c.from, c.outer.rank = axis + 1, c.outer.shape[axis] = 1;
    c.row = axes_after(&c.from, axis);
    c.rows = c.from.shape[axis], c.columns = opreg_size(&c.row);
    c.width = min64(c.columns, max64(EDGE, EDGE * EDGE / c.rows / EDGE * EDGE));
    c.height = min64(c.rows, max64(EDGE, EDGE * EDGE / c.width / EDGE * EDGE));
    c.across = c.columns / c.width, c.down = c.rows / c.height;
    const int64_t items = opreg_size(&c.outer) * c.across * c.down;
    opreg_parallel_for(call, items, 4 * ELEM_BYTES * (size / items), copy_blocks, &c);
}
