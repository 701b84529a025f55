import numpy as np
import pytest
from scipy import fft, special

import opreg


@pytest.mark.parametrize(
    ("name", "value", "slope"),
    [
        ("lgamma", special.gammaln, special.digamma),
        ("digamma", special.digamma, lambda x: special.polygamma(1, x)),
    ],
)
def test_the_gamma_functions_and_their_slopes_are_scipys(name, value, slope):
    x = np.append(np.arange(-8.93, 9, 0.2), [1e-9, 0.5, 1e3, 1e9])
    op = opreg.DynamicCustomOp.builder(name).add_inputs(x).build()
    np.testing.assert_allclose(opreg.execute(op)[0], value(x), 1e-12)
    np.testing.assert_allclose(opreg.vjp(op, np.ones_like(x))[0], slope(x), 1e-12)


@pytest.mark.parametrize("n", [1, 64, 65, 127, 1024, 3 * 67, 4099])
def test_dft_at_lengths_that_take_each_of_its_methods(n):
    x = np.random.default_rng(0).normal(size=(3, n, 2))
    for inverse, theirs in ((False, fft.fft), (True, fft.ifft)):
        found = opreg.ops.dft(x, inverse=inverse).view(complex)[..., 0]
        np.testing.assert_allclose(found, theirs(x.view(complex)[..., 0]), 0, 1e-12)
