#include <string.h>

#include <opreg/copy.h>

#include "transpose.h"

/* From this length a row is worth a call to the C library's own loops. */
enum { LONG_ROW_BYTES = 1024 };

/* Copies n elements that lie `step` apart; both are constants. With a step of 2 it also reads the
 * element after the last, or, if the block ends a row, the one before the first. */
SPECIALISED void copy_block(elem *restrict to, const elem *restrict from, int step, int n,
                            bool ends_row) {
    if (step == 1) {
        memcpy(to, from, n * ELEM_BYTES);
        return;
    }
    const unaligned_pair *pairs = (const unaligned_pair *)(step == 2 && ends_row ? from - 1 : from);
#pragma omp simd
    for (int i = 0; i < n; i++)
        to[i] = step == 2 ? (elem)(pairs[i] >> (ends_row ? 8 * ELEM_BYTES : 0)) : *from;
}

/* A row's last block overlaps the one before it, so there is no loop over leftovers; and unless the
 * rows are long, no loop over blocks either. */
SPECIALISED void copy_blocks(opreg_box b, int step, int n, bool long_rows) {
    const int64_t last = b.columns - n;
    for (int64_t plane = 0; plane < b.planes; plane++) {
        for (int64_t row = 0; row < b.rows; row++) {
            elem *to = (elem *)b.to + plane * b.to_plane + row * b.to_row;
            const elem *from = (const elem *)b.from + plane * b.from_plane + row * b.from_row;
            for (int64_t i = 0; i < (long_rows ? last : 1); i += n)
                copy_block(to + i, from + i * step, step, n, false);
            copy_block(to + last, from + last * step, step, n, true);
        }
    }
}

/* Takes the widest block that is shorter than a row. */
SPECIALISED void copy_with_step(opreg_box b, int step) {
    const int64_t bytes = b.columns * ELEM_BYTES;
    if (b.columns == 1)
        copy_blocks(b, 0, 1, false);
    else if (bytes > 2 * VECTOR_BYTES)
        copy_blocks(b, step, VECTOR_BYTES / ELEM_BYTES, true);
    else if (bytes > VECTOR_BYTES)
        copy_blocks(b, step, VECTOR_BYTES / ELEM_BYTES, false);
    else if (bytes > 16)
        copy_blocks(b, step, 16 / ELEM_BYTES, false);
    else if (bytes > 8)
        copy_blocks(b, step, 8 / ELEM_BYTES, false);
    else if (bytes > 4)
        copy_blocks(b, step, 4 / ELEM_BYTES, false);
    else if (bytes > 2)
        copy_blocks(b, step, 2 / ELEM_BYTES, false);
    else
        copy_blocks(b, step, 1, false);
}

static void copy_rows(opreg_box b) {
    for (int64_t plane = 0; plane < b.planes; plane++) {
        for (int64_t row = 0; row < b.rows; row++) {
            elem *to = (elem *)b.to + plane * b.to_plane + row * b.to_row;
            const elem *from = (const elem *)b.from + plane * b.from_plane + row * b.from_row;
            if (b.from_column == 1)
                memcpy(to, from, b.columns * ELEM_BYTES);
            else if (b.from_column == 3) /* as a constant, it is vectorised */
                for (int64_t i = 0; i < b.columns; i++)
                    to[i] = from[3 * i];
            else
#pragma GCC unroll 4
                for (int64_t i = 0; i < b.columns; i++)
                    to[i] = from[i * b.from_column];
        }
    }
}

void OPREG_HELPER_(opreg_copy_box)(const opreg_box *given) {
    opreg_box b = *given;
    if (b.columns <= 0 || b.rows <= 0)
        return;
    if (b.from_row == 1 && b.from_column > 2 && b.rows >= SIDE && b.rows * b.columns >= 16) {
        opreg_view row;
        row.rank = 1, row.shape[0] = b.columns, row.strides[0] = b.from_column;
        for (int64_t plane = 0; plane < b.planes; plane++) {
            row.data = (char *)((const elem *)b.from + plane * b.from_plane);
            transpose_rows(&row, b.rows, 0, b.columns, (elem *)b.to + plane * b.to_plane, b.to_row);
        }
        return;
    }
    if (b.to_row == b.columns && b.from_row == b.columns * b.from_column) {
        b.columns *= b.rows;
        b.rows = 1;
    }
    if (b.rows == 1 && b.to_plane == b.columns && b.from_plane == b.columns * b.from_column) {
        b.columns *= b.planes;
        b.planes = 1;
    }
    if (b.rows < 8 && b.planes > b.rows &&
        (b.rows == 1 || b.planes * b.to_plane <= 4 * OPREG_TILE)) {
        /* The longer loop goes inside, if the box is small enough to be passed over again. */
        opreg_box swapped = b;
        b.planes = swapped.rows, b.to_plane = swapped.to_row, b.from_plane = swapped.from_row;
        b.rows = swapped.planes, b.to_row = swapped.to_plane, b.from_row = swapped.from_plane;
    }
    if (b.from_column == 0)
        copy_with_step(b, 0);
    else if (b.from_column == 1 && b.columns * ELEM_BYTES < LONG_ROW_BYTES)
        copy_with_step(b, 1);
    else if (b.from_column == 2)
        copy_with_step(b, 2);
    else
        copy_rows(b);
}

/* Each step copies the largest box that starts at the position reached and lies in the last three
 * axes. Two axes of size 1 go in front, so that there always are three. */
static void gather_boxes(const opreg_view *v, int64_t start, int64_t n, void *destination) {
    int64_t shape[OPREG_MAX_RANK + 2] = {1, 1}, strides[OPREG_MAX_RANK + 2] = {0, 0};
    int64_t index[OPREG_MAX_RANK + 2] = {0, 0}, offset = 0;
    const int column = v->rank + 1, row = column - 1, plane = column - 2;
    for (int axis = column; axis >= 2; axis--) {
        shape[axis] = v->shape[axis - 2];
        strides[axis] = v->strides[axis - 2];
        index[axis] = start < shape[axis] ? start : start % shape[axis];
        start = start < shape[axis] ? 0 : start / shape[axis];
        offset += index[axis] * strides[axis];
    }
    opreg_box b = {.to = destination,
                   .to_plane = shape[row] * shape[column],
                   .to_row = shape[column],
                   .from_plane = strides[plane],
                   .from_row = strides[row],
                   .from_column = strides[column]};
    while (n > 0) {
        int axis = index[column] || n < b.to_row  ? column
                   : index[row] || n < b.to_plane ? row
                                                  : plane;
        int64_t unit = axis == column ? 1 : axis == row ? b.to_row : b.to_plane;
        int64_t count = shape[axis] - index[axis];
        if (count * unit > n)
            count = n / unit;
        b.planes = axis == plane ? count : 1;
        b.rows = axis == row ? count : axis == plane ? shape[row] : 1;
        b.columns = axis == column ? count : shape[column];
        b.from = (const elem *)v->data + offset;
        opreg_copy_box(&b);
        b.to = (elem *)b.to + count * unit;
        n -= count * unit;
        index[axis] += count;
        offset += count * strides[axis];
        for (; axis > 2 && index[axis] == shape[axis]; axis--) {
            offset += strides[axis - 1] - shape[axis] * strides[axis];
            index[axis] = 0;
            index[axis - 1]++;
        }
    }
}

void OPREG_HELPER_(opreg_gather)(const opreg_view *v, int64_t start, int64_t n, void *destination) {
    /* Boxes do not see that neighbours in memory lie along an axis before their rows. */
    const int axis =
        v->rank > 2 && n >= SIDE * SIDE && opreg_is_transposed(v) ? adjacent_axis(v) : v->rank;
    if (axis >= v->rank - 2)
        return gather_boxes(v, start, n, destination);
    opreg_view row = axes_after(v, axis);
    const int64_t length = opreg_size(&row);
    for (elem *to = destination; n > 0;) {
        const int64_t rows = min64(n / length, v->shape[axis] - start / length % v->shape[axis]);
        int64_t count = start % length ? min64(n, length - start % length)
                        : rows         ? rows * length
                                       : n;
        if (start % length || rows < SIDE) {
            gather_boxes(v, start, count, to);
        } else {
            row.data = v->data + opreg_offset(v, start) * ELEM_BYTES;
            transpose_rows(&row, rows, 0, length, to, length);
        }
        start += count, to += count, n -= count;
    }
}
