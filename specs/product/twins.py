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
