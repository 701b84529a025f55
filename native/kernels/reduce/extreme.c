#include <string.h>

#include <opreg/tile.h>

#include "../common/scalar.h"
#include "extreme.h"

enum { NOT_FOUND = -1 };

typedef struct job {
    const opreg_slices *s;
    const elem *extremes;
    int64_t *rows; /* where in its slice each extreme is */
    const opreg_view *marks;
    const opreg_tensor *out;
    opreg_view out_slices;
} job;

static inline bool matches(elem a, elem extreme) { return (a == extreme) | is_nan(a); }

SPECIALISED int64_t find_in_row(const elem *x, const uint8_t *kept, int32_t n, elem extreme) {
    int32_t first = n;
    for (int32_t i = 0; i < n; i++) {
        int32_t here = (matches(x[i], extreme) & (kept ? kept[i] : 1)) ? i : n;
        first = here < first ? here : first;
    }
    return first < n ? first : NOT_FOUND;
}

/* Searches `width` neighbouring slices, as many rows at a time as a tile holds. */
static void find_in_slices(const job *j, int64_t slice, int64_t width) {
    _Alignas(64) elem buffer[OPREG_TILE];
    _Alignas(64) uint8_t flags[OPREG_TILE];
    const opreg_slices *s = j->s;
    const int64_t origin = slice / s->inner * s->length * s->inner + slice % s->inner;
    const int64_t group = width == s->inner ? OPREG_TILE / width : 1;
    const elem *extremes = j->extremes + slice;
    int64_t *restrict found = j->rows + slice;
    for (int64_t k = 0; k < width; k++)
        found[k] = NOT_FOUND;
    for (int64_t row = 0; row < s->length; row += group) {
        const int64_t rows = min64(group, s->length - row), start = origin + row * s->inner;
        const elem *x = opreg_read_tile(&s->x, start, rows * width, buffer);
        const uint8_t *kept =
            s->mask.data ? opreg_read_flags(&s->mask, start, rows * width, flags) : NULL;
        if (width == 1) {
            int64_t at = find_in_row(x, kept, (int32_t)rows, *extremes);
            if (at == NOT_FOUND)
                continue;
            *found = row + at;
            return;
        }
        for (int64_t r = 0, i = 0; r < rows; r++, i += width) {
            /* In a long slice, most rows have no extreme. */
            elem_bits any = s->length < 4 * width;
            for (int64_t k = 0, end = any ? 0 : width; k < end; k++)
                any |= matches(x[i + k], extremes[k]);
            for (int64_t k = 0, end = any ? width : 0; k < end; k++) {
                bool here = matches(x[i + k], extremes[k]) & (kept ? kept[i + k] : 1);
                found[k] = (here & (found[k] == NOT_FOUND)) ? row + r : found[k];
            }
        }
    }
}

/* Searches short rows, as many at a time as a tile holds. */
static void find_in_rows(const void *context, int64_t begin, int64_t end) {
    _Alignas(64) elem buffer[OPREG_TILE];
    const job *j = context;
    const int32_t length = (int32_t)j->s->length, most = OPREG_TILE / length;
    for (int64_t first = begin; first < end; first += most) {
        const int64_t count = min64(most, end - first);
        const elem *x = opreg_read_tile(&j->s->x, first * length, count * length, buffer);
        const elem *extremes = j->extremes + first;
        int64_t *restrict found = j->rows + first;
        for (int64_t row = 0; length >= 16 && row < count; row++)
            found[row] = find_in_row(x + row * length, NULL, length, extremes[row]);
        for (int64_t i = length - 1; length < 16 && i >= 0; i--)
            for (int64_t row = 0; row < count; row++)
                found[row] ^=
                    (found[row] ^ i) & -(int64_t)matches(x[row * length + i], extremes[row]);
    }
}

static void find_range(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    for (int64_t slice = begin, width; slice < end; slice += width) {
        width = min64(min64(OPREG_TILE, end - slice), j->s->inner - slice % j->s->inner);
        find_in_slices(j, slice, width);
    }
}

static void zero_range(const void *data, int64_t begin, int64_t end) {
    memset((char *)data + begin, 0, end - begin);
}

static void mark_range(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    const int64_t length = j->s->length, inner = j->s->inner;
    elem buffer[OPREG_TILE];
    for (int64_t start = begin; start < end; start += OPREG_TILE) {
        const int64_t n = min64(OPREG_TILE, end - start);
        const elem *marks = opreg_read_tile(j->marks, start, n, buffer);
        for (int64_t i = 0, slice = start; i < n; i++, slice++) {
            int64_t position = (slice / inner * length + j->rows[slice]) * inner + slice % inner;
            if (j->rows[slice] != NOT_FOUND)
                opreg_write_tile(j->out, opreg_offset(&j->out_slices, position), 1, &marks[i]);
        }
    }
}

bool find_extremes(const opreg_call *call, const opreg_slices *s, opreg_fold_kind kind,
                   int64_t *rows) {
    const int64_t count = s->outer * s->inner;
    elem *extremes = opreg_scratch(call, count, ELEM_BYTES);
    if (!extremes || !opreg_fold(call, s, kind, (opreg_fold_options){0}, extremes))
        return false;
    const bool is_short =
        s->inner == 1 && !s->mask.data && s->length && s->length <= OPREG_TILE / 4;
    opreg_parallel_for(call, count, s->length * ELEM_BYTES, is_short ? find_in_rows : find_range,
                       &(job){s, extremes, .rows = rows});
    return true;
}

int mark_extremes(const opreg_call *call, const opreg_slices *s, opreg_fold_kind kind,
                  const opreg_view *marks, const opreg_tensor *out) {
    const int64_t count = s->outer * s->inner;
    int64_t *rows = opreg_scratch(call, count, sizeof *rows);
    if (!rows || !find_extremes(call, s, kind, rows))
        return OPREG_NO_MEMORY;
    job j = {s, NULL, rows, marks, out, opreg_in_slice_order(s, opreg_view_of(out))};
    opreg_parallel_for(call, out->size * opreg_width(out->dtype), 1, zero_range, out->data);
    opreg_parallel_for(call, count, 128, mark_range, &j); /* each mark is a cache miss */
    return OPREG_OK;
}
