/* A gated recurrent unit, forward and backward. The thirds of a row are r, u and the candidate. */
#include "steps.h"

static void run_forward(const recurrence *r, share examples) {
    const gru_steps_args *args = r->args;
    const int64_t U = args->U;
    const elem *before = args->h0.data + examples.first * U;
    elem *products = opreg_task_scratch(r->call, examples.count * 3 * U, ELEM_BYTES);
    for (int64_t t = 0; products && t < r->T; t++) {
        const int64_t first = t * r->N + examples.first;
        multiply_states(before, examples.count, r->w, NULL, products);
        for (int64_t n = 0; n < examples.count; n++) {
            const elem *a = args->gates.data + (first + n) * 3 * U, *old = before + n * U;
            elem *p = products + n * 3 * U, *h = args->h.data + (first + n) * U;
#pragma omp simd
            for (int64_t k = 0; k < 2 * U; k++)
                p[k] = opreg_sigmoid(a[k] + p[k]);
#pragma omp simd
            for (int64_t k = 0; k < U; k++) {
                const elem candidate = opreg_tanh(a[2 * U + k] + p[k] * p[2 * U + k]);
                h[k] = p[U + k] * old[k] + (1 - p[U + k]) * candidate;
            }
        }
        before = args->h.data + first * U;
    }
}

static void run_backward(const recurrence *r, share examples) {
    const gru_steps_bp_args *args = r->args;
    const int64_t U = args->U;
    elem *carried = args->dh0.data + examples.first * U;
    memset(carried, 0, examples.count * U * ELEM_BYTES);
    for (int64_t t = r->T - 1; t >= 0; t--) {
        const int64_t first = t * r->N + examples.first;
        for (int64_t n = 0; n < examples.count; n++) {
            const int64_t at = (first + n) * U;
            const elem *a = args->gates.data + 3 * at, *p = args->products.data + 3 * at;
            elem *da = args->dgates.data + 3 * at, *dp = args->dproducts.data + 3 * at;
#pragma omp simd
            for (int64_t k = 0; k < U; k++) {
                const elem reset = opreg_sigmoid(a[k] + p[k]);
                const elem u = opreg_sigmoid(a[U + k] + p[U + k]);
                const elem c = opreg_tanh(a[2 * U + k] + reset * p[2 * U + k]);
                const elem dh = carried[n * U + k] + args->dh.data[at + k];
                const elem dc = dh * (1 - u) * (1 - c * c);
                da[k] = dp[k] = dc * p[2 * U + k] * reset * (1 - reset);
                da[U + k] = dp[U + k] = dh * (args->before.data[at + k] - c) * u * (1 - u);
                da[2 * U + k] = dc, dp[2 * U + k] = dc * reset;
                carried[n * U + k] = dh * u;
            }
        }
        multiply_states(args->dproducts.data + first * 3 * U, examples.count, r->w, carried,
                        carried);
    }
}

static int gru_steps_kernel(const opreg_call *call, const gru_steps_args *args) {
    const weights w = packed(call, args->w.data, args->U, 3 * args->U, 3 * args->U, 1);
    return recur((recurrence){run_forward, call, args, args->T, args->N, .w = w});
}

static int gru_steps_bp_kernel(const opreg_call *call, const gru_steps_bp_args *args) {
    const weights w = packed(call, args->w.data, 3 * args->U, 1, args->U, 3 * args->U);
    return recur((recurrence){run_backward, call, args, args->T, args->N, .w = w});
}
