/* Resizes the two rows that a new one lies between along their length, and mixes those. The next
 * new row mostly lies between the same two, which are kept. */
#include <opreg/tile.h>

#include "../common/basics.h"

OPREG_NO_AVX512;

/* With fewer channels, a table with an entry for each element is quicker than a loop for each
 * pixel. */
enum { MANY_CHANNELS = 16 };

/* A position between two cells, and their shares. On a cell, both are that one. */
typedef struct tap {
    int64_t low, high;
    elem near, far;
} tap;

typedef struct job {
    const opreg_call *call;
    const resize_bilinear_args *args;
    opreg_view x;
    const tap *taps;
    int64_t run; /* the elements that one tap serves */
} job;

static tap tap_at(opreg_ints line, int64_t j, int64_t length) {
    const int64_t unit = line.items[2];
    const int64_t at = min64(max64(line.items[0] * j + line.items[1], 0), (length - 1) * unit);
    const int64_t low = at / unit, rest = at % unit;
    return (tap){low, low + (rest > 0), (elem)((double)(unit - rest) / unit),
                 (elem)((double)rest / unit)};
}

/* 0 times an infinity would be NaN. */
static inline elem mix(elem a, elem b, tap t) { return t.far == 0 ? a : a * t.near + b * t.far; }

static void mix_runs(elem *restrict y, const elem *a, const elem *b, int64_t n, tap t) {
    for (int64_t i = 0; i < n; i++)
        y[i] = mix(a[i], b[i], t);
}

static void resize_row(const job *j, int64_t row, elem *buffer, elem *restrict y, int64_t width) {
    const int64_t n = j->args->W * j->args->C;
    const elem *x = opreg_read_tile(&j->x, row * n, n, buffer);
    const tap *t = j->taps;
    if (j->run == 1)
        for (int64_t i = 0; i < width; i++)
            y[i] = mix(x[t[i].low], x[t[i].high], t[i]);
    else
        for (int64_t i = 0; i < width; i += j->run, t++)
            mix_runs(y + i, x + t->low, x + t->high, j->run, *t);
}

static void make_rows(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    const resize_bilinear_args *args = j->args;
    const int64_t height = args->size.items[0], width = args->size.items[1] * args->C;
    elem *kept = opreg_task_scratch(j->call, 3 * width + args->W * args->C, ELEM_BYTES);
    int64_t held[2] = {-1, -1}; /* by whether the old row's number is odd */
    for (int64_t row = begin; kept && row < end; row++) {
        const tap t = tap_at(args->rows, row % height, args->H);
        const int64_t first = row / height * args->H, low = first + t.low, high = first + t.high;
        for (int64_t old = low; old <= high; held[old % 2] = old, old++)
            if (held[old % 2] != old)
                resize_row(j, old, kept + 3 * width, kept + old % 2 * width, width);
        const bool is_direct = args->y.dtype == OPREG_ELEM;
        elem *y = is_direct ? (elem *)args->y.data + row * width : kept + 2 * width;
        mix_runs(y, kept + low % 2 * width, kept + high % 2 * width, width, t);
        if (!is_direct)
            opreg_write_tile(&args->y, row * width, width, y);
    }
}

static int resize_bilinear_kernel(const opreg_call *call, const resize_bilinear_args *args) {
    const int64_t C = args->C, width = args->size.items[1] * C, run = C < MANY_CHANNELS ? 1 : C;
    tap *taps = opreg_scratch(call, width / run, sizeof *taps), *next = taps;
    if (!taps)
        return OPREG_NO_MEMORY;
    for (int64_t column = 0; column < args->size.items[1]; column++) {
        const tap t = tap_at(args->columns, column, args->W);
        for (int64_t c = 0; c < C; c += run)
            *next++ = (tap){t.low * C + c, t.high * C + c, t.near, t.far};
    }
    const job j = {call, args, opreg_merge(opreg_view_of(&args->x)), taps, run};
    opreg_parallel_for(call, args->y.size / width, 8 * width * ELEM_BYTES, make_rows, &j);
    return OPREG_OK;
}
