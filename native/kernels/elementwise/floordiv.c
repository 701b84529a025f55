#if OPREG_ELEM_IS_FLOAT
/* x / y may round up to a whole number, so the exact remainder is taken away first. */
static elem floordiv_element(elem x, elem y, const floordiv_args *args) {
    const elem rest = (elem)fmod(x, y);
    const elem whole = opreg_rint((x - rest) / y) - (rest != 0 && (rest < 0) != (y < 0));
    return y == 0 ? x / y : whole == 0 ? (elem)copysign(0, x / y) : whole;
}
#else
static elem floordiv_element(elem x, elem y, const floordiv_args *args) {
    const elem quotient = opreg_quotient(x, y), rest = x - quotient * y;
    return quotient - ((rest != 0) & ((rest > 0) != (y > 0)));
}
#endif

static const char *floordiv_fault(elem x, elem y, const floordiv_args *args) {
    return y == 0 ? "integer division by zero: y has a 0" : NULL;
}
