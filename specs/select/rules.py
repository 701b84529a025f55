"""Rules of the ops that pick elements by their values."""

import math
from typing import Any

from opreg.shapes import Dim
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
