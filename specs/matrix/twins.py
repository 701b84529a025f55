"""The ops on diagonals, in NumPy."""

from typing import Any

import numpy as np

from opreg.dtypes import Array


def triu(x: Array, diagonal: int) -> Array:
    reach = sum(x.shape) * 2
    return np.triu(x, min(max(diagonal, -reach), reach))


def matrix_band_part(x: Array, lower: int, upper: int) -> Array:
    kept = x if lower < 0 else triu(x, -lower)
    return kept if upper < 0 else triu(kept.mT, -upper).mT


def matrix_diag(x: Array) -> Array:
    y = np.zeros((*x.shape, x.shape[-1]), x.dtype)
    places = np.arange(x.shape[-1])
    y[..., places, places] = x
    return y


def matrix_diag_part(x: Array) -> Array:
    return np.diagonal(x, axis1=-2, axis2=-1)


def diag(x: Array) -> Array:
    return np.diagflat(x).reshape(x.shape * 2)


def diag_part(x: Array) -> Any:
    index = np.indices(x.shape[: x.ndim // 2])
    return x[*index, *index]


def trace(x: Array) -> Any:
    return np.trace(x, axis1=-2, axis2=-1, dtype=x.dtype)


def tril(x: Array, diagonal: int) -> Array:
    return triu(x.mT, -diagonal).mT
