/* From [places, inner] onto [slices, inner]. Threads share out the slices, and each goes through
 * all the places, so that a cell gets its updates in order. */
#include <opreg/copy.h>

#include "../common/scalar.h"
#include "places.h"

OPREG_NO_AVX512;

/* Below this many bytes in a slice, reading the places again costs more than a thread saves. */
enum { WIDE = 64, BANDS = 4 };

typedef struct job {
    const scatter_args *args;
    const int64_t *places;
    int64_t count, inner, band;
} job;

SPECIALISED elem combined(elem a, elem b, int combine) {
    switch (combine) {
    case SCATTER_COMBINE_ADD:
        return a + b;
    case SCATTER_COMBINE_SUBTRACT:
        return a - b;
    case SCATTER_COMBINE_MULTIPLY:
        return a * b;
    case SCATTER_COMBINE_DIVIDE: /* the lowest integer over -1 would trap */
        return !OPREG_ELEM_IS_FLOAT && is_negative(b) && b == (elem)-1 ? -a : a / b;
    case SCATTER_COMBINE_MAX:
        return opreg_max(a, b);
    case SCATTER_COMBINE_MIN:
        return opreg_min(a, b);
    default:
        return b;
    }
}

SPECIALISED void combine_slices(job j, int64_t first, int64_t end, int combine) {
    elem *restrict y = j.args->y.data;
    const elem *restrict updates = j.args->updates.data;
    for (int64_t i = 0; i < j.count; i++) {
        const int64_t place = j.places[i];
        if (place < first || place >= end)
            continue;
        if (j.inner == 1)
            y[place] = combined(y[place], updates[i], combine);
        else
            for (int64_t k = place * j.inner, from = i * j.inner; from < (i + 1) * j.inner; k++)
                y[k] = combined(y[k], updates[from++], combine);
    }
}

static void scatter_bands(const void *context, int64_t begin, int64_t end) {
    const job j = *(const job *)context;
    begin *= j.band, end *= j.band;
    switch (j.args->combine) {
    case SCATTER_COMBINE_ADD:
        return combine_slices(j, begin, end, SCATTER_COMBINE_ADD);
    case SCATTER_COMBINE_SUBTRACT:
        return combine_slices(j, begin, end, SCATTER_COMBINE_SUBTRACT);
    case SCATTER_COMBINE_MULTIPLY:
        return combine_slices(j, begin, end, SCATTER_COMBINE_MULTIPLY);
    case SCATTER_COMBINE_DIVIDE:
        return combine_slices(j, begin, end, SCATTER_COMBINE_DIVIDE);
    case SCATTER_COMBINE_MAX:
        return combine_slices(j, begin, end, SCATTER_COMBINE_MAX);
    case SCATTER_COMBINE_MIN:
        return combine_slices(j, begin, end, SCATTER_COMBINE_MIN);
    default:
        return combine_slices(j, begin, end, SCATTER_COMBINE_REPLACE);
    }
}

static int scatter_kernel(const opreg_call *call, const scatter_args *args) {
    const int64_t inner = size_of(args->x.shape, args->depth, args->x.rank);
    const int64_t count = size_of(args->places.items, 0, args->places.count);
    const int64_t *places = checked_places(call, &args->indices, count, args->depth, args->x.shape);
    if (!places || !args->y.size)
        return places ? OPREG_OK : OPREG_FAILED;
    if (!OPREG_ELEM_IS_FLOAT && args->combine == SCATTER_COMBINE_DIVIDE)
        for (int64_t i = 0; i < args->updates.size; i++)
            if (args->updates.data[i] == 0)
                return opreg_fail(call, "integer division by zero");
    if (args->y.data != args->x.data)
        opreg_copy_view(call, opreg_view_of(call->inputs), args->y.data);
    const int64_t bands = inner * ELEM_BYTES < WIDE ? 1 : BANDS;
    opreg_parallel_for(call, bands, 3 * args->updates.size * ELEM_BYTES / bands, scatter_bands,
                       &(job){args, places, count, inner, ceil_div(args->y.size / inner, bands)});
    return OPREG_OK;
}
