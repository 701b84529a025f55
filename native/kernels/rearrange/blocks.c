/* Ops on blocks of pixels. Each is a permutation of six axes, so any case can be copied from a
 * view. In NCHW that would move one element at a time; common block sizes get vector loops. */
#include <opreg/copy.h>

#include "../common/basics.h"

OPREG_NO_AVX512;

/* From this length, rows are worth shuffling one by one rather than packed together first. */
enum { LONG_ROW_BYTES = 160 };

/* Row-major NCHW tensors: `space` is [N, C, H * b, W * b] and `depth` is [N, b, b, C, H, W]. */
typedef struct blocks {
    elem *space, *depth;
    int64_t b, C, H, W;
    bool to_depth;
} blocks;

/* Deals n groups of b adjacent elements out to b rows that lie `pitch` apart, or collects them. */
SPECIALISED void shuffle_groups(elem *groups, elem *rows, int64_t pitch, int64_t n, int b,
                                bool to_depth) {
#pragma omp simd
    for (int64_t x = 0; x < n; x++) {
        for (int j = 0; j < b; j++) {
            if (to_depth)
                rows[j * pitch + x] = groups[x * b + j];
            else
                groups[x * b + j] = rows[j * pitch + x];
        }
    }
}

/* Moves `rows` rows of one depth plane, for each of the b * b offsets in a block. */
SPECIALISED void shuffle_band(const blocks *s, elem *space, elem *depth, int64_t rows, int b,
                              bool to_depth) {
    _Alignas(64) elem packed[OPREG_TILE];
    const int64_t W = s->W, line = W * b, pitch = s->C * s->H * W;
    if (W * ELEM_BYTES >= LONG_ROW_BYTES) {
        for (int64_t y = 0; y < rows; y++)
            for (int i = 0; i < b; i++)
                shuffle_groups(space + (y * b + i) * line, depth + i * b * pitch + y * W, pitch, W,
                               b, to_depth);
        return;
    }
    for (int i = 0; i < b; i++, space += line, depth += b * pitch) {
        if (to_depth)
            opreg_copy_box(&(opreg_box){1, rows, line, packed, 0, line, space, 0, b * line, 1});
        shuffle_groups(packed, depth, pitch, rows * W, b, to_depth);
        if (!to_depth)
            opreg_copy_box(&(opreg_box){1, rows, line, space, 0, b * line, packed, 0, line, 1});
    }
}

/* An item is a row of blocks: b rows of `space`. */
SPECIALISED void shuffle_range(const blocks *s, int64_t begin, int64_t end, int b, bool to_depth) {
    const int64_t per_image = s->C * s->H, band = max64(1, OPREG_TILE / (s->W * b));
    int64_t image = begin / per_image, row = begin % per_image;
    for (int64_t item = begin, rows; item < end; item += rows) {
        rows = min64(band, min64(end - item, per_image - row));
        elem *depth = s->depth + (image * b * b * per_image + row) * s->W;
        shuffle_band(s, s->space + item * b * b * s->W, depth, rows, b, to_depth);
        row += rows;
        if (row == per_image)
            row = 0, image++;
    }
}

SPECIALISED void shuffle_either_way(const blocks *s, int64_t begin, int64_t end, int b) {
    if (s->to_depth)
        shuffle_range(s, begin, end, b, true);
    else
        shuffle_range(s, begin, end, b, false);
}

static void shuffle_by_2(const void *s, int64_t from, int64_t to) {
    shuffle_either_way(s, from, to, 2);
}
static void shuffle_by_3(const void *s, int64_t from, int64_t to) {
    shuffle_either_way(s, from, to, 3);
}
static void shuffle_by_4(const void *s, int64_t from, int64_t to) {
    shuffle_either_way(s, from, to, 4);
}
static void shuffle_by_8(const void *s, int64_t from, int64_t to) {
    shuffle_either_way(s, from, to, 8);
}

/* Returns false, having done nothing, if there is no vector loop for this case. */
static bool shuffle(const opreg_call *call, const opreg_tensor *x, int64_t N, blocks s) {
    static opreg_task *const tasks[9] = {
        [2] = shuffle_by_2, [3] = shuffle_by_3, [4] = shuffle_by_4, [8] = shuffle_by_8};
    opreg_view merged = opreg_merge(opreg_view_of(x));
    if (s.b > 8 || !tasks[s.b] || merged.rank > 1 || merged.strides[0] != 1)
        return false;
    opreg_parallel_for(call, N * s.C * s.H, 2 * s.b * s.b * s.W * ELEM_BYTES, tasks[s.b], &s);
    return true;
}

typedef int64_t six[6];

static void copy_axes(const opreg_call *call, const opreg_tensor *x, const six shape,
                      const six steps, const opreg_tensor *y) {
    opreg_view v = {x->data, x->dtype, .rank = 6};
    for (int axis = 0; axis < 6; axis++)
        v.shape[axis] = shape[axis], v.strides[axis] = steps[axis];
    opreg_copy_view(call, v, y->data);
}

static int space_to_depth_kernel(const opreg_call *call, const space_to_depth_args *args) {
    const opreg_tensor *x = &args->x;
    const int64_t b = args->block_size, N = args->N, C = args->C, H = args->OH, W = args->OW;
    const int64_t *step = x->strides;
    if (args->data_format == SPACE_TO_DEPTH_DATA_FORMAT_NHWC)
        copy_axes(call, x, (six){N, H, W, b, b, C},
                  (six){step[0], b * step[1], b * step[2], step[1], step[2], step[3]}, &args->y);
    else if (!shuffle(call, x, N, (blocks){x->data, args->y.data, b, C, H, W, true}))
        copy_axes(call, x, (six){N, b, b, C, H, W},
                  (six){step[0], step[2], step[3], step[1], b * step[2], b * step[3]}, &args->y);
    return OPREG_OK;
}

static int depth_to_space_kernel(const opreg_call *call, const depth_to_space_args *args) {
    const opreg_tensor *x = &args->x;
    const int64_t b = args->block_size, N = args->N, C = args->OC, H = args->H, W = args->W;
    const int64_t *step = x->strides;
    if (args->data_format == DEPTH_TO_SPACE_DATA_FORMAT_NHWC)
        copy_axes(call, x, (six){N, H, b, W, b, C},
                  (six){step[0], step[1], b * C * step[3], step[2], C * step[3], step[3]},
                  &args->y);
    else if (!shuffle(call, x, N, (blocks){args->y.data, x->data, b, C, H, W, false}))
        copy_axes(call, x, (six){N, C, H, b, W, b},
                  (six){step[0], step[1], step[2], b * C * step[1], step[3], C * step[1]},
                  &args->y);
    return OPREG_OK;
}

/* In PyTorch's order each channel is on its own, like an image that has no other. */
static int pixel_unshuffle_kernel(const opreg_call *call, const pixel_unshuffle_args *args) {
    const opreg_tensor *x = &args->x;
    const int64_t b = args->block_size, N = args->N, C = args->C, H = args->OH, W = args->OW;
    const int64_t *step = x->strides;
    if (!shuffle(call, x, N * C, (blocks){x->data, args->y.data, b, 1, H, W, true}))
        copy_axes(call, x, (six){N, C, b, b, H, W},
                  (six){step[0], step[1], step[2], step[3], b * step[2], b * step[3]}, &args->y);
    return OPREG_OK;
}

static int pixel_shuffle_kernel(const opreg_call *call, const pixel_shuffle_args *args) {
    const opreg_tensor *x = &args->x;
    const int64_t b = args->block_size, N = args->N, C = args->OC, H = args->H, W = args->W;
    const int64_t *step = x->strides;
    if (!shuffle(call, x, N * C, (blocks){args->y.data, x->data, b, 1, H, W, false}))
        copy_axes(call, x, (six){N, C, H, b, W, b},
                  (six){step[0], b * b * step[1], step[2], b * step[1], step[3], step[1]},
                  &args->y);
    return OPREG_OK;
}

static int upsampling2d_kernel(const opreg_call *call, const upsampling2d_args *args) {
    const int64_t N = args->N, C = args->C, H = args->H, W = args->W;
    const int64_t *step = args->x.strides, *f = args->factors.items;
    if (args->data_format == UPSAMPLING2D_DATA_FORMAT_NHWC)
        copy_axes(call, &args->x, (six){N, H, f[0], W, f[1], C},
                  (six){step[0], step[1], 0, step[2], 0, step[3]}, &args->y);
    else
        copy_axes(call, &args->x, (six){N, C, H, f[0], W, f[1]},
                  (six){step[0], step[1], step[2], 0, step[3], 0}, &args->y);
    return OPREG_OK;
}
