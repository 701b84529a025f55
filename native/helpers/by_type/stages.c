#include "stages.h"

#include <opreg/tile.h>

#include "../../kernels/common/narrowing.h"

static void convert(const void *from, int source, int64_t n, void *to, int target) {
    const opreg_view v = {(char *)from, source, 1, {n}, {1}};
#if OPREG_ELEM == OPREG_FLOAT32
    if (target != OPREG_ELEM) {
        narrow_range(&v, 0, n, &(opreg_tensor){.data = to, .dtype = target});
        return;
    }
#endif
    const elem *values = opreg_read_tile(&v, 0, n, to);
    if (values != to)
        memcpy(to, values, n * opreg_width(target));
}

static bool fold(const opreg_call *call, const opreg_slices *s, opreg_fold_kind kind,
                 void *totals) {
    return opreg_fold(call, s, kind, (opreg_fold_options){0}, totals);
}

#if OPREG_ELEM_IS_FLOAT
static void divide(void *totals, int64_t n, int64_t divisor) {
    for (int64_t i = 0; i < n; i++)
        ((elem *)totals)[i] /= (elem)divisor;
}
#else
#define divide NULL
#endif

static void add_up(const void *restrict x, int64_t n, void *restrict totals) {
    for (int64_t i = 0; i < n; i++)
        ((elem *)totals)[i] += ((const elem *)x)[i];
}

const opreg_stages OPREG_HELPER_(opreg_stages) = {convert, opreg_fold_rows, fold, divide, add_up};
