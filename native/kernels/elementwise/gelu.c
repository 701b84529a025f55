static elem gelu_element(elem x, const gelu_args *args) {
    if (args->approximate == GELU_APPROXIMATE_NONE)
        return x * opreg_normal_cdf(x);
    /* 1 + tanh(u) is twice the logistic function of 2u, which loses nothing near -1. */
    return x * opreg_sigmoid((elem)1.5957691216057308 * (x + (elem)0.044715 * x * x * x));
}
