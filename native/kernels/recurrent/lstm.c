/* A long short-term memory, forward and backward. The quarters of a row are i, f, g and o. */
#include "../shape/indices.h"
#include "activations.h"
#include "steps.h"

typedef struct cell {
    const void *args;
    int64_t U;
    activation gate, input, output;
    elem clip;
    const elem *peepholes;
} cell;

static cell cell_of(const void *args, int64_t U, opreg_ints codes, opreg_reals a, opreg_reals b,
                    double clip, const elem *peepholes) {
    activation f[3];
    for (int i = 0; i < 3; i++)
        f[i] = (activation){codes.items[i], (elem)a.items[i], (elem)b.items[i]};
    return (cell){args, U, f[0], f[1], f[2], clip ? (elem)clip : HIGHEST, peepholes};
}

/* Adds to x what one of the three peepholes makes of y. */
static void peep(const cell *m, int which, elem *x, const elem *y) {
    const int64_t n = m->peepholes ? m->U : 0;
    EACH x[k] += m->peepholes[which * n + k] * y[k];
}

/* Completes one example's sums, and writes their activations and then that of the new c. */
static void step(const cell *m, elem *sums, const elem *old, elem *values, elem *c) {
    const int64_t n = m->U;
    const elem *i = values, *f = i + n, *g = f + n, clip = m->clip;
    peep(m, 0, sums, old), peep(m, 1, sums + n, old);
    activate(m->gate, sums, values, 2 * n);
    activate(m->input, sums + 2 * n, values + 2 * n, n);
    EACH c[k] = opreg_min(opreg_max(f[k] * old[k] + i[k] * g[k], -clip), clip);
    peep(m, 2, sums + 3 * n, c);
    activate(m->gate, sums + 3 * n, values + 3 * n, n);
    activate(m->output, c, values + 4 * n, n);
}

static bool has_ended(const recurrence *r, int64_t example, int64_t t) {
    return r->lengths && t >= r->lengths[example];
}

static void run_forward(const recurrence *r, share examples) {
    const cell *m = r->args;
    const lstm_steps_args *args = m->args;
    const int64_t n = m->U;
    const elem *old_h = args->h0.data + examples.first * n;
    const elem *old_c = args->c0.data + examples.first * n;
    elem *values = opreg_task_scratch(r->call, (5 + 4 * examples.count) * n, ELEM_BYTES);
    for (int64_t t = 0; values && t < r->T; t++) {
        const int64_t at = (t * r->N + examples.first) * n;
        elem *sums = values + 5 * n, *h = args->h.data + at, *c = args->c.data + at;
        multiply_states(old_h, examples.count, r->w, args->gates.data + 4 * at, sums);
        for (int64_t row = 0; row < examples.count; row++) {
            if (has_ended(r, examples.first + row, t)) {
                EACH h[row * n + k] = c[row * n + k] = 0;
                continue;
            }
            step(m, sums + row * 4 * n, old_c + row * n, values, c + row * n);
            EACH h[row * n + k] = values[3 * n + k] * values[4 * n + k];
        }
        old_h = h, old_c = c;
    }
}

/* Takes one example back a step. dh and dc are those for its new states, and dc becomes that for
 * its old c. `d` holds its sums, and is left with their gradients. */
static void step_back(const cell *m, elem *d, const elem *old, const elem *dh, elem *dc,
                      elem *values) {
    const int64_t n = m->U;
    const elem *i = values, *f = i + n, *g = f + n, *o = g + n, *shown = o + n;
    elem *slopes = values + 5 * n;
    step(m, d, old, values, slopes);
    to_slopes(m->gate, d, i, 2 * n), to_slopes(m->input, d + 2 * n, g, n);
    to_slopes(m->gate, d + 3 * n, o, n), to_slopes(m->output, slopes, shown, n);
    EACH d[3 * n + k] *= dh[k] * shown[k], dc[k] += dh[k] * o[k] * slopes[k];
    peep(m, 2, dc, d + 3 * n);
    EACH {
        const elem total = opreg_abs(f[k] * old[k] + i[k] * g[k]) > m->clip ? 0 : dc[k];
        d[k] *= total * g[k], d[n + k] *= total * old[k], d[2 * n + k] *= total * i[k];
        dc[k] = total * f[k];
    }
    peep(m, 0, dc, d), peep(m, 1, dc, d + n);
}

static void run_backward(const recurrence *r, share examples) {
    const cell *m = r->args;
    const lstm_steps_bp_args *args = m->args;
    const int64_t n = m->U, bytes = examples.count * n * ELEM_BYTES;
    elem *dh = memset(args->dh0.data + examples.first * n, 0, bytes);
    elem *dc = memset(args->dc0.data + examples.first * n, 0, bytes);
    elem *values = opreg_task_scratch(r->call, 6 * n, ELEM_BYTES);
    for (int64_t t = r->T - 1; values && t >= 0; t--) {
        const int64_t at = (t * r->N + examples.first) * n;
        elem *d = memcpy(args->dgates.data + 4 * at, args->sums.data + 4 * at, 4 * bytes);
        for (int64_t row = 0, i = 0; row < examples.count; row++, i += n) {
            if (has_ended(r, examples.first + row, t)) {
                memset(d + 4 * i, 0, 4 * n * ELEM_BYTES);
                continue;
            }
            EACH dh[i + k] += args->dh.data[at + i + k], dc[i + k] += args->dc.data[at + i + k];
            step_back(m, d + 4 * i, args->before.data + at + i, dh + i, dc + i, values);
        }
        multiply_states(d, examples.count, r->w, NULL, dh);
        for (int64_t row = 0; row < examples.count; row++) /* 0 times a weight may be NaN */
            if (has_ended(r, examples.first + row, t))
                memset(dh + row * n, 0, n * ELEM_BYTES);
    }
}

static int recur_within(recurrence r, const opreg_tensor *lengths) {
    if (lengths->data && !(r.lengths = checked_indices(r.call, lengths, r.T + 1, false)))
        return OPREG_FAILED;
    return recur(r);
}

static int lstm_steps_kernel(const opreg_call *call, const lstm_steps_args *a) {
    const cell m =
        cell_of(a, a->U, a->activations, a->alphas, a->betas, a->clip, a->peepholes.data);
    const weights w = packed(call, a->w.data, a->U, 4 * a->U, 4 * a->U, 1);
    return recur_within((recurrence){run_forward, call, &m, a->T, a->N, .w = w}, &a->lengths);
}

static int lstm_steps_bp_kernel(const opreg_call *call, const lstm_steps_bp_args *a) {
    const cell m =
        cell_of(a, a->U, a->activations, a->alphas, a->betas, a->clip, a->peepholes.data);
    const weights w = packed(call, a->w.data, 4 * a->U, 1, a->U, 4 * a->U);
    return recur_within((recurrence){run_backward, call, &m, a->T, a->N, .w = w}, &a->lengths);
}
