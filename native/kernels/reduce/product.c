/* Multiplies each slice together. Threads share out the slices. */
#include <opreg/copy.h>

#include "../common/basics.h"

OPREG_NO_AVX512;

/* Fixed, and not taken from the vector width, so that every instruction set gives the same bits. */
enum { PARTS = 32 };

typedef struct job {
    const elem *x; /* [outer, length, inner] */
    elem *y;
    int64_t length, inner;
} job;

static void multiply_rows(elem *restrict y, const elem *x, int64_t rows, int64_t pitch, int64_t n) {
    for (int64_t k = 0; k < n; k++)
        y[k] = 1;
    for (int64_t row = 0; row < rows; row++)
        for (int64_t k = 0; k < n; k++)
            y[k] *= x[row * pitch + k];
}

static elem product_of(const elem *x, int64_t n) {
    elem parts[PARTS], product = 1;
    if (n >= PARTS) {
        multiply_rows(parts, x, n / PARTS, PARTS, PARTS);
        for (int k = 0; k < PARTS; k++)
            product *= parts[k];
    }
    for (int64_t i = n - n % PARTS; i < n; i++)
        product *= x[i];
    return product;
}

static void multiply_slices(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    for (int64_t slice = begin, n; slice < end; slice += n) {
        const elem *x = j->x + slice / j->inner * j->length * j->inner + slice % j->inner;
        n = min64(min64(OPREG_TILE, end - slice), j->inner - slice % j->inner);
        if (j->inner == 1)
            j->y[slice] = product_of(x, j->length);
        else
            multiply_rows(j->y + slice, x, j->length, j->inner, n);
    }
}

static int reduce_prod_kernel(const opreg_call *call, const reduce_prod_args *args) {
    const opreg_slices s =
        opreg_slices_of(opreg_view_of(call->inputs), (opreg_view){0}, opreg_axes_of(args->axes));
    job j = {args->x.data, args->y.data, s.length, s.inner};
    if (!s.length) {
        multiply_rows(j.y, NULL, 0, 0, args->y.size);
        return OPREG_OK;
    }
    if (s.x.rank > 1) { /* kept axes lie between the reduced ones */
        elem *ordered = opreg_scratch(call, args->x.size, ELEM_BYTES);
        if (!ordered)
            return OPREG_NO_MEMORY;
        opreg_copy_view(call, s.x, ordered);
        j.x = ordered;
    }
    opreg_parallel_for(call, args->y.size, s.length * ELEM_BYTES, multiply_slices, &j);
    return OPREG_OK;
}
