"""The gathers and scatters in NumPy."""

import math
from typing import Any

import numpy as np

from opreg.dtypes import Array

_UFUNCS: dict[str, Any] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "max": np.maximum,
    "min": np.minimum,
    "replace": lambda old, new: new,
}


def _coordinates(indices: Array, shape: tuple[int, ...]) -> list[Any]:
    rows = indices.reshape(math.prod(indices.shape[:-1]), indices.shape[-1]).tolist()
    if not all(0 <= index < n for row in rows for index, n in zip(row, shape, strict=False)):
        raise IndexError("an index is out of range")
    return [*map(tuple, rows)]


def gather_nd(x: Array, indices: Array) -> Array:
    slices = np.array([x[place] for place in _coordinates(indices, x.shape)], x.dtype)
    return slices.reshape(indices.shape[:-1] + x.shape[indices.shape[-1] :])


def embedding_lookup(table: Array, indices: Array) -> Array:
    return gather_nd(table, indices[..., None])


def _divide(a: Any, b: Any) -> Any:
    if a.dtype.kind == "f":
        return a / b
    if not b.all():
        raise ZeroDivisionError
    return (a - np.fmod(a, b)) // b


def scatter(x: Array, indices: Array, updates: Array, combine: str, coordinates: bool) -> Array:
    indices, y = indices if coordinates else indices[..., None], x.copy()
    places = _coordinates(indices, x.shape)
    slices = updates.reshape(len(places), *x.shape[indices.shape[-1] :])
    for place, update in zip(places, slices, strict=True):
        y[place] = _UFUNCS.get(combine, _divide)(y[place], update)
    return y


def ScatterAdd(x: Array, indices: Array, updates: Array) -> Array:
    return scatter(x, indices, updates, "add", False)


def scatter_sub(x: Array, indices: Array, updates: Array) -> Array:
    return scatter(x, indices, updates, "subtract", False)


def scatter_mul(x: Array, indices: Array, updates: Array) -> Array:
    return scatter(x, indices, updates, "multiply", False)


def scatter_div(x: Array, indices: Array, updates: Array) -> Array:
    return scatter(x, indices, updates, "divide", False)


def scatter_max(x: Array, indices: Array, updates: Array) -> Array:
    return scatter(x, indices, updates, "max", False)


def scatter_min(x: Array, indices: Array, updates: Array) -> Array:
    return scatter(x, indices, updates, "min", False)


def scatter_upd(x: Array, indices: Array, updates: Array) -> Array:
    return scatter(x, indices, updates, "replace", False)


def scatter_nd_add(x: Array, indices: Array, updates: Array) -> Array:
    return scatter(x, indices, updates, "add", True)


def scatter_nd_sub(x: Array, indices: Array, updates: Array) -> Array:
    return scatter(x, indices, updates, "subtract", True)


def scatter_nd_update(x: Array, indices: Array, updates: Array) -> Array:
    return scatter(x, indices, updates, "replace", True)


def scatter_nd(indices: Array, updates: Array, shape: tuple[int, ...]) -> Array:
    return scatter_nd_add(np.zeros(shape, updates.dtype), indices, updates)


def dynamic_partition(x: Array, ids: Array, parts: int) -> list[Array]:
    _coordinates(ids[..., None], (parts,))
    return [x[ids == k] for k in range(parts)]


def dynamic_stitch(arrays: tuple[Array, ...]) -> Array:
    indices, data = arrays[: len(arrays) // 2], arrays[len(arrays) // 2 :]
    count = max([0, *(index + 1 for places in indices for index in places.ravel().tolist())])
    y = np.zeros((count, *data[0].shape[indices[0].ndim :]), data[0].dtype)
    for places, rows in zip(indices, data, strict=True):
        y = scatter_upd(y, places, rows)
    return y


def _along(indices: Array, axis: int) -> tuple[Any, ...]:
    places: list[Any] = [*np.indices(indices.shape)]
    places[axis] = _signed(indices)
    return tuple(places)


def _signed(indices: Array) -> Array:
    if indices.max(initial=0) >= 2**63:
        raise IndexError("an index is out of range")
    return indices.astype(np.int64)


def take_along_axis(x: Array, indices: Array, axis: int) -> Any:
    return x[_along(indices, axis)]


def put_along_axis(x: Array, indices: Array, updates: Array, axis: int, combine: str) -> Array:
    y, places = x.copy(), zip(*map(np.ravel, _along(indices, axis)), strict=True)
    for place, update in zip(places, updates.flat, strict=True):
        y[place] = _UFUNCS[combine](y[place], update)
    return y


def take_nd(x: Array, indices: Array, batch_rank: int) -> Array:
    rows, signed = indices.shape[:-1], _signed(indices)
    slices = np.array([x[(*row[:batch_rank], *signed[row])] for row in np.ndindex(rows)], x.dtype)
    return slices.reshape(rows + x.shape[batch_rank + indices.shape[-1] :])
