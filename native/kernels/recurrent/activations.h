/* The activations that lstmLayer has codes for, and their slopes. */
#ifndef OPREG_ACTIVATIONS_H
#define OPREG_ACTIVATIONS_H

#include "../common/scalar.h"

enum { TANH, RELU, SIGMOID, AFFINE, LRELU, THRESHOLD, SCALED_TANH, HARD, ELU, SOFTSIGN, SOFTPLUS };

typedef struct activation {
    int64_t code;
    elem a, b;
} activation;

#define EACH _Pragma("omp simd") for (int64_t k = 0; k < n; k++)

/* y may be x. */
static void activate(activation f, const elem *x, elem *y, int64_t n) {
    const elem a = f.a, b = f.b, outer = f.code == TANH ? 1 : a, inner = f.code == TANH ? 1 : b;
    switch (f.code) {
    case TANH:
    case SCALED_TANH:
        EACH y[k] = outer * opreg_tanh(inner * x[k]);
        break;
    case RELU:
        EACH y[k] = opreg_max(x[k], 0);
        break;
    case SIGMOID:
        EACH y[k] = opreg_sigmoid(x[k]);
        break;
    case AFFINE:
        EACH y[k] = a * x[k] + b;
        break;
    case LRELU:
        EACH y[k] = x[k] < 0 ? a * x[k] : x[k];
        break;
    case THRESHOLD:
        EACH y[k] = x[k] > a ? x[k] : 0;
        break;
    case HARD:
        EACH y[k] = opreg_min(opreg_max((elem)0.2 * x[k] + (elem)0.5, 0), 1);
        break;
    case ELU:
        EACH y[k] = x[k] >= 0 ? x[k] : a * opreg_expm1(x[k]);
        break;
    case SOFTSIGN:
        EACH y[k] = x[k] / (1 + opreg_abs(x[k]));
        break;
    default:
        EACH y[k] = opreg_max(x[k], 0) + opreg_log1p(opreg_exp_nonpositive(-opreg_abs(x[k])));
    }
}

/* Puts in place of each x the slope there, given the activation's value. */
static void to_slopes(activation f, elem *x, const elem *y, int64_t n) {
    const elem a = f.a, b = f.b;
    switch (f.code) {
    case TANH:
        EACH x[k] = 1 - y[k] * y[k];
        break;
    case SCALED_TANH:
        EACH x[k] = a == 0 ? 0 : b * (a - y[k] * y[k] / a);
        break;
    case RELU:
    case THRESHOLD:
        EACH x[k] = x[k] > (f.code == RELU ? 0 : a);
        break;
    case SIGMOID:
        EACH x[k] = y[k] * (1 - y[k]);
        break;
    case AFFINE:
        EACH x[k] = a;
        break;
    case LRELU:
        EACH x[k] = x[k] < 0 ? a : 1;
        break;
    case HARD:
        EACH x[k] = opreg_abs(x[k]) <= (elem)2.5 ? (elem)0.2 : 0;
        break;
    case ELU:
        EACH x[k] = x[k] >= 0 ? 1 : y[k] + a;
        break;
    case SOFTSIGN:
        EACH x[k] = 1 / (1 + opreg_abs(x[k])) / (1 + opreg_abs(x[k]));
        break;
    default:
        activate((activation){.code = SIGMOID}, x, x, n);
    }
}

#endif
