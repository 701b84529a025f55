/* The two adjoints of a convolution: toward its image, and toward its weights. */
#include <opreg/copy.h>

#include "layer.h"

/* The cells that are `phase` past a multiple of the stride are all reached by the same few taps. So
 * along this axis they are a convolution of the windows, at stride 1, with those taps in reverse.
 */
static void select_phase(layer *back, const layer *l, int axis, int64_t phase) {
    const window_axis *a = &l->grid.axes[axis];
    int64_t count = 0, last = 0, apart = 1;
    for (int64_t tap = 0; tap < a->taps; tap++) {
        if ((phase + a->before - tap * a->dilation) % a->stride == 0) {
            apart = count++ ? tap - last : 1;
            last = tap;
        }
    }
    back->grid.axes[axis] = (window_axis){
        .cells = a->windows,
        .taps = count,
        .windows = ceil_div(a->cells - phase, a->stride),
        .stride = 1,
        .before = (last * a->dilation - phase - a->before) / a->stride,
        .dilation = count > 1 ? apart * a->dilation / a->stride : 1,
    };
    back->w.data += last * l->w.taps[axis];
    back->w.taps[axis] *= -apart;
}

bool convolve_back(const layer *l, const elem *g, const elem *bias, elem *dx) {
    const window_axis *a = l->grid.axes;
    layer swapped = *l;
    swapped.inputs = l->outputs, swapped.outputs = l->inputs;
    swapped.w.input = l->w.output, swapped.w.output = l->w.input;
    elem *packed =
        opreg_scratch(l->call, panels_of(&swapped) * l->grid.taps * l->outputs, PANEL * ELEM_BYTES);
    grid phases;
    for (int axis = 0; axis < 3; axis++)
        phases.axes[axis] = (window_axis){.windows = min64(a[axis].stride, a[axis].cells)};
    for (place p = {0}; packed && l->batch && l->grid.cells && !p.image; advance(&phases, &p)) {
        layer back = swapped;
        target to = dense_target(dx, a[0].cells, a[1].cells, a[2].cells);
        for (int axis = 0; axis < 3; axis++) {
            select_phase(&back, l, axis, p.at[axis]);
            to.data += p.at[axis] * to.steps[axis] * l->groups * l->inputs;
            to.steps[axis] *= phases.axes[axis].windows;
        }
        count_grid(&back.grid);
        pack_filter(&back, packed);
        if (!convolve(&back, g, packed, &(epilogue){.bias = bias}, to))
            return false;
    }
    return packed;
}

/* The weights' gradient is a product too, of [taps * inputs, pixels] and [pixels, outputs]. An item
 * makes a block of it, from a few pixels at a time. */
enum { TERMS = 16 * ROWS, COLUMNS = 4 * PANEL, PIXELS = 96 };

typedef struct job {
    const layer *l;
    const elem *x, *g;
    int64_t down, across;
} job;

typedef struct room {
    elem patches[PIXELS][TERMS], packed[PIXELS][PANEL], sums[TERMS][COLUMNS];
} room;

/* A grid with a window for each tap, so that taps can be counted through as places are. */
static grid taps_of(const grid *g) {
    grid taps = *g;
    for (int axis = 0; axis < 3; axis++)
        taps.axes[axis].windows = g->axes[axis].taps;
    return taps;
}

/* The channels that a window's tap reads, or NULL for padding. */
static const elem *pixel_of(const job *j, const place *window, const place *tap) {
    const grid *g = &j->l->grid;
    const int64_t row = row_of(g, window, tap->at[0], tap->at[1]);
    const int64_t cell = cell_of(&g->axes[2], window->at[2], tap->at[2]);
    if (row < 0 || cell < 0)
        return NULL;
    return j->x + (row * g->axes[2].cells + cell) * j->l->groups * j->l->inputs;
}

static elem *weight_at(const filter *w, const place *tap) {
    return w->data + tap->at[0] * w->taps[0] + tap->at[1] * w->taps[1] + tap->at[2] * w->taps[2];
}

/* Copies n channels of some pixels that lie `apart`. */
SPECIALISED void copy_channels(elem *restrict to, const elem *restrict from, int64_t count,
                               int64_t apart, int64_t n) {
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * TERMS, from + i * apart, n * ELEM_BYTES);
}

static void copy_pixels(elem *to, const elem *from, int64_t count, int64_t apart, int64_t n) {
    if (n == 1)
        copy_channels(to, from, count, apart, 1);
    else if (n == 2)
        copy_channels(to, from, count, apart, 2);
    else if (n == 3)
        copy_channels(to, from, count, apart, 3);
    else if (n == 4)
        copy_channels(to, from, count, apart, 4);
    else
        opreg_copy_box(&(opreg_box){1, count, n, to, 0, TERMS, from, 0, apart, 1});
}

/* A tap at a time, and a row of windows at a time. */
static void copy_patches(const job *j, int64_t group, share terms, share pixels, room *r) {
    static const elem zeros[TERMS];
    const grid *g = &j->l->grid, taps = taps_of(g);
    const window_axis *a = &g->axes[2];
    const int64_t inputs = j->l->inputs, channels = j->l->groups * inputs;
    const place first = place_of(g, pixels.first);
    place tap = place_of(&taps, terms.first / inputs);
    for (int64_t done = 0, input = terms.first % inputs, n; done < terms.count;
         done += n, input = 0, advance(&taps, &tap)) {
        const span inside = span_of(a, tap.at[2], 0, a->cells);
        place window = first;
        n = min64(terms.count - done, inputs - input);
        for (int64_t i = 0, count; i < pixels.count; i += count) {
            const int64_t at = window.at[2], row = row_of(g, &window, tap.at[0], tap.at[1]);
            count = min64(pixels.count - i, a->windows - at);
            const int64_t low = row < 0 ? count : min64(max64(inside.first - at, 0), count);
            const int64_t high = max64(low, min64(inside.first + inside.count - at, count));
            const int64_t cell = inside.cell + (at + low - inside.first) * a->stride;
            if (low)
                copy_pixels(&r->patches[i][done], zeros, low, 0, n);
            if (low < high)
                copy_pixels(&r->patches[i + low][done],
                            j->x + (row * a->cells + cell) * channels + group * inputs + input,
                            high - low, high - low > 1 ? a->stride * channels : 0, n);
            if (high < count)
                copy_pixels(&r->patches[i + high][done], zeros, count - high, 0, n);
            window.at[2] += count - 1;
            advance(g, &window);
        }
    }
}

static void correlate_block(const job *j, int64_t group, share terms, share columns, room *r) {
    const layer *l = j->l;
    const int64_t total = l->batch * l->grid.windows, pitch = l->groups * l->outputs;
    const elem *g = j->g + group * l->outputs + columns.first;
    const epilogue adding = {.addend = *r->sums};
    panel p = {*r->packed, PANEL, .step = TERMS, .epilogue = &adding, .out = *r->sums};
    memset(r->sums, 0, sizeof r->sums);
    for (int64_t done = 0; done < total; done += PIXELS) {
        const int64_t n = min64(PIXELS, total - done);
        copy_patches(j, group, terms, (share){done, n}, r);
        for (p.first = 0; p.first < columns.count; p.first += PANEL) {
            p.columns = min64(PANEL, columns.count - p.first);
            pack_panel(*r->packed, g + done * pitch + p.first, n, pitch, p.columns, 1);
            multiply_rows(*r->patches, terms.count, 1, n, p, COLUMNS);
        }
    }
    const grid taps = taps_of(&l->grid);
    for (int64_t i = 0, term = terms.first; i < terms.count; i++, term++) {
        const place tap = place_of(&taps, term / l->inputs);
        elem *to = weight_at(&l->w, &tap) + group * l->w.group + term % l->inputs * l->w.input;
        for (int64_t k = 0; k < columns.count; k++)
            to[(columns.first + k) * l->w.output] = r->sums[i][k];
    }
}

static void correlate_blocks(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    room *r = opreg_task_scratch(j->l->call, 1, sizeof *r);
    for (int64_t item = begin; r && item < end; item++) {
        const int64_t column = item % j->across * COLUMNS;
        const share terms =
            share_of(j->l->grid.taps * j->l->inputs, j->down, item / j->across % j->down);
        correlate_block(j, item / j->across / j->down, terms,
                        (share){column, min64(COLUMNS, j->l->outputs - column)}, r);
    }
}

/* For a depthwise layer, an item is one tap of a block of channels. */
static void correlate_lanes(const void *context, int64_t begin, int64_t end) {
    static const elem zeros[COLUMNS];
    const job *j = context;
    const layer *l = j->l;
    const grid taps = taps_of(&l->grid);
    const int64_t total = l->batch * l->grid.windows;
    for (int64_t item = begin; item < end; item++) {
        const place tap = place_of(&taps, item);
        const int64_t first = tap.image * COLUMNS, n = min64(COLUMNS, l->groups - first);
        elem sums[COLUMNS] = {0};
        place window = {0};
        for (int64_t pixel = 0; pixel < total;) {
            elem part[COLUMNS] = {0};
            for (const int64_t stop = min64(total, pixel + PIXELS); pixel < stop; pixel++) {
                const elem *x = pixel_of(j, &window, &tap), *g = j->g + pixel * l->groups + first;
                x = x ? x + first : zeros;
                for (int64_t k = 0; k < n; k++)
                    part[k] += x[k] * g[k];
                advance(&l->grid, &window);
            }
            for (int64_t k = 0; k < n; k++)
                sums[k] += part[k];
        }
        for (int64_t k = 0; k < n; k++)
            weight_at(&l->w, &tap)[(first + k) * l->w.group] = sums[k];
    }
}

void correlate(const layer *l, const elem *x, const elem *g) {
    const job j = {l, x, g, ceil_div(l->grid.taps * l->inputs, TERMS),
                   ceil_div(l->outputs, COLUMNS)};
    const int64_t pixels = l->batch * l->grid.windows;
    if (is_depthwise(l))
        opreg_parallel_for(l->call, ceil_div(l->groups, COLUMNS) * l->grid.taps, pixels * 256,
                           correlate_lanes, &j);
    else
        opreg_parallel_for(l->call, l->groups * j.down * j.across, pixels * 1024, correlate_blocks,
                           &j);
}
