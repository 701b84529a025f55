/* A gated recurrent unit, forward and backward. The thirds of a row are r, u and the candidate,
 * whose product is taken apart from the others, as it may have to wait for r. */
#include "steps.h"

typedef struct unit {
    const void *args;
    weights candidate;
} unit;

static void run_forward(const recurrence *r, share examples) {
    const unit *m = r->args;
    const gru_steps_args *args = m->args;
    const int64_t U = args->U, size = examples.count * U;
    const bool reset_first = args->reset_first;
    const elem *before = args->h0.data + examples.first * U;
    elem *gates = opreg_task_scratch(r->call, 4 * size + 3 * U, ELEM_BYTES);
    if (!gates)
        return;
    elem *reset = gates + 2 * size, *products = reset + size, *bias = products + size;
    for (int64_t k = 0; k < 3 * U; k++)
        bias[k] = args->bias.data ? args->bias.data[k] : 0;
    for (int64_t t = 0; t < r->T; t++) {
        const int64_t at = (t * r->N + examples.first) * U;
        const elem *a = args->gates.data + 3 * at;
        elem *h = args->h.data + at;
        multiply_states(before, examples.count, r->w, NULL, gates);
        for (int64_t i = 0; i < size; i += U) {
#pragma omp simd
            for (int64_t k = 0; k < 2 * U; k++)
                gates[2 * i + k] = opreg_sigmoid(a[3 * i + k] + (gates[2 * i + k] + bias[k]));
            for (int64_t k = 0; reset_first && k < U; k++)
                reset[i + k] = gates[2 * i + k] * before[i + k];
        }
        multiply_states(reset_first ? reset : before, examples.count, m->candidate, NULL, products);
        for (int64_t i = 0; i < size; i += U)
#pragma omp simd
            for (int64_t k = 0; k < U; k++) {
                const elem open = gates[2 * i + k], u = gates[2 * i + U + k];
                const elem p = (reset_first ? 1 : open) * (products[i + k] + bias[2 * U + k]);
                h[i + k] = u * before[i + k] + (1 - u) * opreg_tanh(a[3 * i + 2 * U + k] + p);
            }
        before = h;
    }
}

static void run_backward(const recurrence *r, share examples) {
    const unit *m = r->args;
    const gru_steps_bp_args *args = m->args;
    const int64_t U = args->U, size = examples.count * U;
    const bool reset_first = args->reset_first;
    elem *carried = memset(args->dh0.data + examples.first * U, 0, size * ELEM_BYTES);
    elem *gates = opreg_task_scratch(r->call, 4 * size, ELEM_BYTES);
    for (int64_t t = r->T - 1; gates && t >= 0; t--) {
        const int64_t at = (t * r->N + examples.first) * U;
        const elem *a = args->gates.data + 3 * at, *p = args->products.data + 3 * at;
        const elem *before = args->before.data + at;
        elem *da = args->dgates.data + 3 * at, *dp = args->dproducts.data + 3 * at;
        elem *dproduct = gates + 2 * size, *dfactor = dproduct + size;
        for (int64_t i = 0; i < size; i += U)
#pragma omp simd
            for (int64_t k = 0; k < U; k++) {
                const int64_t j = 3 * i + k;
                const elem open = opreg_sigmoid(a[j] + p[j]), late = reset_first ? 1 : open;
                const elem u = opreg_sigmoid(a[j + U] + p[j + U]);
                const elem c = opreg_tanh(a[j + 2 * U] + late * p[j + 2 * U]);
                const elem dh = carried[i + k] + args->dh.data[at + i + k];
                const elem dc = dh * (1 - u) * (1 - c * c);
                gates[2 * i + k] = open;
                gates[2 * i + U + k] = dh * (before[i + k] - c) * u * (1 - u);
                da[j + 2 * U] = dc, dp[j + 2 * U] = dproduct[i + k] = dc * late;
                carried[i + k] = dh * u;
            }
        multiply_states(dproduct, examples.count, m->candidate, NULL, dfactor);
        for (int64_t i = 0; i < size; i += U) {
#pragma omp simd
            for (int64_t k = 0; k < U; k++) {
                const elem open = gates[2 * i + k], early = dfactor[i + k] * before[i + k];
                const elem late = da[3 * i + 2 * U + k] * p[3 * i + 2 * U + k];
                gates[2 * i + k] = (reset_first ? early : late) * open * (1 - open);
                carried[i + k] += dfactor[i + k] * (reset_first ? open : 1);
            }
            memcpy(da + 3 * i, gates + 2 * i, 2 * U * ELEM_BYTES);
            memcpy(dp + 3 * i, gates + 2 * i, 2 * U * ELEM_BYTES);
        }
        multiply_states(gates, examples.count, r->w, carried, carried);
    }
}

static int gru_steps_kernel(const opreg_call *call, const gru_steps_args *args) {
    const int64_t U = args->U;
    const weights w = packed(call, args->w.data, U, 3 * U, 2 * U, 1);
    const unit m = {args, packed(call, args->w.data + 2 * U, U, 3 * U, U, 1)};
    const recurrence r = {run_forward, call, &m, args->T, args->N, .w = w};
    return m.candidate.panels ? recur(r) : OPREG_NO_MEMORY;
}

static int gru_steps_bp_kernel(const opreg_call *call, const gru_steps_bp_args *args) {
    const int64_t U = args->U;
    const weights w = packed(call, args->w.data, 2 * U, 1, U, 3 * U);
    const unit m = {args, packed(call, args->w.data + 2 * U, U, 1, U, 3 * U)};
    const recurrence r = {run_backward, call, &m, args->T, args->N, .w = w};
    return m.candidate.panels ? recur(r) : OPREG_NO_MEMORY;
}
