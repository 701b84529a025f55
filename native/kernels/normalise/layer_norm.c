/* Puts the normalised axes last, so that each slice is a row, and afterwards puts them back. */
#include <opreg/copy.h>
#include <opreg/tile.h>

#include "../common/powers.h"
#include "rows.h"

OPREG_NO_AVX512;

typedef struct job {
    opreg_view gain, bias; /* merged, in the order of the rows */
    const elem *from;
    elem *to;
    int64_t length;
    double epsilon;
    bool is_alike; /* whether each row is one tile, with the same gains */
} job;

/* For a row so large or small that its squares, its mean or its scale do not fit the dtype. */
static void scale_carefully(elem *y, int64_t n, double epsilon) {
    long double sum = 0, squares = 0;
    for (int64_t i = 0; i < n; i++) {
        sum += y[i];
        squares += (long double)y[i] * y[i];
    }
    const long double mean = sum / n, spread = sqrtl(squares / n - mean * mean + epsilon);
    const long double scale = spread == 0 ? 0 : 1 / spread;
    for (int64_t i = 0; i < n; i++)
        y[i] = (elem)((y[i] - mean) * scale);
}

/* Measuring from the first element leaves a constant row all zeros, however its mean would round.
 * But one that is far from the mean would take digits from all the others. */
static elem origin_of(const elem *x, int64_t n) {
    const double mean = (elem)(row_sum(x, NULL, false, n) / (double)n);
    return isfinite(mean) && fabs(mean - x[0]) > fabs(x[0]) / 1024 ? (elem)mean : x[0];
}

/* Returns what to scale the centred row by. */
static elem centre(const elem *x, elem *y, int64_t n, double epsilon) {
    const elem origin = origin_of(x, n);
#pragma omp simd
    for (int64_t i = 0; i < n; i++)
        y[i] = x[i] - origin;
    const elem mean = (elem)(row_sum(y, NULL, false, n) / (double)n);
    for (int64_t i = 0; i < n; i++)
        y[i] -= mean;
    const double squares = row_sum(y, y, true, n), spread = squares / (double)n + epsilon;
    if (!is_out_of_range((elem)squares) && isnormal(spread))
        return (elem)(1 / sqrt(spread));
    scale_carefully(y, n, epsilon);
    return 1;
}

static void normalise_rows(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    elem gains[OPREG_TILE], biases[OPREG_TILE];
    const elem *gain = NULL, *bias = NULL;
    for (int64_t row = begin * j->length; row < end * j->length; row += j->length) {
        const elem scale = centre(j->from + row, j->to + row, j->length, j->epsilon);
        for (int64_t at = row; at < row + j->length; at += OPREG_TILE) {
            const int64_t n = min64(OPREG_TILE, row + j->length - at);
            if (!gain || !j->is_alike) {
                gain = opreg_read_tile(&j->gain, at, n, gains);
                bias = opreg_read_tile(&j->bias, at, n, biases);
            }
            elem *restrict y = j->to + at;
            for (int64_t i = 0; i < n; i++)
                y[i] = y[i] * scale * gain[i] + bias[i];
        }
    }
}

static opreg_view in_order(const layer_norm_args *args, const elem *values, int64_t step,
                           const int *order) {
    const opreg_view vector = {(char *)values, OPREG_ELEM, 1, {args->C}, {step}};
    const opreg_view along = opreg_along(vector, args->channel_axis, args->x.rank);
    return opreg_merge(opreg_permute(opreg_broadcast(along, args->x.rank, args->x.shape), order));
}

static int layer_norm_kernel(const opreg_call *call, const layer_norm_args *args) {
    static const elem zero = 0;
    const opreg_axes axes = opreg_axes_of(args->axes);
    int order[OPREG_MAX_RANK], inverse[OPREG_MAX_RANK], placed = 0;
    job j = {.from = args->x.data, .to = args->y.data, .length = 1, .epsilon = args->epsilon};
    for (unsigned last = 0; last < 2; last++) {
        for (int axis = 0; axis < args->x.rank; axis++) {
            if ((axes >> axis & 1) == last) {
                inverse[order[placed] = axis] = placed;
                placed++;
                j.length *= last ? args->x.shape[axis] : 1;
            }
        }
    }
    j.gain = in_order(args, args->gain.data, 1, order);
    j.bias =
        in_order(args, args->bias.data ? args->bias.data : &zero, args->bias.data != NULL, order);
    j.is_alike = axes >> args->channel_axis & 1 && j.length <= OPREG_TILE;
    const opreg_view rows = opreg_permute(opreg_view_of(call->inputs), order);
    const bool moves = opreg_merge(rows).rank > 1;
    if (moves) {
        if (!(j.from = j.to = opreg_scratch(call, args->x.size, ELEM_BYTES)))
            return OPREG_NO_MEMORY;
        opreg_copy_view(call, rows, j.to);
    }
    opreg_parallel_for(call, args->x.size / j.length, 6 * j.length * ELEM_BYTES, normalise_rows,
                       &j);
    if (moves)
        opreg_copy_view(
            call, opreg_permute(opreg_dense_view(j.to, OPREG_ELEM, rows.rank, rows.shape), inverse),
            args->y.data);
    return OPREG_OK;
}
