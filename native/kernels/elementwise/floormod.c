#if OPREG_ELEM_IS_FLOAT
static elem floormod_element(elem x, elem y, const floormod_args *args) {
    const elem rest = (elem)fmod(x, y);
    return rest == 0 ? (elem)copysign(0, y) : (rest < 0) != (y < 0) ? rest + y : rest;
}
#else
static elem floormod_element(elem x, elem y, const floormod_args *args) {
    const elem rest = x - opreg_quotient(x, y) * y;
    return rest + (y & -(elem)((rest != 0) & ((rest > 0) != (y > 0))));
}
#endif

static const char *floormod_fault(elem x, elem y, const floormod_args *args) {
    return y == 0 ? "integer division by zero: y has a 0" : NULL;
}
