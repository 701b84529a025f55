"""The op in NumPy."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def adam_step(w: Array, m: Array, v: Array, g: Array, **given: Any) -> tuple[Array, Array, Array]:
    """Follow the algorithm of Kingma and Ba."""
    step, beta1, beta2 = given["step"], given["beta1"], given["beta2"]
    m, v = beta1 * m + (1 - beta1) * g, beta2 * v + (1 - beta2) * g * g
    mean, square = m / (1 - beta1**step), v / (1 - beta2**step)
    return w - given["rate"] * mean / (np.sqrt(square) + given["epsilon"]), m, v
