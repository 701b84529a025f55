"""Rules of the ops that pick elements by their values."""

import math
from typing import Any

from opreg.shapes import Dim, known, require
from opreg.spec import RawCall


def where_call(call: RawCall) -> RawCall | str:
    """Return the op that a call with three inputs is for."""
    return "where" if len(call.inputs) == 3 else call


def in_rows(ops: Any, columns: Any, width: Dim) -> Any:
    """Return indices along the last axis of an array so wide as places among all its elements."""
    batch = columns.shape[:-1]
    return columns + ops.range(math.prod(batch), dtype="int64").reshape(*batch, 1) * width


def to_first(ops: Any, g: Any, places: Any) -> Any:
    """Return each value's gradient at its first appearance."""
    order = ops.range(places.size, dtype="int64")
    firsts = ops.unsorted_segment_min(order, places, g.size)
    return ops.scatter_add(places, firsts, g)


def _value_ranks(ops: Any, x: Any) -> Any:
    values, order = ops.top_k(x.reshape(x.size), x.size)
    above, below = values[:-1], values[1:]
    drops = (above != below) & (below == below)
    ranks = ops.cumsum(ops.pad(drops.astype("int64"), [(0, 1)]), reverse=True)
    return ops.scatter(ranks, order, ranks, "replace").reshape(x.shape)


def slice_ranks(ops: Any, x: Any, axis: int) -> Any:
    """Return the slices' ranks. It ranks all elements, then pairs of those ranks, and so on."""
    count, size = x.shape[axis], known(x.size)
    if not size:
        return ops.fill([count], 0, "int64")
    require(size < 2**31, "x may have 2**31 elements")
    rows = ops.permute(x, [axis, *(other for other in range(x.rank) if other != axis)])
    ranks = _value_ranks(ops, rows.reshape(count, -1))
    while ranks.shape[1] > 1:
        even = ops.pad(ranks, [0, (0, ranks.shape[1] % 2)])
        ranks = _value_ranks(ops, even[:, ::2] * size + even[:, 1::2])
    return ranks[:, 0]
