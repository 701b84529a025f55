/* Functions of one operand, some with settings. */
#include <opreg/math.h>
#include <opreg/tile.h>

#include "../common/scalar.h"

typedef struct settings {
    elem a, b;
} settings;

SPECIALISED void apply(opreg_tile t, elem (*function)(elem)) {
    elem *out = t.out;
    const elem *x = t.in[0];
#pragma omp simd
    for (int64_t i = 0; i < t.n; i++)
        out[i] = function(x[i]);
}

SPECIALISED void apply_with(opreg_tile t, elem (*function)(elem, elem a, elem b)) {
    elem *out = t.out;
    const elem *x = t.in[0];
    const settings s = *(const settings *)t.context;
#pragma omp simd
    for (int64_t i = 0; i < t.n; i++)
        out[i] = function(x[i], s.a, s.b);
}

static int run(const opreg_call *call, void (*compute)(opreg_tile), elem a, elem b) {
    const opreg_map m = {compute, .in = {opreg_view_of(call->inputs)},
                         .context = &(settings){a, b}};
    return opreg_map_tiles(call, call->outputs, &m);
}

/* NaN wins, as x or as the lower bound. */
static inline elem clamped(elem x, elem low, elem high) {
    const elem above = larger(low, x);
    return above > high ? high : above;
}

static inline elem raised(elem x, elem low, elem high) { return (void)high, x < low ? low : x; }

static void raise_tile(opreg_tile t) { apply_with(t, raised); }
static void abs_tile(opreg_tile t) { apply(t, magnitude); }
static void sign_tile(opreg_tile t) { apply(t, sign_of); }
static void clamp_tile(opreg_tile t) { apply_with(t, clamped); }

static int abs_kernel(const opreg_call *call, const abs_args *args) {
    return (void)args, run(call, abs_tile, 0, 0);
}

static int sign_kernel(const opreg_call *call, const sign_args *args) {
    return (void)args, run(call, sign_tile, 0, 0);
}

static int relu_kernel(const opreg_call *call, const relu_args *args) {
    return run(call, is_nan(args->floor) ? clamp_tile : raise_tile, args->floor, HIGHEST);
}

static int relu6_kernel(const opreg_call *call, const relu6_args *args) {
    return run(call, clamp_tile, args->floor, 6);
}

#if OPREG_ELEM_IS_FLOAT
SPECIALISED elem exact_gelu(elem x) { return x * opreg_normal_cdf(x); }

/* 1 + tanh(u) is twice the logistic function of 2u, which loses nothing where tanh is near -1. */
SPECIALISED elem tanh_gelu(elem x) {
    return x * opreg_sigmoid((elem)1.5957691216057308 * (x + (elem)0.044715 * x * x * x));
}

static inline elem leaky(elem x, elem slope, elem b) { return (void)b, x < 0 ? slope * x : x; }
static inline elem ramp(elem x, elem slope, elem b) { return clamped(slope * x + b, 0, 1); }
static inline elem times_ramp(elem x) { return x * ramp(x, (elem)1 / 6, (elem)0.5); }
static inline elem square_root(elem x) { return MATH(sqrt)(x); }

static void log_tile(opreg_tile t) { apply(t, opreg_log); }
static void exp_tile(opreg_tile t) { apply(t, opreg_exp); }
static void sqrt_tile(opreg_tile t) { apply(t, square_root); }
static void erf_tile(opreg_tile t) { apply(t, opreg_erf); }
static void sigmoid_tile(opreg_tile t) { apply(t, opreg_sigmoid); }
static void tanh_tile(opreg_tile t) { apply(t, opreg_tanh); }
static void gelu_tile(opreg_tile t) { apply(t, exact_gelu); }
static void tanh_gelu_tile(opreg_tile t) { apply(t, tanh_gelu); }
static void lrelu_tile(opreg_tile t) { apply_with(t, leaky); }
static void hard_sigmoid_tile(opreg_tile t) { apply_with(t, ramp); }
static void hard_swish_tile(opreg_tile t) { apply(t, times_ramp); }

static int log_kernel(const opreg_call *call, const log_args *args) {
    return (void)args, run(call, log_tile, 0, 0);
}

static int exp_kernel(const opreg_call *call, const exp_args *args) {
    return (void)args, run(call, exp_tile, 0, 0);
}

static int sqrt_kernel(const opreg_call *call, const sqrt_args *args) {
    return (void)args, run(call, sqrt_tile, 0, 0);
}

static int erf_kernel(const opreg_call *call, const erf_args *args) {
    return (void)args, run(call, erf_tile, 0, 0);
}

static int sigmoid_kernel(const opreg_call *call, const sigmoid_args *args) {
    return (void)args, run(call, sigmoid_tile, 0, 0);
}

static int tanh_kernel(const opreg_call *call, const tanh_args *args) {
    return (void)args, run(call, tanh_tile, 0, 0);
}

static int hard_swish_kernel(const opreg_call *call, const hard_swish_args *args) {
    return (void)args, run(call, hard_swish_tile, 0, 0);
}

static int gelu_kernel(const opreg_call *call, const gelu_args *args) {
    return run(call, args->approximate == GELU_APPROXIMATE_TANH ? tanh_gelu_tile : gelu_tile, 0, 0);
}

static int lrelu_kernel(const opreg_call *call, const lrelu_args *args) {
    return run(call, lrelu_tile, (elem)args->slope, 0);
}

static int hard_sigmoid_kernel(const opreg_call *call, const hard_sigmoid_args *args) {
    return run(call, hard_sigmoid_tile, (elem)args->slope, (elem)args->offset);
}
#endif
