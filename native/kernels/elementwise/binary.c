/* Arithmetic and comparisons between two operands that broadcast together. */
#include <stdatomic.h>

#include <opreg/tile.h>

#include "../common/scalar.h"
#if OPREG_ELEM == OPREG_FLOAT32
#include "../common/powers.h"
#endif

OPREG_NO_AVX512;

typedef elem operation(elem a, elem b);
typedef bool comparison(elem a, elem b);

SPECIALISED void apply(opreg_tile t, operation *op, unsigned single) {
    elem *out = t.out;
    const elem *a = t.in[0], *b = t.in[1], first = *a, second = *b;
#pragma omp simd
    for (int64_t i = 0; i < t.n; i++)
        out[i] = op(single & 1 ? first : a[i], single & 2 ? second : b[i]);
}

SPECIALISED void apply_to_singles(opreg_tile t, operation *op) {
    if (!OPREG_ELEM_IS_FLOAT || !t.single)
        apply(t, op, 0);
    else if (t.single == 1)
        apply(t, op, 1);
    else if (t.single == 2)
        apply(t, op, 2);
    else
        apply(t, op, 3);
}

SPECIALISED void compare(opreg_tile t, comparison *holds) {
    uint8_t *restrict out = t.out;
    const elem *a = t.in[0], *b = t.in[1];
    for (int64_t i = 0; i < t.n; i++)
        out[i] = holds(a[i], b[i]);
}

static int run(const opreg_call *call, void (*compute)(opreg_tile), const opreg_tensor *x,
               const opreg_tensor *y, const opreg_tensor *z) {
    return opreg_map_tiles(call, z,
                           &(opreg_map){compute, .in = {opreg_view_of(x), opreg_view_of(y)}});
}

static int run_with_singles(const opreg_call *call, void (*compute)(opreg_tile), opreg_view y) {
    const opreg_map m = {
        compute, {opreg_view_of(call->inputs), y}, .takes_singles = OPREG_ELEM_IS_FLOAT};
    return opreg_map_tiles(call, call->outputs, &m);
}

/* On bools these are or, xor and and, as in ND4J. */
static inline elem plus(elem a, elem b) { return (elem)(a + b); }
static inline elem minus(elem a, elem b) { return (elem)(a - b); }
static inline elem times(elem a, elem b) {
#if OPREG_ELEM == OPREG_BOOL
    return a && b;
#else
    return (elem)(a * b);
#endif
}
static inline bool above(elem a, elem b) { return a > b; }
static inline bool at_least(elem a, elem b) { return a >= b; }
static inline bool same(elem a, elem b) { return a == b; }
static inline bool different(elem a, elem b) { return a != b; }

#if OPREG_ELEM_IS_FLOAT
static inline elem quotient(elem a, elem b) { return a / b; }
static inline elem power(elem a, elem b) { return b == 2 ? a * a : MATH(pow)(a, b); }
#else
/* The lowest integer divided by -1 would trap; negating it wraps, like other overflow. */
static inline elem quotient(elem a, elem b) {
    return is_negative(b) && b == (elem)-1 ? minus(0, a) : (elem)(a / b);
}

/* A negative exponent truncates toward zero, as division does. */
static inline elem power(elem a, elem b) {
    if (is_negative(b) && magnitude(a) != 1)
        return 0;
    elem result = 1;
    for (uint64_t bits = (uint64_t)b; bits; bits >>= 1, a = times(a, a))
        result = bits & 1 ? times(result, a) : result;
    return result;
}
#endif

static inline bool divisor_is_zero(elem a, elem b) { return (void)a, b == 0; }
static inline bool inverts_zero(elem a, elem b) { return a == 0 && is_negative(b); }

SPECIALISED void look_for(opreg_tile t, comparison *is_fault) {
    int found = 0;
    for (int64_t i = 0; i < t.n; i++)
        found |= is_fault(t.in[0][i], t.in[1][i]);
    if (found)
        atomic_store((atomic_bool *)t.context, true);
}

/* Integers are searched first, so that a supplied output is never left half written. */
static bool has_fault(const opreg_call *call, void (*search)(opreg_tile), const opreg_tensor *x,
                      const opreg_tensor *y, opreg_tensor z) {
    if (OPREG_ELEM_IS_FLOAT)
        return false;
    atomic_bool found = false;
    z.data = NULL;
    opreg_map_tiles(call, &z,
                    &(opreg_map){search, {opreg_view_of(x), opreg_view_of(y)}, .context = &found});
    return atomic_load(&found);
}

#if OPREG_ELEM == OPREG_FLOAT32
static void power_tile(opreg_tile t) {
    const float *a = t.in[0], *b = t.in[1];
    float results[OPREG_TILE];
    int others = 0, awkward = 0;
    for (int64_t i = 0; i < t.n; i++)
        others |= b[i] != 2;
    if (!others) {
        apply((opreg_tile){t.out, {a, a}, .n = t.n}, times, 0);
        return;
    }
    for (int64_t i = 0; i < t.n; i++) {
        results[i] = plain_power(a[i], b[i]);
        awkward |= !is_plain_power(a[i], b[i]);
    }
    for (int64_t i = 0; awkward && i < t.n; i++)
        if (!is_plain_power(a[i], b[i]))
            results[i] = power(a[i], b[i]);
    memcpy(t.out, results, t.n * sizeof *results);
}
#else
static void power_tile(opreg_tile t) { apply(t, power, 0); }
#endif

static void add_tile(opreg_tile t) { apply_to_singles(t, plus); }
static void subtract_tile(opreg_tile t) { apply_to_singles(t, minus); }
static void multiply_tile(opreg_tile t) { apply_to_singles(t, times); }
static void divide_tile(opreg_tile t) { apply_to_singles(t, quotient); }
static void maximum_tile(opreg_tile t) { apply_to_singles(t, larger); }
static void minimum_tile(opreg_tile t) { apply_to_singles(t, smaller); }
static void greater_tile(opreg_tile t) { compare(t, above); }
static void greater_equal_tile(opreg_tile t) { compare(t, at_least); }
static void equals_tile(opreg_tile t) { compare(t, same); }
static void not_equals_tile(opreg_tile t) { compare(t, different); }
static void zero_divisor_tile(opreg_tile t) { look_for(t, divisor_is_zero); }
static void inverted_zero_tile(opreg_tile t) { look_for(t, inverts_zero); }

static int add_kernel(const opreg_call *call, const add_args *args) {
    return run_with_singles(call, add_tile, opreg_view_of(&args->y));
}

static int subtract_kernel(const opreg_call *call, const subtract_args *args) {
    return run_with_singles(call, subtract_tile, opreg_view_of(&args->y));
}

static int multiply_kernel(const opreg_call *call, const multiply_args *args) {
    return run_with_singles(call, multiply_tile, opreg_view_of(&args->y));
}

static int divide_kernel(const opreg_call *call, const divide_args *args) {
    if (has_fault(call, zero_divisor_tile, &args->x, &args->y, args->z))
        return opreg_fail(call, "integer division by zero: y has a 0");
    return run_with_singles(call, divide_tile, opreg_view_of(&args->y));
}

static int Pow_kernel(const opreg_call *call, const Pow_args *args) {
    if (has_fault(call, inverted_zero_tile, &args->x, &args->y, args->z))
        return opreg_fail(call, "integer division by zero: x has a 0 where y is negative");
    return run(call, power_tile, &args->x, &args->y, &args->z);
}

static int maximum_kernel(const opreg_call *call, const maximum_args *args) {
    return run_with_singles(call, maximum_tile, opreg_view_of(&args->y));
}

static int minimum_kernel(const opreg_call *call, const minimum_args *args) {
    return run_with_singles(call, minimum_tile, opreg_view_of(&args->y));
}

static int greater_kernel(const opreg_call *call, const greater_args *args) {
    return run(call, greater_tile, &args->x, &args->y, &args->z);
}

static int greater_equal_kernel(const opreg_call *call, const greater_equal_args *args) {
    return run(call, greater_equal_tile, &args->x, &args->y, &args->z);
}

static int equals_kernel(const opreg_call *call, const equals_args *args) {
    return run(call, equals_tile, &args->x, &args->y, &args->z);
}

static int not_equals_kernel(const opreg_call *call, const not_equals_args *args) {
    return run(call, not_equals_tile, &args->x, &args->y, &args->z);
}

#if OPREG_ELEM_IS_FLOAT
static int biasadd_kernel(const opreg_call *call, const biasadd_args *args) {
    const opreg_view bias = opreg_along(opreg_view_of(&args->bias), args->axis, args->x.rank);
    return run_with_singles(call, add_tile, bias);
}
#endif
