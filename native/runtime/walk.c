/* Runs a chain, whose address is a call's first integer. It is built as a kernel is. */
#include <string.h>

#include <opreg/copy.h>
#include <opreg/guard.h>

#include "../helpers/by_type/stages.h"
#include "../kernels/common/bands.h"
#include "chain.h"

#define EACH_TYPE(X)                                                                               \
    X(BOOL)                                                                                        \
    X(FLOAT32) X(FLOAT64) X(INT8) X(INT16) X(INT32) X(INT64) X(UINT8) X(UINT16) X(UINT32) X(UINT64)
#define DECLARED(T) extern const opreg_stages OPREG_HELPER_FOR_(T, opreg_stages);
#define LISTED(T) [OPREG_##T] = &OPREG_HELPER_FOR_(T, opreg_stages),
EACH_TYPE(DECLARED)
static const opreg_stages *const stages[] = {
    [OPREG_FLOAT16] = &OPREG_HELPER_FOR_(FLOAT32, opreg_stages),
    [OPREG_BFLOAT16] = &OPREG_HELPER_FOR_(FLOAT32, opreg_stages),
    EACH_TYPE(LISTED)};

typedef struct walk {
    const opreg_call *call;
    const opreg_chain *chain;
    char *partials;
    int64_t segments;
} walk;

typedef struct tile {
    int64_t at[OPREG_UNITS];
    int64_t rows, columns;
    int64_t end; /* the position that the task will stop at, at the latest */
} tile;

/* The positions that a band holds. Its elements follow. */
typedef struct band {
    _Alignas(64) int64_t start;
    int64_t end;
} band;

/* A transposed view is copied many tiles at a time, which uses each cache line whole. */
static char *from_band(const opreg_view *v, band *b, int64_t room, const tile *t, int64_t n) {
    const int64_t start = t->at[OPREG_ELEMENT];
    if (start + n > b->end) {
        const stretch next = band_around(v, start, n, room);
        *b = (band){next.start, min64(next.end, t->end)};
        opreg_gather(v, b->start, b->end - b->start, b + 1);
    }
    return (char *)(b + 1) + (start - b->start) * opreg_width(v->dtype);
}

static void read_view(const opreg_step *s, const tile *t, int64_t n, char **where) {
    char *const data = where[s->slots[0]], **const result = &where[s->slots[1]];
    if (s->action == OPREG_FIND) {
        *result = data + opreg_offset(s->view, t->at[s->unit]) * opreg_width(s->dtype);
        return;
    }
    opreg_view v = *s->view;
    v.data = data;
    if (s->action == OPREG_GATHER)
        opreg_gather(&v, t->at[s->unit], n, *result);
    else
        *result = from_band(&v, (band *)where[s->slots[2]], s->detail, t, n);
}

static void spread(const opreg_step *s, const tile *t, int64_t n, void *const *data) {
    const int64_t count = s->detail == OPREG_ROW ? t->rows : 1;
    opreg_gather(&(opreg_view){data[0], s->dtype, 2, {count, n / count}, {1, 0}}, 0, n, data[1]);
}

/* Returns NULL, or what a loop found wrong. */
static const char *take_step(const opreg_call *call, const opreg_step *s, const tile *t,
                             char **where) {
    const int64_t counts[] = {1, t->rows, t->rows * t->columns}, n = counts[s->unit];
    const opreg_stages *typed = stages[s->dtype];
    void *data[OPREG_MOST_STEP_SLOTS];
    for (int64_t i = 0; i < s->slot_count; i++)
        data[i] = where[s->slots[i]];
    switch (s->action) {
    case OPREG_LOOP:
        return ((opreg_loop *)(void (*)(void))s->loop)(&(opreg_strip){
            data, n, call->integers + s->first_integer, call->reals + s->first_real, s->detail});
    case OPREG_CONVERT:
        if (s->detail == s->dtype && s->dtype != OPREG_BOOL)
            memmove(data[1], data[0], n * opreg_width(s->dtype));
        else
            typed->convert(data[0], (int)s->detail, n, data[1], s->dtype);
        break;
    case OPREG_SPREAD:
        spread(s, t, n, data);
        break;
    case OPREG_FOLD_ROWS:
        typed->fold_rows(s->detail, data[0], t->rows * s->pieces, t->columns / s->pieces, data[1]);
        break;
    case OPREG_FOLD_TILE:
        typed->fold_rows(s->detail, data[0], 1, n, data[1]);
        break;
    case OPREG_AVERAGE_ROWS:
        typed->fold_rows(OPREG_FOLD_SUM, data[0], t->rows, t->columns, data[1]);
        typed->divide(data[1], t->rows, t->columns);
        break;
    case OPREG_CLEAR:
        memset(data[0], 0, s->detail * t->columns * opreg_width(s->dtype));
        break;
    case OPREG_ADD_UP:
        typed->add_up(data[0], n, data[1]);
        break;
    default:
        read_view(s, t, n, where);
    }
    return NULL;
}

static char *address(const walk *w, const opreg_slot *slot, char *buffers) {
    const int64_t input = slot->base - OPREG_TENSORS, output = input - w->call->input_count;
    char *base = slot->base == OPREG_BUFFERS    ? buffers
                 : slot->base == OPREG_PARTIALS ? w->partials
                 : output < 0                   ? w->call->inputs[input].data
                                                : w->call->outputs[output].data;
    return base + slot->offset;
}

static bool take_steps(const walk *w, const tile *t, char **where, int least, int most) {
    const opreg_step *s = w->chain->steps;
    for (const opreg_step *end = s + w->chain->step_count; s < end; s++) {
        const char *fault =
            s->when >= least && s->when <= most ? take_step(w->call, s, t, where) : NULL;
        if (fault == OPREG_LOOP_NO_MEMORY_) /* a task says so by asking for what cannot be had */
            return opreg_scratch(w->call, INT64_MAX, 2);
        if (fault)
            return !opreg_fail(w->call, "%s", fault);
    }
    return true;
}

static void walk_items(const void *context, int64_t begin, int64_t end) {
    const walk *w = context;
    const opreg_chain *c = w->chain;
    char *buffers = opreg_task_scratch(w->call, c->buffer_bytes, 1);
    if (!buffers)
        return;
    char *origins[c->slot_count], *where[c->slot_count];
    for (int64_t i = 0; i < c->slot_count; i++)
        where[i] = origins[i] = address(w, &c->slots[i], buffers);
    for (int64_t i = 0; i < c->step_count; i++)
        if (c->steps[i].action == OPREG_GATHER_BAND)
            ((band *)where[c->steps[i].slots[2]])->end = 0;
    /* What is the same for every tile is made once, for the largest. */
    tile t = {.rows = c->height, .columns = c->width};
    if (!take_steps(w, &t, where, OPREG_EACH_TASK, OPREG_EACH_TASK))
        return;
    const int64_t last_band = (end - 1) / w->segments, last_segment = (end - 1) % w->segments;
    t.end = (min64((last_band + 1) * c->span, c->rows) - 1) * c->length +
            min64((last_segment + 1) * c->width, c->length);
    int64_t rows_band = begin / w->segments, segment = begin % w->segments;
    for (int64_t item = begin; item < end; item++) {
        const int64_t first = rows_band * c->span, column = segment * c->width;
        t.columns = min64(c->width, c->length - column);
        t.at[OPREG_ITEM] = rows_band * c->height * c->length + column;
        t.at[OPREG_TILE_NUMBER] =
            c->span == c->height ? item : first / c->height * w->segments + segment;
        for (int64_t row = first; row < min64(first + c->span, c->rows); row += c->height) {
            t.rows = min64(c->height, c->rows - row);
            t.at[OPREG_ROW] = row;
            t.at[OPREG_ELEMENT] = row * c->length + column;
            t.at[OPREG_SEGMENT] = row * w->segments + segment;
            for (int64_t i = 0; i < c->slot_count; i++)
                if (c->slots[i].unit)
                    where[i] = origins[i] + t.at[c->slots[i].unit] * c->slots[i].width;
            if (!take_steps(w, &t, where, OPREG_EACH_TILE, row == first ? OPREG_EACH_ITEM : 0))
                return;
            t.at[OPREG_TILE_NUMBER] += w->segments;
        }
        if (++segment == w->segments)
            segment = 0, rows_band++;
    }
}

static bool finish(const walk *w, const opreg_total *total) {
    const opreg_tensor *y = &w->call->outputs[total->output];
    opreg_view partials = total->partials;
    partials.data = w->partials + total->offset;
    const opreg_slices s = opreg_slices_of(partials, (opreg_view){0}, total->axes);
    if (!stages[y->dtype]->fold(w->call, &s, total->kind, y->data))
        return false;
    if (total->divisor)
        stages[y->dtype]->divide(y->data, y->size, total->divisor);
    return true;
}

int OPREG_VARIANT(opreg_walk)(const opreg_call *call) {
    const opreg_chain *c = (const opreg_chain *)(intptr_t)call->integers[0];
    walk w = {call, c, NULL, ceil_div(c->length, c->width)};
    if (c->total_count && !(w.partials = opreg_scratch(call, c->partial_bytes, 1)))
        return OPREG_NO_MEMORY;
    opreg_parallel_for(call, ceil_div(c->rows, c->span) * w.segments, c->cost, walk_items, &w);
    for (int64_t i = 0; i < c->total_count; i++)
        if (!finish(&w, &c->totals[i]))
            return OPREG_NO_MEMORY;
    return OPREG_OK;
}
