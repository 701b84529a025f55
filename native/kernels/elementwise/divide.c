#if OPREG_ELEM_IS_FLOAT || !OPREG_ELEM_IS_SIGNED
static elem divide_element(elem x, elem y, const divide_args *args) { return x / y; }
#else
/* The lowest integer divided by -1 would trap; negating it wraps, like other overflow. */
static elem divide_element(elem x, elem y, const divide_args *args) { return y == -1 ? -x : x / y; }
#endif

static const char *divide_fault(elem x, elem y, const divide_args *args) {
    return y == 0 ? "integer division by zero: y has a 0" : NULL;
}
