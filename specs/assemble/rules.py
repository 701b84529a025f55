"""Rules of the ops that take arrays apart, put them together, and reorder their slices."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from opreg.errors import ArgumentError, ArgumentTypeError
from opreg.shapes import Dim, Shape, Tensor, all_of, maximum, require
from opreg.spec import Argument, RawCall

_INTEGERS = Argument(name="IArgs", kind="ints")


def _named(call: RawCall, kept: int, **values: Any) -> RawCall:
    """Return the call with these arguments in place of its IArgs after the first few."""
    for name in values.keys() & call.named.keys():
        raise ArgumentTypeError(f"{name} is given both by position and by name")
    return call._replace(iargs=call.iargs[:kept], named={**call.named, **values})


def split_call(call: RawCall) -> RawCall:
    """Return the call with x first, where ND4J has a scalar axis ahead of it."""
    is_swapped = len(call.inputs) == 2 and call.inputs[0].shape == ()
    return call._replace(inputs=call.inputs[::-1]) if is_swapped else call


def repeat_call(call: RawCall) -> RawCall:
    """Return the call with its IArgs, the counts and then the axis, by name."""
    given = _INTEGERS.accept(call.iargs)
    return _named(call, 0, counts=given[:-1], axis=given[-1]) if given else call


def roll_call(call: RawCall) -> RawCall:
    """Return the call with its IArgs, a shift and then the axes, by name."""
    given = _INTEGERS.accept(call.iargs)
    return _named(call, 0, shifts=given[0], axes=given[1:]) if given else call


def strided_slice_call(call: RawCall) -> RawCall:
    """Return the call with the IArgs that follow the masks by name."""
    bounds = _INTEGERS.accept(call.iargs[5:])
    n, rest = divmod(len(bounds), 3)
    if rest:
        raise ArgumentTypeError("the IArgs after the masks must be as many begins, ends and steps")
    named = {"begins": bounds[:n], "ends": bounds[n:-n], "steps": bounds[-n:]}
    return _named(call, 5, **named) if bounds else call


def from_zero(axes: Sequence[int], rank: int) -> Shape:
    """Return the axes counted from 0, in their order."""
    if len(axes) > rank:
        raise ArgumentError(f"there are {len(axes)} axes, but the rank is {rank}")
    for axis in (axis for axis in axes if not -rank <= axis < rank):
        raise ArgumentError(f"an axis must lie in [{-rank}, {rank}), but got {axis}")
    return tuple(axis % rank for axis in axes)


def resized(shape: Shape, axis: int, size: Dim) -> Shape:
    """Return the shape with another size along one axis."""
    return (*shape[:axis], size, *shape[axis + 1 :])


def total_size(arrays: Sequence[Tensor]) -> Dim:
    """Return how many elements they have in all."""
    return sum(array.size for array in arrays)


def as_vectors(arrays: Sequence[Any], column_major: bool) -> list[Any]:
    """Return each array's elements in a row."""
    return [(x.T if column_major else x).reshape(x.size) for x in arrays]


def stacked(arrays: Sequence[Tensor], axis: int) -> Shape:
    """Return the shape of the arrays side by side."""
    first = arrays[0].shape
    for x in arrays[1:]:
        is_alike = x.rank == len(first) and all_of(map(operator.eq, x.shape, first))
        require(is_alike, f"the arrays must have one shape, but two are {arrays[0]} and {x}")
    return (*first[:axis], len(arrays), *first[axis:])


def each_with_axis(ops: Any, arrays: Sequence[Any], axis: int) -> list[Any]:
    """Return the arrays with a new axis."""
    return [ops.unsqueeze(x, axis) for x in arrays]


def _along(x: Any, axis: int, item: Any) -> Any:
    return x[(*[slice(None)] * axis, item)]


def times(shape: Shape, counts: Shape) -> Shape:
    """Return each size times its count."""
    return tuple(map(operator.mul, shape, counts))


def left_alone(counts: Shape) -> Shape:
    """Return the axes whose count is 1."""
    return tuple(axis for axis, count in enumerate(counts) if (count == 1) is True)


def _copies(ops: Any, x: Any, axis: int, count: Dim, start: int) -> Any:
    """Return x with each block of the axes from `start` repeated, which lengthens `axis`."""
    outer, inner = math.prod(x.shape[:start]), math.prod(x.shape[start:])
    blocks = ops.broadcast_to(x.reshape(outer, 1, inner), (outer, count, inner))
    return blocks.reshape(resized(x.shape, axis, x.shape[axis] * count))


def tiled(ops: Any, x: Any, counts: Shape) -> Any:
    """Return x tiled an axis at a time. The last and largest pass has the longest runs."""
    for axis in reversed(range(x.rank)):
        x = x if axis in left_alone(counts) else _copies(ops, x, axis, counts[axis], axis)
    return x


def repeated(ops: Any, x: Any, counts: Any, axis: int) -> Any:
    """Return x with each slice repeated."""
    if len(counts) == 1:
        return _copies(ops, x, axis, counts[0], axis + 1)
    return ops.gather(x, np.repeat(np.arange(len(counts)), np.array(counts, int)), axis)


def backward(x: Any, axes: Shape) -> Any:
    """Return x reversed along some axes."""
    return x[tuple(slice(None, None, -1 if axis in axes else None) for axis in range(x.rank))]


def partly_reversed(ops: Any, x: Any, lengths: Any, sequence_axis: int, batch_axis: int) -> Any:
    """Return x with the start of each sequence reversed."""
    steps, batch = x.shape[sequence_axis], x.shape[batch_axis]
    # Looking them up refuses a length that is out of range.
    ends = ops.gather(ops.range(steps + 1, dtype="int64"), lengths)[:, None]
    t, n = ops.range(steps, dtype="int64"), ops.range(batch, dtype="int64")[:, None]
    sources = ops.where(t < ends, ends - 1 - t, t)
    rows = n * steps + sources if batch_axis < sequence_axis else (sources * batch + n).T
    pair = sorted((sequence_axis, batch_axis))
    order = [*pair, *(axis for axis in range(x.rank) if axis not in pair)]
    ahead = ops.permute(x, order)
    moved = ops.gather(ahead.reshape(steps * batch, *ahead.shape[2:]), rows)
    return ops.permute(moved, [*map(order.index, range(x.rank))])


def rolled(ops: Any, x: Any, shifts: Shape, axes: Sequence[int]) -> Any:
    """Return x with its end moved to its start along each axis."""
    for shift, axis in zip(shifts, axes, strict=True):
        edge = x.shape[axis] - shift % maximum(x.shape[axis], 1)
        x = ops.concat([_along(x, axis, slice(edge, None)), _along(x, axis, slice(edge))], axis)
    return x


def indexed(x: Any, begins: Shape, ends: Shape, steps: Shape, *masks: int) -> Any:
    """Return x at the index that strided_slice's lists and masks spell."""
    index: list[Any] = []
    for at, (begin, end, step) in enumerate(zip(begins, ends, steps, strict=True)):
        no_begin, dots, no_end, new, single = (operator.index(mask) >> at & 1 for mask in masks)
        bounds = slice(None if no_begin else begin, None if no_end else end, step)
        index.append(... if dots else None if new else begin if single else bounds)
    return x[tuple(index)]
