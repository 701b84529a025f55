"""The ops that make arrays, in NumPy."""

from typing import Any

import numpy as np

from opreg.dtypes import Array, DType

Sizes = tuple[int, ...]


def shape_of(x: Array, dtype: DType) -> Array:
    return np.array(x.shape, dtype)


def size(x: Array) -> Any:
    return np.int64(x.size)


def rank(x: Array) -> Any:
    return np.int32(x.ndim)


def zeros_as(x: Array, dtype: DType | None) -> Array:
    return np.zeros_like(x, dtype)


def ones_as(x: Array, dtype: DType | None) -> Array:
    return np.ones_like(x, dtype)


def fill(shape: Sizes, value: float, dtype: DType) -> Array:
    return np.full(shape, value, dtype)


def range(start: Any, limit: Any, step: Any, dtype: DType) -> Array:
    first, end = (0, start) if limit is None else (start, limit)
    count = len(np.arange(first, end, step))
    y = np.array([first + i * step for i in np.arange(count).tolist()]).astype(dtype)
    return y[:-1] if dtype == "float32" and count > 1 and y[-2] != y[-1] == np.float32(end) else y


def lin_space(start: float, stop: float, count: int, dtype: DType) -> Array:
    values = np.linspace(start, stop, count)
    if dtype.kind in "iu":  # as `cast` does
        values = np.nan_to_num(values).clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
    return values.astype(dtype)


def eye(rows: int, columns: int, batch: Sizes, dtype: DType) -> Array:
    return np.tile(np.eye(rows, columns, dtype=dtype), (*batch, 1, 1))


def onehot(indices: Array, depth: int, axis: int, on: Any, off: Any, dtype: DType) -> Array:
    y = np.full((*indices.shape, depth), off, dtype)
    for place, index in np.ndenumerate(indices):
        if 0 <= index < depth:
            y[*place, index] = on
    return np.moveaxis(y, -1, axis)


def sequence_mask(lengths: Array, min_steps: int, dtype: DType) -> Array:
    mask = np.zeros((*lengths.shape, max([min_steps, *lengths.ravel().tolist()])), dtype)
    for place, length in np.ndenumerate(lengths):
        mask[place][: max(length, 0)] = 1
    return mask
