"""ONNX's ops that pick, place or count elements. Parameters are named for its attributes.

None asks for a rank, since most of a model's are known only in a run.
"""

import math
import sys
from typing import Any

import numpy as np

from opreg.dtypes import is_float
from opreg.errors import ArgumentError
from opreg.graph.node import Node
from opreg.interop.importing import MappingOps, require_support
from opreg.interop.onnx.protos import dtype_of

_COMBINES = {"none": "replace", "add": "add", "mul": "multiply", "max": "max", "min": "min"}


def _numeric(ops: MappingOps, x: Node) -> Any:
    return ops.to(x, "uint8") if x.dtype == bool else x


def arg_extreme(
    op: str,
    ops: MappingOps,
    x: Node,
    *,
    axis: int = 0,
    keepdims: int = 1,
    select_last_index: int = 0,
) -> Any:
    """Add an ArgMax or an ArgMin."""
    if not select_last_index:
        return ops[op](x, axis, bool(keepdims))
    return ops.size_along(x, axis) - 1 - ops[op](ops.reverse(x, axis), axis, bool(keepdims))


def top_k(
    ops: MappingOps, x: Node, k: Node, *, axis: int = -1, largest: int = 1, sorted: int = 1
) -> Any:
    """Add a TopK, which is always sorted."""

    def swapped(y: Node) -> Any:
        return y if axis == -1 else ops.swap_axes(y, axis)

    if largest:
        return tuple(map(swapped, ops.top_k(swapped(x), ops.scalar(k))))
    if is_float(x.dtype):  # NaN is to stay above even infinity
        keys = ops.where(x == x, ops.maximum(-ops.to(x, "float64"), -sys.float_info.max), -math.inf)
    else:
        keys = ~x
    indices = swapped(ops.top_k(swapped(keys), ops.scalar(k))[1])
    return ops.take_along_axis(x, indices, axis), indices


def split(
    ops: MappingOps,
    x: Node,
    split: Any = None,
    *,
    output_count: int,
    axis: int = 0,
    num_outputs: int | None = None,
) -> Any:
    """Add a Split. Given only a number of outputs, the last may be smaller."""
    if split is None and num_outputs is None:
        return ops.split(x, output_count, axis)
    if split is not None:
        return ops.split_into(
            x, split if isinstance(split, Node) else ops.constant(split), axis, output_count
        )
    if num_outputs != output_count:
        raise ArgumentError(f"num_outputs is {num_outputs}, but it has {output_count}")
    each = ops.reshape((ops.size_along(x, axis) + (output_count - 1)) // output_count, [1])
    return tuple(ops.slice(x, each * n, each * (n + 1), [axis]) for n in range(output_count))


def scatter_elements(
    ops: MappingOps,
    x: Node,
    indices: Node,
    updates: Node,
    *,
    axis: int = 0,
    reduction: str = "none",
) -> Any:
    """Add a ScatterElements."""
    require_support(reduction=(reduction, *_COMBINES))
    y = ops.put_along_axis(
        _numeric(ops, x), indices, _numeric(ops, updates), axis, _combine(x, reduction)
    )
    return ops.to(y, x.dtype)


def scatter_nd(
    ops: MappingOps, x: Node, indices: Node, updates: Node, *, reduction: str = "none"
) -> Any:
    """Add a ScatterND, whose coordinates may count from the end."""
    require_support(reduction=(reduction, *_COMBINES))
    sizes = ops.slice(ops.shape_of(x), [0], ops.reshape(ops.size_along(indices, -1), [1]))
    counted = ops.where(indices < 0, indices + ops.to(sizes, indices.dtype), indices)
    y = ops.scatter(_numeric(ops, x), counted, _numeric(ops, updates), _combine(x, reduction), True)
    return ops.to(y, x.dtype)


def _combine(x: Node, reduction: str) -> str:
    return "max" if x.dtype == bool and reduction == "add" else _COMBINES[reduction]


def compress(ops: MappingOps, x: Node, condition: Node, *, axis: int | None = None) -> Any:
    """Add a Compress."""
    kept = ops.squeeze(ops.Where(condition), [1])
    return ops.gather(ops.reshape(x, [-1]), kept) if axis is None else ops.gather(x, kept, axis)


def unique(ops: MappingOps, x: Node, *, axis: int | None = None, sorted: int = 1) -> Any:
    """Add a Unique. The slices' ranks are equal where they are, and say how to sort them."""
    x, axis = (ops.reshape(x, [-1]), 0) if axis is None else (x, axis)
    ranks = ops.dense_rank(_numeric(ops, x), axis)
    distinct, places = ops.unique(ranks)
    places, zeros = ranks if sorted else places, ops.zeros_as(distinct)
    ones = ops.ones_as(places)
    firsts = ops.scatter(zeros + 2**62, places, ops.cumsum(ones, exclusive=True), "min")
    return ops.gather(x, firsts, axis), firsts, places, ops.scatter(zeros, places, ones, "add")


def one_hot(ops: MappingOps, indices: Node, depth: Node, values: Node, *, axis: int = -1) -> Any:
    """Add a OneHot."""
    indices, depth = ops.to(indices, "int64"), ops.to(ops.scalar(depth), "int64")
    is_on = ops.onehot(ops.where(indices < 0, indices + depth, indices), depth, axis, dtype="bool")
    return ops.where(is_on, ops.gather(values, np.array(1)), ops.gather(values, np.array(0)))


def trilu(ops: MappingOps, x: Node, k: Node | None = None, *, upper: int = 1) -> Any:
    """Add a Trilu."""
    return (ops.triu if upper else ops.tril)(x, 0 if k is None else ops.scalar(k))


def eye_like(ops: MappingOps, x: Node, *, dtype: int | None = None, k: int = 0) -> Any:
    """Add an EyeLike."""
    ones = ops.ones_as(x, x.dtype if dtype is None else dtype_of(dtype))
    return ops.triu(ops.tril(ones, k), k)


def suppress(
    ops: MappingOps,
    boxes: Node,
    scores: Node,
    max_boxes: Node | None = None,
    max_overlap: Node | None = None,
    score_floor: Node | None = None,
    *,
    center_point_box: int = 0,
) -> Any:
    """Add a NonMaxSuppression."""
    if center_point_box:
        centres, sides = ops.split(boxes, 2, -1)
        boxes = ops.concat([centres - sides / 2, centres + sides / 2], -1)
    return ops.suppress_by_class(
        boxes,
        scores,
        max_boxes=0 if max_boxes is None else ops.maximum(ops.scalar(max_boxes), 0),
        max_overlap=0 if max_overlap is None else ops.scalar(max_overlap),
        score_floor=-math.inf if score_floor is None else ops.scalar(score_floor),
    )
