"""The ops between floats and small integers, in NumPy."""

from typing import Any

import numpy as np

from opreg.dtypes import Array


def _for_each(values: Array, x: Array, axis: int, block_size: int) -> Any:
    if values.size == 1:
        return values.item()
    if block_size:
        return values.take(np.arange(x.shape[axis]) // block_size, axis)
    return values[np.indices(x.shape)[axis]]


def quantize(x: Array, scale: Array, zero: Array, axis: int, block_size: int) -> Any:
    y = np.rint(x / _for_each(scale, x, axis, block_size)) + _for_each(zero, x, axis, block_size)
    limits = np.iinfo(zero.dtype)
    return np.nan_to_num(y).clip(limits.min, limits.max).astype(zero.dtype)


def dequantize(x: Array, scale: Array, zero: Array, axis: int, block_size: int) -> Any:
    steps = x.astype(float) - _for_each(zero, x, axis, block_size)
    return steps * _for_each(scale, x, axis, block_size)


def matmul_integer(a: Array, b: Array, a_zero: Array | None, b_zero: Array | None) -> Any:
    left, right = (
        x.astype(np.int64) - (0 if zero is None else zero) for x, zero in ((a, a_zero), (b, b_zero))
    )
    return np.asarray(left @ right).astype(np.int32)
