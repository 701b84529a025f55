#if OPREG_ELEM_IS_FLOAT
static elem Pow_element(elem x, elem y, const Pow_args *args) {
    return y == 2 ? x * x : opreg_pow(x, y);
}
#else
static bool is_negative(elem a) { return a < 1 && a != 0; }

/* A negative exponent truncates toward zero, as division does. */
static elem Pow_element(elem x, elem y, const Pow_args *args) {
    if (is_negative(y) && opreg_abs(x) != 1)
        return 0;
    elem result = 1;
    for (uint64_t bits = (uint64_t)y; bits; bits >>= 1, x *= x)
        result = bits & 1 ? result * x : result;
    return result;
}

static const char *Pow_fault(elem x, elem y, const Pow_args *args) {
    const bool inverts_zero = x == 0 && is_negative(y);
    return inverts_zero ? "integer division by zero: x has a 0 where y is negative" : NULL;
}
#endif
