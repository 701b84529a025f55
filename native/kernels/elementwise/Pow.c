/* If y is one value, each branch on it has a loop of its own. */
#if OPREG_ELEM_IS_FLOAT
/* From -2 to 4 in halves, a power is a few products and a root. */
static elem Pow_element(elem x, elem y, const Pow_args *args) {
    if (opreg_rint(2 * opreg_min(opreg_max(y, -2), 4)) != 2 * y)
        return opreg_pow(x, y);
    const elem size = opreg_abs(y), whole = opreg_floor(size), square = x * x;
    const elem odd = opreg_select_(whole != 2 * opreg_floor(whole / 2), x, 1);
    /* A power of -0 or of -inf has no sign, and is not NaN. */
    const elem radicand = opreg_select_(x == -INFINITY, INFINITY, x);
    if (y < -1) /* in two steps, as the positive power may overflow where this is subnormal */
        return y == -2 ? 1 / x / x : opreg_abs(1 / x / opreg_sqrt(radicand));
    elem power = opreg_select_(whole >= 2, square, 1) * opreg_select_(whole == 4, square, odd);
    if (whole != size)
        power = opreg_abs(power * opreg_sqrt(radicand));
    return y < 0 ? 1 / power : power;
}
#else
static bool is_negative(elem a) { return a < 1 && a != 0; }

/* A negative exponent truncates toward zero, as division does. */
__attribute__((noinline, const)) static elem any_power(elem x, elem y) {
    if (is_negative(y) && opreg_abs(x) != 1)
        return 0;
    elem result = 1;
    for (uint64_t bits = (uint64_t)y; bits; bits >>= 1, x *= x)
        result = bits & 1 ? result * x : result;
    return result;
}

static elem Pow_element(elem x, elem y, const Pow_args *args) {
    return y == 2 ? x * x : y == 3 ? x * x * x : any_power(x, y);
}

static const char *Pow_fault(elem x, elem y, const Pow_args *args) {
    const bool inverts_zero = x == 0 && is_negative(y);
    return inverts_zero ? "integer division by zero: x has a 0 where y is negative" : NULL;
}
#endif
