#include <string.h>

#include <opreg/copy.h>
#include <opreg/tile.h>

#include "../../kernels/common/basics.h"

enum { LONG_ROW = OPREG_TILE / 4 };

typedef struct walk {
    opreg_map m;
    const opreg_tensor *out;
    int64_t step; /* the elements in a tile */
    int64_t row;  /* if not 0, tiles end where rows of this length do */
    bool
        repeats[OPREG_MAX_OPERANDS]; /* the operand is the same in every tile, so it is read once */
} walk;

static bool is_constant_in_rows(const opreg_view *v) { return v->data && !v->strides[v->rank - 1]; }

static const elem *repeat(const opreg_view *v, int64_t start, int64_t n, elem *buffer) {
    const elem value = *opreg_read_tile(v, start, 1, buffer);
    for (int64_t i = 0; i < n; i++)
        buffer[i] = value;
    return buffer;
}

static void map_range(const void *context, int64_t begin, int64_t end) {
    const walk *w = context;
    _Alignas(64) elem operands[OPREG_MAX_OPERANDS][OPREG_TILE], results[OPREG_TILE];
    _Alignas(64) uint8_t flags[OPREG_TILE];
    const bool direct =
        w->out->data && w->out->dtype != OPREG_FLOAT16 && w->out->dtype != OPREG_BFLOAT16;
    opreg_tile t = {.out = results, .context = w->m.context};
    for (int64_t start = begin, column = w->row ? begin % w->row : 0; start < end; start += t.n) {
        t.n = min64(min64(w->step, end - start), w->row ? w->row - column : OPREG_TILE);
        for (int i = 0; i < OPREG_MAX_OPERANDS; i++) {
            const opreg_view *v = &w->m.in[i];
            if (!v->data || (start != begin && w->repeats[i]))
                continue;
            if (!w->row || !is_constant_in_rows(v))
                t.in[i] = opreg_read_tile(v, start, t.n, operands[i]);
            else if (start == begin || !column)
                t.in[i] = repeat(v, start, w->m.takes_singles ? 1 : t.n, operands[i]);
            t.single |= (w->row && w->m.takes_singles && is_constant_in_rows(v)) << i;
        }
        column = column + t.n == w->row ? 0 : column + t.n;
        if (w->m.flags.data)
            t.flags = opreg_read_flags(&w->m.flags, start, t.n, flags);
        if (direct)
            t.out = (char *)w->out->data + start * opreg_width(w->out->dtype);
        w->m.compute(t);
        if (!direct && w->out->data)
            opreg_write_tile(w->out, start, t.n, results);
    }
}

/* After how many positions a merged view starts over; 0 if it does not, or not within a tile. */
static int64_t period_of(const opreg_view *v) {
    int64_t period = 1;
    for (int axis = 1; axis < v->rank; axis++)
        period *= v->shape[axis];
    return v->data && v->strides[0] == 0 && period <= OPREG_TILE ? period : 0;
}

/* Whether the output can hold a copy of the first operand, and be computed in place from there. */
static bool can_hold_first(const opreg_tensor *out, const opreg_map *m) {
    bool unread = m->flags.data != out->data;
    for (int i = 0; i < OPREG_MAX_OPERANDS; i++)
        unread &= m->in[i].data != out->data;
    return out->data && unread && out->dtype == m->in[0].dtype && out->size == opreg_size(m->in);
}

/* Copying a large transposed operand in blocks, and reading the copy, beats gathering its tiles.
 * The copy goes to `room`, or without that to scratch. */
static bool straighten(const opreg_call *call, opreg_view *v, void *room) {
    const opreg_view merged = opreg_merge(*v);
    if (!v->data || opreg_size(v) < 8 * OPREG_TILE || !opreg_is_transposed(&merged))
        return true;
    void *copy = room ? room : opreg_scratch(call, opreg_size(v), opreg_width(v->dtype));
    if (copy) {
        opreg_copy_view(call, merged, copy);
        *v = opreg_dense_view(copy, v->dtype, v->rank, v->shape);
    }
    return copy;
}

static void stretch(opreg_view *v, const opreg_tensor *out) {
    if (!v->data)
        return;
    /* The usual case is spelled out, because on a tiny tensor the general one is most of the work.
     */
    bool like_out = v->rank == out->rank;
    int64_t stride = 1;
    for (int axis = v->rank - 1; like_out && axis >= 0; stride *= v->shape[axis--])
        like_out = v->shape[axis] == out->shape[axis] && v->strides[axis] == stride;
    if (like_out)
        v->rank = 1, v->shape[0] = out->size, v->strides[0] = 1;
    else
        *v = opreg_merge(opreg_broadcast(*v, out->rank, out->shape));
}

int opreg_map_tiles(const opreg_call *call, const opreg_tensor *out, const opreg_map *m) {
    walk w = {*m, out, .step = OPREG_TILE};
    /* The first operand comes last, so that nothing can fail once the output is written to. */
    for (int i = OPREG_MAX_OPERANDS - 1; i >= 0 && out->size > OPREG_TILE; i--)
        if (!straighten(call, &w.m.in[i], !i && can_hold_first(out, m) ? out->data : NULL))
            return OPREG_NO_MEMORY;
    for (int i = 0; i < OPREG_MAX_OPERANDS; i++)
        stretch(&w.m.in[i], out);
    stretch(&w.m.flags, out);
    for (int64_t i = 0, common = 1; i < OPREG_MAX_OPERANDS && out->size > OPREG_TILE; i++) {
        const int64_t period = period_of(&w.m.in[i]);
        w.repeats[i] = period && (period % common == 0 || common % period == 0);
        common = w.repeats[i] ? max64(common, period) : common;
        w.step = OPREG_TILE / common * common;
    }
    for (int i = 0; i < OPREG_MAX_OPERANDS; i++) {
        const opreg_view *v = &w.m.in[i];
        if (v->data && v->rank > 1)
            w.row = w.row ? min64(w.row, v->shape[v->rank - 1]) : v->shape[v->rank - 1];
    }
    /* Within a row, an operand lies in one piece or is one value, so none needs gathering. */
    w.row = w.row >= LONG_ROW ? w.row : 0;
    if (w.row) {
        w.step = OPREG_TILE;
        memset(w.repeats, 0, sizeof w.repeats);
    }
    opreg_parallel_for(call, out->size, 3 * ELEM_BYTES, map_range, &w);
    return OPREG_OK;
}
