"""matmul in NumPy."""

from typing import Any

import numpy as np

from opreg.dtypes import Array


def matmul(
    x: Array, y: Array, transpose_x: bool, transpose_y: bool, transpose_z: bool, alpha: float
) -> Any:
    a = x.mT if transpose_x and x.ndim > 1 else x
    b = y.mT if transpose_y and y.ndim > 1 else y
    z = np.matmul(a, b) * np.array(alpha, x.dtype)
    return z.mT if transpose_z and min(x.ndim, y.ndim) > 1 else z


def xw_plus_b(x: Array, w: Array, b: Array, weights_format: str) -> Any:
    return np.einsum(f"MI,{weights_format}->MO", x, w) + b


def tensormmul(a: Array, b: Array, a_axes: tuple[int, ...], b_axes: tuple[int, ...]) -> Any:
    left = [*range(a.ndim)]
    right = [*range(a.ndim, a.ndim + b.ndim)]
    for m, n in zip(a_axes, b_axes, strict=True):
        right[n] = left[m]
    return np.einsum(a, left, b, right)


def einsum(arrays: tuple[Array, ...], equation: str) -> Any:
    left, arrow, right = equation.partition("->")
    if not arrow or "..." in right or "..." not in left:
        return np.einsum(equation, *arrays)
    # NumPy will not sum over the axes of an ellipsis.
    y = np.einsum(f"{left}->...{right}", *arrays)
    return y.sum(tuple(range(y.ndim - len(right.strip()))), y.dtype)
