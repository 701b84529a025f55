#if OPREG_ELEM_IS_FLOAT
static elem divide_element(elem x, elem y, const divide_args *args) { return x / y; }
#else
static elem divide_element(elem x, elem y, const divide_args *args) { return opreg_quotient(x, y); }
#endif

static const char *divide_fault(elem x, elem y, const divide_args *args) {
    return y == 0 ? "integer division by zero: y has a 0" : NULL;
}
