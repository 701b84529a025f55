"""NumPy's indexing of a traced value, as slices, one gather, and changes of rank."""

import operator
from typing import Any

import numpy as np

from opreg.dtypes import INT64_MAX, INT64_MIN
from opreg.errors import ArgumentError, ArgumentTypeError, ShapeError, brief
from opreg.shapes.symbolic import Symbols, UndecidedError, is_size, number_like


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
        (*_bounds(item), axis, int(axis in dropped))
        for axis, item in enumerate(own)
        if _is_basic(item) and not _is_whole(item)
    ]
    if bounds:
        starts, ends, steps, axes, is_index = zip(*bounds, strict=True)
        x = ops.slice(x, starts, ends, axes, steps, is_index, like_numpy=True)
    x = ops.squeeze(x, dropped) if dropped else x
    gained = 0
    for axis in arrays:
        rank, indices = x.rank, own[axis]
        if not hasattr(indices, "dtype"):
            indices = np.asarray(indices, None if np.size(indices) else np.int64)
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
    is_open = type(item) is slice and item.start is item.stop is None
    return is_open and (item.step is None or (type(item.step) is int and item.step == 1))


def _bounds(item: Any) -> tuple[Any, Any, Any]:
    """Return the start, end and step that `slice` takes."""
    if type(item) is not slice:
        return _bound(item), INT64_MAX, 1
    start, end, step = (_bound(part) for part in (item.start, item.stop, item.step))
    step = 1 if step is None else step
    if start is not None and end is not None:
        return start, end, step
    first, last = (-1, INT64_MIN) if _goes_backward(step) else (0, INT64_MAX)
    return first if start is None else start, last if end is None else end, step


def _goes_backward(step: Any) -> bool:
    """A step of 0 is refused, so either order with 0 settles it."""
    step = Symbols().enter(step) if hasattr(step, "free_symbols") else step
    try:
        return (step >= 0) is not True and bool(step <= 0)
    except UndecidedError:
        raise UndecidedError(f"the sign of a slice's step, {step}, is not yet known") from None


def _bound(part: Any) -> Any:
    if part is None or (is_size(part) and type(number_like(part)) is int):
        return part
    if not isinstance(part, int | np.integer):
        raise ArgumentTypeError(f"an index or a slice's bounds must be integers, not {brief(part)}")
    return min(max(operator.index(part), -INT64_MAX), INT64_MAX)
