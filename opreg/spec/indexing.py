"""NumPy's indexing of a traced value, as slices, one gather, and changes of rank."""

import operator
from typing import Any

import numpy as np

from opreg.dtypes import INT64_MAX, INT64_MIN
from opreg.errors import ArgumentError, ArgumentTypeError, ShapeError, brief
from opreg.shapes.symbolic import is_size


def indexed(ops: Any, x: Any, index: Any) -> Any:
    """Return `x[index]`, made with these ops."""
    if x.rank is None:
        raise ArgumentError("a tensor can be indexed only once its rank is known")
    items = _one_for_each_axis(index if isinstance(index, tuple) else (index,), x.rank)
    own = [item for item in items if item is not None]
    arrays = [axis for axis, item in enumerate(own) if not _is_basic(item)]
    dropped = [axis for axis, item in enumerate(own) if _is_basic(item) and type(item) is not slice]
    picking = [at for at, item in enumerate(items) if not isinstance(item, slice | None)]
    if arrays[1:] or (arrays and picking[-1] - picking[0] >= len(picking)):
        raise ArgumentError("an index may have one array, with any integers next to it; use gather")
    bounds = [
        (*_bounds(item, x.shape[axis]), axis)
        for axis, item in enumerate(own)
        if _is_basic(item) and not _is_whole(item)
    ]
    if bounds:
        starts, ends, steps, axes = zip(*bounds, strict=True)
        x = ops.slice(x, starts, ends, axes, steps)
    x = ops.squeeze(x, dropped) if dropped else x
    gained = 0
    for axis in arrays:
        rank, indices = x.rank, own[axis]
        indices = indices if hasattr(indices, "dtype") else np.asarray(indices)
        if indices.dtype.kind not in "iu":
            raise ArgumentTypeError(
                f"an index must be made of integers, not {indices.dtype}; for a mask, use where"
            )
        x = ops.gather(x, indices, axis - sum(k < axis for k in dropped), from_end=True)
        gained = x.rank - rank + 1
    new, place = [], 0
    for item in items:
        new += [place] if item is None else []
        place += 1 if isinstance(item, slice | None) else 0 if _is_basic(item) else gained
    return ops.unsqueeze(x, new) if new else x


def _one_for_each_axis(items: tuple[Any, ...], rank: int) -> list[Any]:
    dots = [at for at, item in enumerate(items) if item is Ellipsis] or [len(items)]
    missing = rank - sum(item is not None and item is not Ellipsis for item in items)
    if missing < 0 or dots[1:]:
        raise ShapeError(f"an index may have one ... and {rank} axes, but it is {brief(items)}")
    return [*items[: dots[0]], *[slice(None)] * missing, *items[dots[0] + 1 :]]


def _is_basic(item: Any) -> bool:
    return isinstance(item, slice | np.integer) or type(item) is int or is_size(item)


def _is_whole(item: Any) -> bool:
    return type(item) is slice and item.start is item.stop is item.step is None


def _bounds(item: Any, size: Any) -> tuple[Any, Any, Any]:
    """Return the start, end and step that `slice` takes."""
    if type(item) is not slice:
        if isinstance(size, int) and not is_size(item) and not -size <= item < size:
            raise ShapeError(f"the index {item} is out of range for an axis of size {size}")
        return item, INT64_MAX if (item == -1) is True else item + 1, 1
    start, end, step = (_bound(part) for part in (item.start, item.stop, item.step))
    step = 1 if step is None else step
    if not is_size(step) and step < 0:
        # ONNX's slice would move such a start to 0.
        if isinstance(size, int) and isinstance(start, int) and start < -size:
            return 0, 0, step
        return -1 if start is None else start, INT64_MIN if end is None else end, step
    return 0 if start is None else start, INT64_MAX if end is None else end, step


def _bound(part: Any) -> Any:
    if part is None or is_size(part):
        return part
    if not isinstance(part, int | np.integer):
        raise ArgumentTypeError(f"the bounds of a slice must be integers, not {brief(part)}")
    return min(max(operator.index(part), -INT64_MAX), INT64_MAX)
