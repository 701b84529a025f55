/* Each row of the result has a piece of every array. Threads share out its elements. */
#include <opreg/copy.h>

#include "../common/basics.h"

OPREG_NO_AVX512;

static void join_range(const void *context, int64_t begin, int64_t end) {
    const concat_args *args = context;
    const int64_t inner = args->y.strides[args->along];
    const int64_t pitch = args->y.shape[args->along] * inner, rows = args->y.size / pitch;
    int64_t offset = 0;
    for (const opreg_tensor *x = args->arrays.items; offset < pitch; x++) {
        const int64_t width = x->size / rows;
        for (int64_t row = begin / pitch, count; width && row * pitch < end; row += count) {
            const int64_t start = row * pitch + offset;
            const int64_t low = max64(start, begin), high = min64(start + width, end);
            count = high - low == width ? (end - high) / pitch + 1 : 1;
            if (low < high)
                opreg_copy_box(&(opreg_box){1, count, high - low, args->y.data + low, 0, pitch,
                                            (const elem *)x->data + row * width + low - start, 0,
                                            width, 1});
        }
        offset += width;
    }
}

static int concat_kernel(const opreg_call *call, const concat_args *args) {
    opreg_parallel_for(call, args->y.size, 2 * ELEM_BYTES, join_range, args);
    return OPREG_OK;
}
