"""The ops in NumPy."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def rms_norm(x: Array, w: Array, epsilon: float) -> tuple[Array, Array]:
    """Return the scaled rows, and the factor of each."""
    rstd = (np.mean(x * x, -1) + epsilon) ** -0.5
    return x * rstd[..., None] * w, rstd


def rms_norm_bp(g: Array, x: Array, w: Array, rstd: Array, N: int) -> tuple[Array, Array]:
    """Return the gradients of x and w."""
    unit = x * rstd[..., None]
    along = np.mean(g * w * unit, -1, keepdims=True)
    return (g * w - unit * along) * rstd[..., None], (g * unit).reshape(-1, N).sum(0)
