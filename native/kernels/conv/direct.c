/* Convolves a strip of pixels at a time. Its runs point at the image, or at zeros for padding. */
#include "layer.h"

/* A block of strips meets one panel after another, so its pixels should stay in the L2 cache. */
enum { BLOCK_BYTES = 128 * 1024, LEAST_STRIPS = 8, MOST_STRIPS = 16, MOST_RUNS = 16 * 1024 };

typedef struct job {
    const layer *l;
    const elem *x, *packed, *zeros;
    const epilogue *e;
    target y;
    int64_t pixels, strips, blocks, panels;
    bool sweeps;
} job;

static void pack_panels(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    const layer *l = j->l;
    const window_axis *a = l->grid.axes;
    const bool across = is_depthwise(l);
    const int64_t width = across ? l->groups : l->outputs, in_group = ceil_div(width, PANEL);
    const int64_t step = across ? l->w.group : l->w.output;
    elem *to = (elem *)j->packed + begin * l->grid.taps * l->inputs * PANEL;
    for (int64_t item = begin; item < end; item++) {
        const int64_t first = item % in_group * PANEL;
        const elem *from = l->w.data + item / in_group * l->w.group + first * step;
        for (int64_t u = 0; u < a[0].taps; u++)
            for (int64_t v = 0; v < a[1].taps; v++)
                for (int64_t t = 0; t < a[2].taps; t++, to += l->inputs * PANEL)
                    pack_panel(to, from + u * l->w.taps[0] + v * l->w.taps[1] + t * l->w.taps[2],
                               l->inputs, l->w.input, min64(PANEL, width - first), step);
    }
}

void pack_filter(const layer *l, elem *packed) {
    const int64_t cost = l->grid.taps * l->inputs * PANEL * 4 * ELEM_BYTES;
    opreg_parallel_for(l->call, panels_of(l), cost, pack_panels, &(job){l, .packed = packed});
}

/* Writes the runs of these pixels, and returns how many. Taps that lie side by side share one. */
static int64_t write_runs(const job *j, const place *pixels, run *runs) {
    const grid *g = &j->l->grid;
    const window_axis *x = &g->axes[2];
    const int64_t channels = j->l->groups * j->l->inputs;
    const bool joins = j->l->groups == 1 && x->dilation == 1;
    span inside[ROWS];
    run *r = runs;
    for (int i = 0; i < ROWS; i++)
        inside[i] = taps_inside(x, pixels[i].at[2]);
    for (int64_t u = 0; u < g->axes[0].taps; u++) {
        for (int64_t v = 0; v < g->axes[1].taps; v++) {
            int64_t rows[ROWS];
            for (int i = 0; i < ROWS; i++)
                rows[i] = row_of(g, &pixels[i], u, v);
            for (int64_t tap = 0, end; tap < x->taps; tap = end, r++) {
                end = joins ? x->taps : tap + 1;
                for (int i = 0; i < ROWS; i++) {
                    const int64_t low = inside[i].first, high = low + inside[i].count;
                    r->rows[i] = j->zeros;
                    if (rows[i] < 0 || tap >= high)
                        continue;
                    end = min64(end, tap < low ? low : high);
                    const int64_t cell = inside[i].cell + (tap - low) * x->dilation;
                    if (tap >= low)
                        r->rows[i] = j->x + (rows[i] * x->cells + cell) * channels;
                }
                r->length = (end - tap) * j->l->inputs;
            }
        }
    }
    return r - runs;
}

/* For a strip that lies in one row and clear of the padding, returns the first cell that it reads;
 * and otherwise -1. All such strips have the same runs, but for a shift. */
static int64_t plain_origin(const grid *g, const place *first) {
    const window_axis *a = g->axes;
    const int64_t row = row_of(g, first, 0, 0), cell = cell_of(&a[2], first->at[2], 0);
    const int64_t last = first->at[2] + ROWS - 1;
    const bool plain = row >= 0 && cell >= 0 && last < a[2].windows &&
                       cell_of(&a[2], last, a[2].taps - 1) >= 0 &&
                       row_of(g, first, a[0].taps - 1, a[1].taps - 1) >= 0;
    return plain ? row * a[2].cells + cell : -1;
}

static int64_t pixel_at(const target *y, const place *p) {
    return p->image * y->image + p->at[0] * y->steps[0] + p->at[1] * y->steps[1] +
           p->at[2] * y->steps[2];
}

static void lay_strips(const job *j, share block, strip *strips, run *runs) {
    const layer *l = j->l;
    const int64_t least = j->pixels / j->strips, larger = j->pixels % j->strips;
    place next = place_of(&l->grid, share_of(j->pixels, j->strips, block.first).first);
    const strip *model = NULL;
    int64_t model_origin = 0;
    for (strip *s = strips; s < strips + block.count; s++) {
        const int64_t pixel = l->groups * l->outputs;
        s->rows = least + (block.first + (s - strips) < larger);
        const int64_t origin = s->rows == ROWS ? plain_origin(&l->grid, &next) : -1;
        if (origin >= 0 && model) {
            *s = (strip){model->runs, model->run_count,
                         (origin - model_origin) * l->groups * l->inputs, .rows = ROWS};
            const int64_t start = pixel_at(&j->y, &next);
            for (int i = 0; i < ROWS; i++)
                s->to[i] = (start + i * j->y.steps[2]) * pixel;
            next.at[2] += ROWS - 1;
            advance(&l->grid, &next);
            continue;
        }
        place pixels[ROWS];
        const place first = next;
        for (int i = 0; i < ROWS; i++) {
            pixels[i] = i < s->rows ? next : first;
            s->to[i] = pixel_at(&j->y, &pixels[i]) * pixel;
            if (i < s->rows)
                advance(&l->grid, &next);
        }
        s->runs = runs, s->shift = 0;
        runs += s->run_count = write_runs(j, pixels, runs);
        if (origin >= 0)
            model = s, model_origin = origin;
    }
}

static void aim(const job *j, panel *p, int64_t number, int64_t in_group) {
    const layer *l = j->l;
    const int64_t width = is_depthwise(l) ? l->groups : l->outputs;
    const int64_t group = l->groups == 1 || is_depthwise(l) ? 0 : number / in_group;
    p->data = j->packed + number * l->grid.taps * l->inputs * PANEL;
    p->first = group * width + (number - group * in_group) * PANEL;
    p->columns = min64(PANEL, (group + 1) * width - p->first);
}

static void fetch_lines(uintptr_t *from, int64_t bytes) {
    for (const uintptr_t end = *from + bytes; *from < end; *from += 64)
        __builtin_prefetch((const void *)*from, 0, 2);
}

/* With weights that stay in the cache, a strip meets them all, and the images are swept in order.
 * Hardware follows that poorly, as it is done in pieces, so what comes later is fetched by hand. */
static void sweep_block(const job *j, const strip *strips, share block) {
    const layer *l = j->l;
    const window_axis *a = l->grid.axes;
    const int64_t panels = panels_of(l), pixel = l->groups * l->inputs * ELEM_BYTES;
    const double cells = (double)l->grid.cells / (double)l->grid.windows;
    const int64_t lead = (min64(a[1].taps, 8) - 1) * a[2].cells + 4 * ROWS;
    const int64_t first = share_of(j->pixels, j->strips, block.first).first;
    const int64_t read =
        (int64_t)(fmin(cells, (double)l->grid.taps) * ROWS * (double)pixel) / panels;
    uintptr_t x = (uintptr_t)j->x + ((int64_t)((double)first * cells) + lead) * pixel;
    panel p = {.pitch = PANEL, .step = 1, .epilogue = j->e, .out = j->y.data};
    for (const strip *s = strips; s < strips + block.count; s++) {
        const int64_t later = (s->to[0] + 2 * ROWS * l->groups * l->outputs) * ELEM_BYTES;
        uintptr_t y = (uintptr_t)p.out + later, addend = (uintptr_t)j->e->addend + later;
        for (int64_t number = 0; number < panels; number++) {
            aim(j, &p, number, panels);
            fetch_lines(&x, read);
            fetch_lines(&y, ROWS * p.columns * ELEM_BYTES);
            fetch_lines(&addend, j->e->addend ? ROWS * p.columns * ELEM_BYTES : 0);
            (is_depthwise(l) ? multiply_lanes : multiply_strip)(s, &p);
        }
    }
}

/* Otherwise a panel meets all the strips, which share out the fetching of the next one. */
static void multiply_block(const job *j, const strip *strips, int64_t count, int64_t number) {
    const layer *l = j->l;
    const int64_t terms = l->grid.taps * l->inputs, in_group = j->panels / l->groups;
    panel p = {.pitch = PANEL, .step = 1, .epilogue = j->e, .out = j->y.data};
    aim(j, &p, number, in_group);
    p.ahead = (const char *)(j->packed + (number + 1) % j->panels * terms * PANEL);
    p.ahead_step = PANEL * ELEM_BYTES / count;
    for (const strip *s = strips; s < strips + count; s++, p.ahead += terms * p.ahead_step) {
        strip shifted = *s;
        shifted.shift += number / in_group * l->inputs;
        for (int i = 0; i < ROWS; i++) {
            __builtin_prefetch(p.out + s->to[i] + p.first, 1);
            if (j->e->addend)
                __builtin_prefetch(j->e->addend + s->to[i] + p.first);
        }
        multiply_strip(&shifted, &p);
    }
}

static void multiply_blocks(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    strip strips[MOST_STRIPS];
    run *runs = opreg_task_scratch(j->l->call, j->l->grid.taps,
                                   ceil_div(j->strips, j->blocks) * sizeof(run));
    for (int64_t item = begin; runs && item < end; item++) {
        const share block = share_of(j->strips, j->blocks, item / j->panels);
        if (item == begin || item % j->panels == 0)
            lay_strips(j, block, strips, runs);
        if (j->sweeps)
            sweep_block(j, strips, block);
        else
            multiply_block(j, strips, block.count, item % j->panels);
    }
}

bool convolve(const layer *l, const elem *x, const elem *packed, const epilogue *e, target y) {
    const int64_t channels = l->groups * l->inputs, terms = l->grid.taps * l->inputs;
    job j = {l, x, packed, .e = e, .y = y, .pixels = l->batch * l->grid.windows};
    if (!j.pixels || !l->outputs)
        return true;
    elem *zeros = opreg_scratch(l->call, l->grid.axes[2].taps * channels, ELEM_BYTES);
    if (!zeros)
        return false;
    j.zeros = memset(zeros, 0, l->grid.axes[2].taps * channels * ELEM_BYTES);
    const int64_t fitting = BLOCK_BYTES / (ROWS * ELEM_BYTES * max64(l->inputs, 1));
    const int64_t together = min64(min64(max64(fitting, LEAST_STRIPS), MOST_STRIPS),
                                   ceil_div(MOST_RUNS, max64(l->grid.taps, 1)));
    j.strips = ceil_div(j.pixels, ROWS);
    j.blocks = ceil_div(j.strips, together);
    const bool few_weights = panels_of(l) * terms * PANEL * ELEM_BYTES <= BLOCK_BYTES;
    j.sweeps = is_depthwise(l) || (few_weights && l->groups == 1 && j.blocks >= ENOUGH_BLOCKS);
    j.panels = j.sweeps ? 1 : panels_of(l);
    const int64_t cost = j.strips / j.blocks * (terms + 8) * 64 * (panels_of(l) / j.panels);
    opreg_parallel_for(l->call, j.blocks * j.panels, cost, multiply_blocks, &j);
    return true;
}
