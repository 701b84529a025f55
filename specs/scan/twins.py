"""The scans in NumPy."""

from typing import Any

import numpy as np

from opreg.dtypes import Array


def _scan(ufunc: Any, x: Array, exclusive: bool, reverse: bool, axis: int | None) -> Any:
    lines = x.ravel() if axis is None else np.moveaxis(x, axis, 0)
    order = slice(None, None, -1 if reverse else 1)
    start = np.full((1, *lines.shape[1:]), ufunc.identity, x.dtype)
    totals = ufunc.accumulate(np.concatenate([start, lines[order]]), dtype=x.dtype)
    y = (totals[:-1] if exclusive else totals[1:])[order]
    return y.reshape(x.shape) if axis is None else np.moveaxis(y, 0, axis)


def cumsum(x: Array, exclusive: bool, reverse: bool, axis: int | None) -> Any:
    return _scan(np.add, x, exclusive, reverse, axis)


def cumprod(x: Array, exclusive: bool, reverse: bool, axis: int | None) -> Any:
    return _scan(np.multiply, x, exclusive, reverse, axis)
