"""How the built-in kernels that move, pick, scatter and count elements are written."""

import builtins
import math
from typing import Any

import numpy as np

from opreg.dtypes import BY_NAME, INT64_MAX, is_float
from opreg.interop.onnx.export.writer import unshaped
from opreg.shapes.tensor_type import Tensor
from opreg.spec.arguments import NO_AXES
from opreg.spec.tracer import Value

_INDEX = BY_NAME["int64"]
_REDUCTIONS = {"replace": "none", "subtract": "add", "multiply": "mul", "divide": "mul"}


def reshape(onnx: Any, x: Any, shape: Any, copy_zeros: bool, made: Any) -> Any:
    if not isinstance(shape, Value) and x.shape is not None and repr(x.shape) == repr(made.shape):
        return x
    return onnx.node("Reshape", x, onnx.tensor(shape), like=made, allowzero=int(not copy_zeros))


def shape_of(onnx: Any, x: Any) -> Any:
    return onnx.shape_of(x)


def squeeze(onnx: Any, x: Any, axes: Any, made: Any) -> Any:
    if not isinstance(axes, Value) and axes in ((), NO_AXES):
        return x
    return onnx.node("Squeeze", x, None if axes is None else onnx.tensor(axes), like=made)


def permute(onnx: Any, x: Any, source: Any, made: Any) -> Any:
    return x if [*source] == sorted(source) else onnx.node("Transpose", x, like=made, perm=source)


def concat(onnx: Any, arrays: Any, axis: int, made: Any) -> Any:
    parts = (x.reshape(1) if x.rank == 0 else x for x in arrays)
    return onnx.node("Concat", *parts, like=made, axis=axis)


def slice(
    onnx: Any,
    x: Any,
    starts: Any,
    ends: Any,
    axes: Any,
    steps: Any,
    is_index: Any,
    like_numpy: bool,
    made: Any,
) -> Any:
    if starts == ():
        return x
    if isinstance(starts, tuple):  # one integer stands for as many
        ends, axes, steps, is_index = (
            (v,) * len(starts) if isinstance(v, int) else v for v in (ends, axes, steps, is_index)
        )
    elif isinstance(steps, int) and steps == 1:
        steps = None
    if is_index and any(is_index):
        each: Any = zip(starts, ends, is_index, strict=True)
        ends = [
            (INT64_MAX if (at == -1) is True else at + 1) if one else end for at, end, one in each
        ]
        steps = [1 if one else step for step, one in zip(steps, is_index, strict=True)]
    if like_numpy and x.shape is not None and isinstance(steps, list | tuple):
        # Backwards from before the first cell, NumPy takes nothing.
        each = zip(starts, ends, axes, steps, strict=True)
        ends = [
            INT64_MAX if step < 0 and (at < -x.shape[k]) is True else end
            for at, end, k, step in each
        ]
    lists = (None if v is None else onnx.tensor(v) for v in (starts, ends, axes, steps))
    return onnx.node("Slice", x, *lists, like=made)


def split(onnx: Any, x: Any, axis: int, all_made: Any) -> Any:
    return onnx.node("Split", x, like=all_made, axis=axis, num_outputs=len(all_made))


def split_v(onnx: Any, x: Any, axis: int, sizes: Any, all_made: Any) -> Any:
    return onnx.node("Split", x, onnx.tensor(sizes), like=all_made, axis=axis)


def unstack(ops: Any, x: Any, axis: int, all_made: Any) -> Any:
    return [ops.gather(x, at, axis) for at, _ in enumerate(all_made)]


def range(onnx: Any, start: Any, limit: Any, step: Any, made: Any) -> Any:
    start, limit = (0, start) if limit is None else (start, limit)
    if is_float(made.dtype) and made.shape is not None:  # whose count is then not rounded anew
        counted = onnx.node("Range", 0, made.shape[0], 1, like=made.shape).astype("float64")
        return counted * onnx.tensor(step, "float64") + onnx.tensor(start, "float64")
    dtype = made.dtype if is_float(made.dtype) else _INDEX
    given = (onnx.node("Reshape", onnx.tensor(n, dtype), [], like=()) for n in (start, limit, step))
    return onnx.node("Range", *given, like=made.shape)


def pad(
    names: Any,
    onnx: Any,
    ops: Any,
    x: Any,
    value: Any,
    mode: str,
    constant: Any,
    paddings: Any,
    axes: Any,
    made: Any,
) -> Any:
    if mode in ("symmetric", "wrap"):
        for axis, (before, after) in zip(axes, paddings, strict=True):
            size = x.shape[axis]
            cells = ops.range(before + size + after, dtype="int64") - before
            mirrored = ops.where(cells < 0, -1 - cells, ops.minimum(cells, 2 * size - 1 - cells))
            x = ops.gather(x, cells % size if mode == "wrap" else mirrored, axis)
        return x
    if "pads" in names and not isinstance(paddings, Value):
        paddings, axes = names["pads"], None  # ONNX Runtime moves a transpose past axes wrongly
    if isinstance(paddings, Value):
        ends = onnx.node("Transpose", onnx.tensor(paddings), like=None)
        ends = onnx.node("Reshape", ends, [-1], like=None)
    else:
        ends = [pair[end] for end in (0, 1) for pair in paddings]
    fill = onnx.tensor(constant if value is None else value, x.dtype)
    listed = None if axes is None else onnx.tensor(axes)
    return onnx.node("Pad", x, ends, fill, listed, like=made, mode=mode) if x.rank != 0 else x


def gather(onnx: Any, x: Any, indices: Any, axis: int, made: Any) -> Any:
    return onnx.node("Gather", x, indices, like=made, axis=axis)


def gather_nd(onnx: Any, x: Any, indices: Any, made: Any) -> Any:
    return onnx.node("GatherND", x, indices.astype(_INDEX), like=made)


def _scattered(onnx: Any, x: Any, indices: Any, updates: Any, axis: int, reduction: str) -> Any:
    """Combine each slice of the updates, in order, with that of x at its index."""
    count, before, after = indices.size, x.shape[:axis], x.shape[axis + 1 :]
    updates = updates.reshape([*before, count, *after])
    places = indices.astype(_INDEX).reshape([count, *[1] * len(after)])
    places = onnx.ops.broadcast_to(places, updates.shape)
    return onnx.node("ScatterElements", x, places, updates, axis=axis, reduction=reduction)


def _full(onnx: Any, value: Any, like: Any, sizes: Any = None) -> Any:
    sizes = onnx.tensor(like.shape if sizes is None else sizes)
    return onnx.node("Expand", onnx.tensor(value, like.dtype), sizes, like=like)


def scatter_add(onnx: Any, indices: Any, updates: Any, axis: int, made: Any) -> Any:
    return _scattered(onnx, _full(onnx, 0, made), indices, updates, axis, "add")


def scatter(
    onnx: Any, x: Any, indices: Any, updates: Any, combine: str, coordinates: bool, depth: int
) -> Any:
    if combine == "divide" and not is_float(x.dtype):
        return None
    if coordinates:
        strides = [math.prod(x.shape[axis + 1 : depth]) for axis in builtins.range(depth)]
        indices = (indices.astype(_INDEX) * onnx.tensor(strides)).sum(-1)
    updates = -updates if combine == "subtract" else 1 / updates if combine == "divide" else updates
    rows = x.reshape([math.prod(x.shape[:depth]), *x.shape[depth:]])
    reduction = _REDUCTIONS.get(combine, combine)
    return _scattered(onnx, rows, indices, updates, 0, reduction).reshape(x.shape)


def _segments(
    onnx: Any, x: Any, ids: Any, made: Any, kind: str, count: Any = None, unused: Any = 0
) -> Any:
    """Without a count there is a segment for each id up to the last."""
    if count is None:
        count = onnx.ops.concat([[-1], ids.astype(_INDEX)], 0).max() + 1
    column = Tensor((made.shape[0], *[1] * (x.rank - 1)), x.dtype)
    ones = _full(onnx, 1, Tensor(ids.shape, x.dtype))
    counts = _scattered(
        onnx, _full(onnx, 0, column, [count, *column.shape[1:]]), ids, ones, 0, "add"
    )
    limits: Any = np.iinfo(x.dtype) if not is_float(x.dtype) else None
    first = {"max": limits.min if limits else -np.inf, "min": limits.max if limits else np.inf}
    start = _full(onnx, first.get(kind, 0), made, [count, *made.shape[1:]])
    y = _scattered(onnx, start, ids, x, 0, kind if kind in first else "add")
    return onnx.ops.where(
        counts > 0, y / counts if kind == "mean" else y, onnx.tensor(unused, x.dtype)
    )


def segment_sum(onnx: Any, x: Any, ids: Any, made: Any) -> Any:
    return _segments(onnx, x, ids, made, "sum")


def segment_mean(onnx: Any, x: Any, ids: Any, made: Any) -> Any:
    return _segments(onnx, x, ids, made, "mean")


def segment_max(onnx: Any, x: Any, ids: Any, made: Any) -> Any:
    return _segments(onnx, x, ids, made, "max")


def segment_min(onnx: Any, x: Any, ids: Any, made: Any) -> Any:
    return _segments(onnx, x, ids, made, "min")


def unsorted_segment_sum(onnx: Any, x: Any, ids: Any, count: Any, made: Any) -> Any:
    return _segments(onnx, x, ids, made, "sum", count)


def unsorted_segment_mean(onnx: Any, x: Any, ids: Any, count: Any, made: Any) -> Any:
    return _segments(onnx, x, ids, made, "mean", count)


def unsorted_segment_max(onnx: Any, x: Any, ids: Any, count: Any, unused: Any, made: Any) -> Any:
    return _segments(onnx, x, ids, made, "max", count, unused)


def unsorted_segment_min(onnx: Any, x: Any, ids: Any, count: Any, unused: Any, made: Any) -> Any:
    return _segments(onnx, x, ids, made, "min", count, unused)


def count_indices(
    onnx: Any, ops: Any, indices: Any, min_length: Any, max_length: Any, made: Any
) -> Any:
    ids = indices.astype(_INDEX).reshape(-1)
    size = ops.concat([onnx.tensor([min_length]), ids + 1], 0).max()
    counts = _scattered(onnx, _full(onnx, 0, made, [size]), ids, _full(onnx, 1, ids), 0, "add")
    return counts if max_length is None else onnx.node("Slice", counts, [0], [max_length])


def Where(onnx: Any, condition: Any, made: Any) -> Any:
    found = onnx.node("NonZero", condition, like=unshaped(_INDEX))
    return onnx.node("Transpose", found, like=made)


def unique_with_counts(onnx: Any, x: Any, all_made: Any) -> Any:
    values, places = all_made[:2]
    each = Tensor(values.shape, _INDEX)
    found = onnx.node("Unique", x.reshape(-1), like=[values, each, places, each], sorted=0)
    return [found[0], *found[2 : 1 + len(all_made)]]


unique = unique_with_counts


def suppress_by_class(
    onnx: Any,
    boxes: Any,
    scores: Any,
    max_boxes: Any,
    max_overlap: Any,
    score_floor: Any,
    made: Any,
) -> Any:
    limits = (onnx.tensor([n], "float32") for n in (max_overlap, score_floor))
    return onnx.node("NonMaxSuppression", boxes, scores, [max_boxes], *limits, like=made)


def non_max_suppression(
    onnx: Any,
    boxes: Any,
    scores: Any,
    max_boxes: Any,
    max_overlap: Any,
    score_floor: Any,
    made: Any,
) -> Any:
    given = boxes.reshape(1, -1, 4), scores.reshape(1, 1, -1), max_boxes, max_overlap, score_floor
    return onnx.ops.gather(suppress_by_class(onnx, *given, Tensor((*made.shape, 3), _INDEX)), 2, 1)
