"""Rules of the gathers and scatters."""

import math
import operator
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

from opreg.errors import ArgumentTypeError, DTypeError
from opreg.shapes import Dim, Shape, Tensor, all_of, require


def from_end(count: int) -> Shape:
    """Return so many last axes."""
    return tuple(range(-count, 0))


def for_x(ops: Any, g: Any, x: Any, indices: Any, updates: Any, combine: str, nd: bool) -> Any:
    """Return the gradient of a scatter for the array that it starts from."""
    if combine in ("add", "subtract"):
        return g
    if combine in ("max", "min"):
        return ops.where(x == ops.scatter(x, indices, updates, combine, nd), g, 0)
    factors = ops.zeros_as(updates) if combine == "replace" else updates
    return ops.scatter(g, indices, factors, combine, nd)


def for_updates(
    ops: Any, g: Any, x: Any, indices: Any, updates: Any, combine: str, nd: bool
) -> Any:
    """Return the gradient of a scatter for its updates."""

    def at(array: Any) -> Any:
        return (ops.gather_nd if nd else ops.gather)(array, indices)

    def combined(start: Any, values: Any, how: str) -> Any:
        return at(ops.scatter(start, indices, values, how, nd))

    if combine in ("add", "subtract"):
        return at(g) if combine == "add" else -at(g)
    if combine == "divide":
        return -at(g) * combined(x, updates, combine) / updates
    none = ops.zeros_as(x, "int64")
    if combine == "multiply":
        is_zero = (updates == 0).astype("int64")
        factors = ops.where(is_zero, 1, updates)
        others = combined(x, factors, combine) / factors
        return ops.where(combined(none, is_zero, "add") == is_zero, at(g) * others, 0)
    turns = ops.range(1, updates.size + 1, dtype="int64").reshape(updates.shape)
    if combine == "replace":
        return ops.where(combined(none, turns, combine) == turns, at(g), 0)
    y = combined(x, updates, combine)
    # Counted down, the first of those that tie is the largest.
    claims = ops.where((updates == y) & (at(x) != y), updates.size + 1 - turns, -1)
    return ops.where(combined(none, claims, "max") == claims, at(g), 0)


def partitioned(ops: Any, x: Any, ids: Any, parts: int) -> list[Any]:
    """Return the slices of x that have each id."""
    # Looking them up refuses an id that is out of range.
    checked = ops.gather(ops.range(parts), ids)
    return [ops.gather_nd(x, ops.Where(checked == k)) for k in range(parts)]


def unpartitioned(ops: Any, parts: Sequence[Any], x: Any, ids: Any) -> Any:
    """Return the parts, each slice back in its place."""
    flat = ids.reshape(ids.size).astype("int64")
    starts = accumulate((part.shape[0] for part in parts), initial=0)
    places = ops.zeros_as(flat)
    for k, start in zip(range(len(parts)), starts, strict=False):
        places = ops.where(flat == k, ops.cumsum((flat == k).astype("int64"), True) + start, places)
    return ops.gather(ops.concat(parts, 0), places).reshape(x.shape)


def _halves(arrays: Sequence[Any]) -> tuple[Sequence[Any], Sequence[Any]]:
    return arrays[: len(arrays) // 2], arrays[len(arrays) // 2 :]


def stitched_row(arrays: Sequence[Tensor]) -> Shape:
    """Return the shape of one row of the data."""
    indices, data = _halves(arrays)
    if len(indices) != len(data):
        raise ArgumentTypeError("there must be as many arrays of data as of indices")
    row = data[0].shape[indices[0].rank :]
    for places, rows in zip(indices, data, strict=True):
        if places.dtype.kind not in "iu" or rows.dtype != data[0].dtype:
            raise DTypeError("the indices must be integers, and the data must have one dtype")
        shape = (*places.shape, *row)
        require(
            rows.rank == len(shape) and all_of(map(operator.eq, rows.shape, shape)),
            f"the data for {places} must have shape {list(shape)}, but it is {rows}",
        )
    return tuple(row)


def _all_indices(ops: Any, indices: Sequence[Any]) -> Any:
    return ops.flatten_all([places.astype("int64") for places in indices])


def stitched(ops: Any, arrays: Sequence[Any], row: Shape) -> Any:
    """Return the rows of data at their indices."""
    indices, data = _halves(arrays)
    places = _all_indices(ops, indices)
    zeros = ops.fill((ops.count_indices(places).size, *row), 0, data[0].dtype)
    rows = ops.flatten_all(data).reshape(places.size, *row)
    return ops.scatter(zeros, places, rows, "replace")


def unstitched(ops: Any, g: Any, arrays: Sequence[Any], row: Shape) -> tuple[Any, ...]:
    """Return 0 for each array of indices, and for each of data the rows of g that it gave."""
    indices, data = _halves(arrays)
    places = _all_indices(ops, indices)
    rows = for_updates(ops, g, g, places, ops.gather(g, places), "replace", False)
    edges = pairwise(accumulate((math.prod(each.shape) for each in indices), initial=0))
    shares = (rows[a:b].reshape(x.shape) for x, (a, b) in zip(data, edges, strict=True))
    return (*[0] * len(indices), *shares)


def lies_within(inner: Shape, outer: Shape, axis: int) -> Any:
    """Return whether one shape has the other's rank, and but for one axis is no larger."""
    pairs = enumerate(zip(inner, outer, strict=False))
    return len(inner) == len(outer) and all_of(m <= n for at, (m, n) in pairs if at != axis)


def alike(inner: Shape, outer: Shape, axis: int) -> Shape:
    """Return the other axes along which both have one size."""
    return tuple(at for at, n in enumerate(inner) if at != axis and (n == outer[at]) is True)


def _counted(ops: Any, indices: Any, length: Dim) -> Any:
    """Return int64 indices from 0. Looking them up refuses one that is out of range."""
    return ops.gather(ops.range(length, dtype="int64"), indices, from_end=True)


def _own_places(ops: Any, shape: Shape, axis: int) -> Any:
    return ops.range(shape[axis], dtype="int64").reshape(shape[axis], *[1] * len(shape[axis + 1 :]))


def flat_places(ops: Any, shape: Shape, indices: Any, axis: int) -> Any:
    """Return where in a flattened array each index along an axis points."""
    steps = [math.prod(shape[at + 1 :]) for at in range(len(shape))]
    places = _counted(ops, indices, shape[axis]) * steps[axis]
    others = (at for at in range(len(shape)) if at != axis)
    return sum((_own_places(ops, indices.shape, at) * steps[at] for at in others), places)


def slice_numbers(ops: Any, shape: Shape, indices: Any, batch_rank: int) -> Any:
    """Return the row-major number of the cell that each row of coordinates names in its example."""
    rows = indices.shape[:-1]
    numbers = ops.fill(rows, 0, "int64")
    for axis, n in enumerate(shape):
        if axis < batch_rank:
            numbers = numbers * n + _own_places(ops, rows, axis)
        else:
            numbers = numbers * n + _counted(ops, indices[..., axis - batch_rank], n)
    return numbers
