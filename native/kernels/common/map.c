#include "map.h"

typedef struct walk {
    map m;
    const opreg_tensor *out;
} walk;

static void map_range(const void *context, int64_t begin, int64_t end) {
    const walk *w = context;
    _Alignas(64) elem operands[MAX_OPERANDS][TILE], results[TILE];
    _Alignas(64) uint8_t flags[TILE];
    bool direct = w->out->data && w->out->dtype != OPREG_FLOAT16;
    for (int64_t start = begin; start < end; start += TILE) {
        tile t = {.out = results, .n = min64(TILE, end - start), .context = w->m.context};
        for (int i = 0; i < MAX_OPERANDS; i++)
            if (w->m.in[i].data)
                t.in[i] = read_tile(&w->m.in[i], start, t.n, operands[i]);
        if (w->m.flags.data)
            t.flags = read_flags(&w->m.flags, start, t.n, flags);
        if (direct)
            t.out = (char *)w->out->data + start * opreg_width(w->out->dtype);
        w->m.compute(t);
        if (!direct && w->out->data)
            write_tile(w->out, start, t.n, results);
    }
}

static void stretch(view *v, const opreg_tensor *out) {
    if (v->data)
        *v = opreg_merge(opreg_broadcast(*v, out->rank, out->shape));
}

int map_tiles(const opreg_call *call, const opreg_tensor *out, const map *m) {
    walk w = {*m, out};
    for (int i = 0; i < MAX_OPERANDS; i++)
        stretch(&w.m.in[i], out);
    stretch(&w.m.flags, out);
    opreg_parallel_for(call, out->size, 3 * ELEM_BYTES, map_range, &w);
    return OPREG_OK;
}
