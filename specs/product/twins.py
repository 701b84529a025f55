"""matmul in NumPy, with floats in float64."""

from typing import Any

import numpy as np

from opreg.dtypes import Array


def matmul(
    x: Array, y: Array, transpose_x: bool, transpose_y: bool, transpose_z: bool, alpha: float
) -> Any:
    wide = np.float64 if x.dtype.kind == "f" else x.dtype
    a = x.mT if transpose_x and x.ndim > 1 else x
    b = y.mT if transpose_y and y.ndim > 1 else y
    z = np.matmul(a.astype(wide), b.astype(wide)) * np.array(alpha, wide)
    return z.mT if transpose_z and min(x.ndim, y.ndim) > 1 else z
