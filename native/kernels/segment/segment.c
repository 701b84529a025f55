/* From [rows, inner] to [segments, inner]. A sum carries its rounding error on to the next term, by
 * Kahan's method, so its accuracy does not depend on the number of rows. */
#include <stdatomic.h>
#include <string.h>

#include "../common/scalar.h"
#include "../shape/indices.h"

OPREG_NO_AVX512;

typedef enum kind { SUM, MEAN, MAX, MIN } kind;

/* A long run of single values is folded in this many parts, whatever the vector width. */
enum { PARTS = 32 };

typedef struct job {
    kind kind;
    const elem *x;
    elem *y, unused;
    const int64_t *ids;
    int64_t rows, inner;
    /* If the ids are not sorted, segment k has the rows order[starts[k]:starts[k + 1]]. */
    const int64_t *starts, *order;
} job;

SPECIALISED elem joined(elem a, elem b, kind kind) {
    return kind == MAX ? opreg_max(a, b) : kind == MIN ? opreg_min(a, b) : a + b;
}

SPECIALISED void fold(elem *total, elem *lost, elem x, kind kind) {
    if (kind == MAX || kind == MIN || !OPREG_ELEM_IS_FLOAT) {
        *total = joined(*total, x, kind);
        return;
    }
    const elem term = x - *lost, sum = *total + term, error = sum - *total - term;
    *lost = error - error == 0 ? error : 0;
    *total = sum;
}

static elem neutral(kind kind) { return kind == MAX ? LOWEST : kind == MIN ? HIGHEST : 0; }

static elem finished(const job *j, elem total, int64_t count) {
    return !count ? j->unused : OPREG_ELEM_IS_FLOAT && j->kind == MEAN ? total / count : total;
}

SPECIALISED void fold_rows_as(elem *restrict totals, elem *restrict lost, const elem *x, int64_t n,
                              int64_t pitch, const int64_t *order, int64_t rows, kind kind) {
    for (int64_t k = 0; k < n; k++)
        totals[k] = neutral(kind), lost[k] = 0;
    for (int64_t row = 0; row < rows; row++) {
        const elem *line = x + (order ? order[row] : row) * pitch;
        for (int64_t k = 0; k < n; k++)
            fold(totals + k, lost + k, line[k], kind);
    }
}

static void fold_rows(elem *totals, const elem *x, int64_t n, int64_t pitch, const int64_t *order,
                      int64_t rows, kind kind) {
    elem lost[OPREG_TILE];
    if (kind == MAX)
        fold_rows_as(totals, lost, x, n, pitch, order, rows, MAX);
    else if (kind == MIN)
        fold_rows_as(totals, lost, x, n, pitch, order, rows, MIN);
    else
        fold_rows_as(totals, lost, x, n, pitch, order, rows, SUM);
}

/* The parts and the rest are so few that they need no carrying. */
static elem fold_run(const elem *x, int64_t n, kind kind) {
    elem parts[PARTS], total = neutral(kind);
    for (int64_t i = n - n % PARTS; i < n; i++)
        total = joined(total, x[i], kind);
    if (n < PARTS)
        return total;
    fold_rows(parts, x, PARTS, PARTS, NULL, n / PARTS, kind);
    for (int half = PARTS / 2; half; half /= 2)
        for (int k = 0; k < half; k++)
            parts[k] = joined(parts[k], parts[half + k], kind);
    return joined(total, parts[0], kind);
}

static bool ends_before(const job *j, int64_t row, int64_t rows, int64_t segment) {
    return rows <= j->rows - row && j->ids[row + rows - 1] < segment;
}

/* Returns where a segment starts, which is not before `row`. Each look may miss the cache, so it
 * first tries a leap. Then it strides out, and back. */
static int64_t start_of(const job *j, int64_t segment, int64_t row, int64_t leap) {
    if (j->starts)
        return j->starts[segment];
    int64_t step = 1;
    row += leap && ends_before(j, row, leap, segment) ? leap : 0;
    for (; ends_before(j, row, step, segment); step *= 2)
        row += step;
    while (step /= 2)
        row += ends_before(j, row, step, segment) ? step : 0;
    return row;
}

static void fold_segments(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    int64_t first = start_of(j, begin, 0, 0), rows = 0;
    for (int64_t segment = begin; segment < end; segment++, first += rows) {
        rows = start_of(j, segment + 1, first, rows - rows / 8) - first;
        const int64_t *order = j->order ? j->order + first : NULL;
        const elem *x = j->x + (order ? 0 : first * j->inner);
        elem *y = j->y + segment * j->inner;
        if (j->inner == 1 && !order)
            *y = fold_run(x, rows, j->kind);
        else
            for (int64_t k = 0; k < j->inner; k += OPREG_TILE)
                fold_rows(y + k, x + k, min64(OPREG_TILE, j->inner - k), j->inner, order, rows,
                          j->kind);
        for (int64_t k = 0; (!rows || j->kind == MEAN) && k < j->inner; k++)
            y[k] = finished(j, y[k], rows);
    }
}

static int fold_all(const opreg_call *call, const job *j, int64_t count) {
    const int64_t cost = (j->rows / count + 2) * j->inner * ELEM_BYTES;
    opreg_parallel_for(call, count, 2 * cost, fold_segments, j);
    return OPREG_OK;
}

typedef struct search {
    const int64_t *ids;
    atomic_bool *is_found;
} search;

static void search_for_a_fall(const void *context, int64_t begin, int64_t end) {
    const search s = *(const search *)context;
    int64_t signs = 0;
    for (int64_t i = begin; i < end; i++)
        signs |= s.ids[i + 1] | (s.ids[i + 1] - s.ids[i]);
    if (signs < 0)
        *s.is_found = true;
}

/* Returns the ids, and sets how many segments they need; or else NULL, having failed the call. */
static const int64_t *sorted_ids(const opreg_call *call, int64_t *count) {
    const int64_t n = call->inputs[1].size, *ids = widened_indices(call, &call->inputs[1]);
    atomic_bool is_wrong = ids && n && (ids[0] < 0 || ids[n - 1] == INT64_MAX);
    if (ids && n)
        opreg_parallel_for(call, n - 1, sizeof *ids, search_for_a_fall, &(search){ids, &is_wrong});
    for (int64_t i = 0; is_wrong; i++) {
        if (ids[i] < 0 || ids[i] == INT64_MAX)
            return refuse_index(call, &call->inputs[1], ids[i], 0, INT64_MAX);
        if (i && ids[i] < ids[i - 1]) {
            opreg_fail(call, "ids must never decrease, but %lld follows %lld", (long long)ids[i],
                       (long long)ids[i - 1]);
            return NULL;
        }
    }
    *count = ids && n ? ids[n - 1] + 1 : 0;
    return ids;
}

static job job_of(const opreg_call *call, const int64_t *ids, kind kind, elem unused) {
    const opreg_tensor *x = call->inputs, *y = call->outputs;
    return (job){kind, x->data, y->data, unused, ids, x->shape[0], .inner = x->strides[0]};
}

static int fold_sorted(const opreg_call *call, const int64_t *ids, int64_t count, kind kind) {
    const job j = job_of(call, ids, kind, 0);
    return count && j.inner ? fold_all(call, &j, count) : OPREG_OK;
}

/* For single values, which are not worth putting in order first. */
static int fold_scattered(const opreg_call *call, job j, int64_t count) {
    struct {
        elem total, lost;
        int64_t rows;
    } *each = opreg_scratch(call, count, sizeof *each);
    if (!each)
        return OPREG_NO_MEMORY;
    for (int64_t k = 0; k < count; k++)
        each[k].total = neutral(j.kind), each[k].lost = 0, each[k].rows = 0;
    for (int64_t row = 0; row < j.rows; row++) {
        const int64_t k = j.ids[row];
        fold(&each[k].total, &each[k].lost, j.x[row], j.kind);
        each[k].rows++;
    }
    for (int64_t k = 0; k < count; k++)
        j.y[k] = finished(&j, each[k].total, each[k].rows);
    return OPREG_OK;
}

static int fold_unsorted(const opreg_call *call, int64_t count, kind kind, double unused) {
    const int64_t *ids = checked_indices(call, &call->inputs[1], count, false);
    if (!ids || !call->outputs->size)
        return ids ? OPREG_OK : OPREG_FAILED;
    job j = job_of(call, ids, kind, OPREG_ELEM_IS_FLOAT ? (elem)unused : neutral(kind));
    if (j.inner == 1)
        return fold_scattered(call, j, count);
    int64_t *starts = opreg_scratch(call, count + 2, sizeof *starts);
    int64_t *order = opreg_scratch(call, j.rows, sizeof *order);
    if (!starts || !order)
        return OPREG_NO_MEMORY;
    memset(starts, 0, (count + 2) * sizeof *starts);
    for (int64_t row = 0; row < j.rows; row++)
        starts[ids[row] + 2]++;
    for (int64_t k = 0; k < count; k++)
        starts[k + 2] += starts[k + 1];
    for (int64_t row = 0; row < j.rows; row++)
        order[starts[ids[row] + 1]++] = row;
    j.starts = starts, j.order = order;
    return fold_all(call, &j, count);
}

static int segment_sum_kernel(const opreg_call *call, const segment_sum_args *args) {
    int64_t count;
    const int64_t *ids = sorted_ids(call, &count);
    const bool is_ready = ids && segment_sum_allocate(call, args, count);
    return is_ready ? fold_sorted(call, ids, count, SUM) : OPREG_FAILED;
}

static int segment_mean_kernel(const opreg_call *call, const segment_mean_args *args) {
    int64_t count;
    const int64_t *ids = sorted_ids(call, &count);
    const bool is_ready = ids && segment_mean_allocate(call, args, count);
    return is_ready ? fold_sorted(call, ids, count, MEAN) : OPREG_FAILED;
}

static int segment_max_kernel(const opreg_call *call, const segment_max_args *args) {
    int64_t count;
    const int64_t *ids = sorted_ids(call, &count);
    const bool is_ready = ids && segment_max_allocate(call, args, count);
    return is_ready ? fold_sorted(call, ids, count, MAX) : OPREG_FAILED;
}

static int segment_min_kernel(const opreg_call *call, const segment_min_args *args) {
    int64_t count;
    const int64_t *ids = sorted_ids(call, &count);
    const bool is_ready = ids && segment_min_allocate(call, args, count);
    return is_ready ? fold_sorted(call, ids, count, MIN) : OPREG_FAILED;
}

static int unsorted_segment_sum_kernel(const opreg_call *call, const unsorted_segment_sum_args *a) {
    return fold_unsorted(call, a->count, SUM, 0);
}

static int unsorted_segment_mean_kernel(const opreg_call *call,
                                        const unsorted_segment_mean_args *a) {
    return fold_unsorted(call, a->count, MEAN, 0);
}

static int unsorted_segment_max_kernel(const opreg_call *call, const unsorted_segment_max_args *a) {
    return fold_unsorted(call, a->count, MAX, a->unused);
}

static int unsorted_segment_min_kernel(const opreg_call *call, const unsorted_segment_min_args *a) {
    return fold_unsorted(call, a->count, MIN, a->unused);
}
