/* Running sums and products over [outer, length, inner]. Threads share out the lines. */
#include "../common/basics.h"

OPREG_NO_AVX512;

#if OPREG_ELEM_IS_FLOAT
typedef double total;
#else
typedef elem total;
#endif

/* A step waits for the one before, so several rows, or many columns, are taken side by side. */
enum { ROWS = 4, COLUMNS = 512 };

typedef struct job {
    const elem *x;
    elem *y;
    int64_t length, inner;
    bool exclusive, reverse, multiplies;
} job;

/* Scans n lines that lie `apart`. Each element is read before its place in y is written. */
SPECIALISED void scan_lines(const job *j, int64_t start, int64_t n, int64_t apart, total *totals,
                            bool multiplies) {
    const int64_t step = j->reverse ? -j->inner : j->inner, length = j->length;
    const bool exclusive = j->exclusive;
    start += j->reverse ? (length - 1) * j->inner : 0;
    for (int64_t k = 0; k < n; k++)
        totals[k] = multiplies;
    for (int64_t i = 0; i < length; i++) {
        const elem *x = j->x + start + i * step;
        elem *y = j->y + start + i * step;
        for (int64_t k = 0; k < n; k++) {
            const total before = totals[k];
            totals[k] = multiplies ? before * x[k * apart] : before + x[k * apart];
            y[k * apart] = (elem)(exclusive ? before : totals[k]);
        }
    }
}

SPECIALISED void scan_some(const job *j, int64_t line, int64_t end, bool multiplies) {
    const int64_t length = j->length, inner = j->inner;
    total rows[ROWS], columns[COLUMNS];
    for (; inner == 1 && line + ROWS <= end; line += ROWS)
        scan_lines(j, line * length, ROWS, length, rows, multiplies);
    for (int64_t n; line < end; line += n) {
        const int64_t start = line / inner * length * inner + line % inner;
        n = min64(min64(COLUMNS, end - line), inner - line % inner);
        if (n == 1)
            scan_lines(j, start, 1, 1, rows, multiplies);
        else
            scan_lines(j, start, n, 1, columns, multiplies);
    }
}

static void scan_range(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    if (j->multiplies)
        scan_some(j, begin, end, true);
    else
        scan_some(j, begin, end, false);
}

static int scan(const opreg_call *call, job j) {
    const int64_t lines = call->inputs->size / j.length;
    opreg_parallel_for(call, lines, 4 * j.length * ELEM_BYTES, scan_range, &j);
    return OPREG_OK;
}

static int cumsum_kernel(const opreg_call *call, const cumsum_args *a) {
    return scan(call, (job){a->x.data, a->y.data, a->length, a->inner, a->exclusive, a->reverse,
                            .multiplies = false});
}

static int cumprod_kernel(const opreg_call *call, const cumprod_args *a) {
    return scan(call, (job){a->x.data, a->y.data, a->length, a->inner, a->exclusive, a->reverse,
                            .multiplies = true});
}
