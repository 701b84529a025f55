"""The ops that reduce the rows with each id, in NumPy."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opreg.dtypes import Array, DType


def _reduce(x: Array, ids: Array, count: int, reduce: Callable[..., Any], unused: Any = 0) -> Array:
    if not all(0 <= k < count for k in ids.tolist()):
        raise IndexError("an id is out of range")
    y = np.full((count, *x.shape[1:]), unused, x.dtype)
    for k in np.unique(ids):
        y[k] = reduce(x[ids == k], 0)
    return y


def _sum(rows: Array, axis: int) -> Any:
    return rows.sum(axis, rows.dtype)


def _count(ids: Array) -> int:
    listed: list[int] = ids.tolist()
    if listed != sorted(listed):
        raise ValueError("the ids decrease")
    return max([-1, *listed]) + 1


def segment_sum(x: Array, ids: Array) -> Array:
    return _reduce(x, ids, _count(ids), _sum)


def segment_mean(x: Array, ids: Array) -> Array:
    return _reduce(x, ids, _count(ids), np.mean)


def segment_max(x: Array, ids: Array) -> Array:
    return _reduce(x, ids, _count(ids), np.max)


def segment_min(x: Array, ids: Array) -> Array:
    return _reduce(x, ids, _count(ids), np.min)


def unsorted_segment_sum(x: Array, ids: Array, count: int) -> Array:
    return _reduce(x, ids, count, _sum)


def unsorted_segment_mean(x: Array, ids: Array, count: int) -> Array:
    return _reduce(x, ids, count, np.mean)


def unsorted_segment_max(x: Array, ids: Array, count: int, unused: float) -> Array:
    return _reduce(x, ids, count, np.max, unused if x.dtype.kind == "f" else np.iinfo(x.dtype).min)


def unsorted_segment_min(x: Array, ids: Array, count: int, unused: float) -> Array:
    return _reduce(x, ids, count, np.min, unused if x.dtype.kind == "f" else np.iinfo(x.dtype).max)


def bincount(
    values: Array, weights: Array | None, min_length: int, max_length: int | None, dtype: DType
) -> Array:
    count = max(min_length, max([-1, *values.ravel().tolist()]) + 1)
    count = count if max_length is None else min(count, max_length)
    terms, kept = np.ones(values.shape, int) if weights is None else weights, values < count
    sums = unsorted_segment_sum(terms[kept], values[kept], count)
    return sums.astype(dtype) if weights is None else sums


def count_indices(indices: Array, min_length: int, max_length: int | None) -> Array:
    return bincount(indices, None, min_length, max_length, np.dtype("int64"))


def confusion_matrix(
    labels: Array, predictions: Array, weights: Array | None, classes: int | None, dtype: DType
) -> Array:
    given = [*labels.tolist(), *predictions.tolist()]
    classes = max([-1, *given]) + 1 if classes is None else classes
    if min(given, default=0) < 0:
        raise IndexError("a class is negative")
    y = np.zeros((classes, classes), int if weights is None else weights.dtype)
    np.add.at(y, (labels, predictions), 1 if weights is None else weights)
    if y.dtype.kind == "f" and dtype.kind in "iu":  # as `cast` does
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        sums = np.nan_to_num(y).ravel().tolist()
        return np.array([int(min(max(s, low), high)) for s in sums], dtype).reshape(y.shape)
    return y if y.dtype.kind == dtype.kind == "f" else y.astype(dtype)
