/* softmax, log_softmax and softmax_bp, on [outer, length, inner]. The output may be x itself. */
#include <opreg/copy.h>
#include <opreg/math.h>

#include "rows.h"

/* How many slices that lie side by side are worked on together. */
enum { WIDTH = 64 };

/* Rows shorter than this are turned into columns; and no more terms are added up in `elem`. */
enum { SHORT = 48 };

typedef struct job {
    const elem *x, *g; /* g is NULL but for the gradient */
    elem *y;
    bool logarithmic;
    int64_t length, inner;
} job;

/* The peak's own term of 1 is left out of the sum, which would otherwise lose the others' digits.
 */
SPECIALISED elem log_of_one_plus(elem rest) {
    const elem sum = 1 + rest;
    return sum == 1 ? rest : opreg_log(sum) * (rest / (sum - 1));
}

static void log_softmax_row(const elem *x, elem *y, int64_t n) {
    const elem peak = row_peak(x, n);
    elem powers[OPREG_TILE];
    double sum = 0, ones = -1;
    for (int64_t done = 0; done < n; done += OPREG_TILE) {
        const int64_t count = min64(OPREG_TILE, n - done);
        int32_t found = 0;
#pragma omp simd reduction(+ : found)
        for (int64_t i = 0; i < count; i++) {
            const elem below = x[done + i] - peak, power = opreg_exp_nonpositive(below);
            powers[i] = below == 0 ? 0 : power;
            found += below == 0;
        }
        sum += row_sum(powers, NULL, false, count), ones += found;
    }
    const elem rest = log_of_one_plus((elem)(sum + ones));
#pragma omp simd
    for (int64_t i = 0; i < n; i++)
        y[i] = x[i] - peak - rest;
}

/* Where one probability is nearly 1, its g is nearly the mean, whose rounding would be all of their
 * difference. So the gradient also takes off the mean of the differences, if there is one. */
static inline elem remainder_of(double sum) { return isfinite(sum) ? (elem)sum : 0; }

static void weigh_row(const elem *g, elem *y, int64_t n) {
    const elem mean = (elem)row_sum(y, g, true, n);
    elem centred[OPREG_TILE];
    double sum = 0;
    for (int64_t done = 0; done < n; done += OPREG_TILE) {
        const int64_t count = min64(OPREG_TILE, n - done);
        for (int64_t i = 0; i < count; i++)
            centred[i] = g[done + i] - mean;
        sum += row_sum(y + done, centred, true, count);
    }
    const elem rest = remainder_of(sum);
    for (int64_t i = 0; i < n; i++)
        y[i] *= g[i] - mean - rest;
}

static void do_rows(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    for (int64_t at = begin * j->length; at < end * j->length; at += j->length) {
        if (j->logarithmic)
            log_softmax_row(j->x + at, j->y + at, j->length);
        else
            softmax_of_row(j->x + at, j->y + at, j->length);
        if (j->g)
            weigh_row(j->g + at, j->y + at, j->length);
    }
}

SPECIALISED void sum_columns(const job *j, int64_t start, int64_t n, const elem *peaks,
                             bool logarithmic, elem *out) {
    const int64_t step = j->inner, end = start + j->length * step;
    double sums[WIDTH] = {0}, ones[WIDTH] = {0};
    for (int64_t at = start; at < end;) {
        elem part[WIDTH] = {0}, found[WIDTH] = {0};
        for (const int64_t stop = min64(end, at + SHORT * step); at < stop; at += step) {
            const elem *x = j->x + at;
            elem *y = j->y + at;
#pragma omp simd
            for (int64_t k = 0; k < n; k++) {
                const elem below = x[k] - peaks[k], power = opreg_exp_nonpositive(below);
                if (logarithmic)
                    part[k] += below == 0 ? 0 : power, found[k] += below == 0 ? 1 : 0;
                else
                    part[k] += y[k] = power;
            }
        }
        for (int64_t k = 0; k < n; k++)
            sums[k] += part[k], ones[k] += found[k];
    }
    for (int64_t k = 0; k < n; k++)
        out[k] = logarithmic ? log_of_one_plus((elem)(sums[k] + (ones[k] - 1))) : 1 / (elem)sums[k];
}

static void do_columns_at(const job *j, int64_t start, int64_t n) {
    const int64_t step = j->inner, end = start + j->length * step;
    const elem *x = j->x, *g = j->g;
    elem *y = j->y, peaks[WIDTH], totals[WIDTH];
    for (int64_t k = 0; k < n; k++)
        peaks[k] = LOWEST;
    for (int64_t at = start; at < end; at += step)
        for (int64_t k = 0; k < n; k++)
            peaks[k] = x[at + k] > peaks[k] ? x[at + k] : peaks[k];
    if (j->logarithmic) {
        sum_columns(j, start, n, peaks, true, totals);
        for (int64_t at = start; at < end; at += step)
#pragma omp simd
            for (int64_t k = 0; k < n; k++)
                y[at + k] = x[at + k] - peaks[k] - totals[k];
        return;
    }
    sum_columns(j, start, n, peaks, false, totals);
    for (int64_t at = start; at < end; at += step)
        for (int64_t k = 0; k < n; k++)
            y[at + k] *= totals[k];
    if (!g)
        return;
    double means[WIDTH] = {0}, rests[WIDTH] = {0};
    for (int64_t at = start; at < end; at += step)
        for (int64_t k = 0; k < n; k++)
            means[k] += y[at + k] * g[at + k];
    for (int64_t at = start; at < end; at += step)
        for (int64_t k = 0; k < n; k++)
            rests[k] += y[at + k] * (g[at + k] - (elem)means[k]);
    for (int64_t k = 0; k < n; k++)
        totals[k] = remainder_of(rests[k]);
    for (int64_t at = start; at < end; at += step)
        for (int64_t k = 0; k < n; k++)
            y[at + k] *= g[at + k] - (elem)means[k] - totals[k];
}

static void do_short_rows(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    const int64_t length = j->length;
    elem x[SHORT * WIDTH], g[SHORT * WIDTH];
    const job turned = {x, j->g ? g : NULL, x, j->logarithmic, length, WIDTH};
    for (int64_t row = begin; row < end; row += WIDTH) {
        const int64_t n = min64(WIDTH, end - row);
        opreg_copy_box(&(opreg_box){1, length, n, x, 0, WIDTH, j->x + row * length, 0, 1, length});
        if (j->g)
            opreg_copy_box(
                &(opreg_box){1, length, n, g, 0, WIDTH, j->g + row * length, 0, 1, length});
        do_columns_at(&turned, 0, n);
        opreg_copy_box(&(opreg_box){1, n, length, j->y + row * length, 0, length, x, 0, 1, WIDTH});
    }
}

static void do_columns(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    const int64_t across = ceil_div(j->inner, WIDTH);
    for (int64_t item = begin; item < end; item++) {
        const int64_t first = item % across * WIDTH;
        do_columns_at(j, item / across * j->length * j->inner + first,
                      min64(WIDTH, j->inner - first));
    }
}

static int run(const opreg_call *call, int64_t axis, const elem *g, bool logarithmic) {
    const opreg_tensor *x = call->inputs;
    const job j = {x->data, g, call->outputs->data, logarithmic, x->shape[axis], x->strides[axis]};
    const int64_t items = x->size / (j.length * j.inner) * ceil_div(j.inner, WIDTH);
    opreg_parallel_for(call, items, x->size / items * 6 * ELEM_BYTES,
                       j.inner > 1        ? do_columns
                       : j.length < SHORT ? do_short_rows
                                          : do_rows,
                       &j);
    return OPREG_OK;
}

static int softmax_kernel(const opreg_call *call, const softmax_args *args) {
    return run(call, args->axis, NULL, false);
}

static int log_softmax_kernel(const opreg_call *call, const log_softmax_args *args) {
    return run(call, args->axis, NULL, true);
}

static int softmax_bp_kernel(const opreg_call *call, const softmax_bp_args *args) {
    return run(call, args->axis, args->g.data, false);
}
