"""Rules of the ops that move elements: ND4J's ways to call them, their shapes, their gradients."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from opreg.errors import ArgumentError, ArgumentTypeError
from opreg.shapes import Dim, Pairs, Shape, Tensor, all_of, choose, known, maximum, minimum, require
from opreg.spec import Argument, RawCall

_INTEGERS, _FLAG = Argument(name="IArgs", kind="ints"), Argument(name="B0", kind="flag")
_ORDER_MARKERS = (-99, -102)
_LARGEST = 2**63 - 1


def reshape_call(call: RawCall) -> RawCall:
    """Return the call without ND4J's order marker, and with the shape by name."""
    call, shape = call.take_integers(1, "shape")
    sizes = _INTEGERS.accept(call.iargs)
    sizes = sizes[1:] if sizes and sizes[0] in _ORDER_MARKERS else sizes
    if "shape" in call.named:
        return call._replace(iargs=sizes)
    return call._replace(iargs=(), named={**call.named, "shape": sizes if shape is None else shape})


def permute_call(call: RawCall) -> RawCall:
    """Return the call with the order from input 1, if that is there."""
    call, order = call.take_integers(1, "order")
    _INTEGERS.accept(call.iargs)
    return call if order is None else call._replace(iargs=order)


def _axis_from_input(call: RawCall, index: int) -> RawCall:
    call, axis = call.take_integers(index, "axis")
    if axis is not None and len(axis) != 1:
        raise ArgumentError(f"axis (input {index}) must be one integer, but it is {list(axis)}")
    _INTEGERS.accept(call.iargs)
    return call if axis is None else call._replace(iargs=(*axis, *call.iargs[1:]))


def concat_call(call: RawCall) -> RawCall:
    """Return the call with the axis from the last input, if B0 says that it is there."""
    if len(call.bargs) > 1:
        raise ArgumentTypeError(f"too many BArgs: it takes one, but got {list(call.bargs)}")
    axis_is_last = call.bargs and _FLAG.accept(call.bargs[0]) and call.inputs
    call = call._replace(bargs=())
    return _axis_from_input(call, len(call.inputs) - 1) if axis_is_last else call


def gather_call(call: RawCall) -> RawCall:
    """Return the call with the axis from input 2, or with the indices from I1 on."""
    if len(call.inputs) != 1 or len(call.iargs) < 2:
        return _axis_from_input(call, 2)
    axis, *indices = _INTEGERS.accept(call.iargs)
    array = np.array(indices if len(indices) > 1 else indices[0], np.int64)
    return call._replace(inputs=(*call.inputs, array), iargs=(axis,))


def pad_call(call: RawCall) -> RawCall:
    """Return the call with the paddings from input 1, unless they are given by name."""
    if call.iargs:
        Argument(name="mode", min=0, max=2).accept(call.iargs[0])
    return call if "paddings" in call.named else call.name_pairs(1, "paddings")


def flatten_call(call: RawCall) -> RawCall | str:
    """Return the op that a call with ND4J's order as I0 is for."""
    return "flatten_all" if call.iargs else call


def _integers(call: RawCall, *names: str) -> tuple[RawCall, tuple[int, ...]]:
    """Return the call without its IArgs or the inputs after the first, and their values."""
    for name in (name for name in names if name in call.named):
        raise ArgumentTypeError(f"{name} is given both by position and by name")
    given = _INTEGERS.accept(call.iargs)
    values: list[Any] = []
    for index, name in reversed([*enumerate(names, 1)]):
        call, more = call.take_integers(index, name)
        values[:0] = more or ()
    if given and values and given != tuple(values):
        raise ArgumentError(f"the IArgs are {list(given)}, but the inputs give {values}")
    return call._replace(iargs=()), given or tuple(values)


def squeeze_call(call: RawCall) -> RawCall:
    """Return the call with ND4J's axes by name, less those that are known not to have size 1."""
    if not call.inputs or not (call.iargs or call.inputs[1:]):
        return call
    call, axes = _integers(call, "axes")
    shape = call.inputs[0].shape
    sizes = [(axis, shape[counted(axis, len(shape))]) for axis in axes]
    kept = [axis for axis, n in sizes if n == 1 or not isinstance(n, int)]
    return call._replace(named={**call.named, "axes": kept or "none"}) if axes else call


def slice_call(call: RawCall) -> RawCall:
    """Return the call with ND4J's begins and sizes as starts and ends."""
    if not call.inputs or not (call.iargs or call.inputs[1:]):
        return call
    call, given = _integers(call, "starts", "ends")
    shape = call.inputs[0].shape
    if len(given) != 2 * len(shape):
        raise ArgumentError(f"there must be {len(shape)} begins and as many sizes, not {given}")
    starts, sizes = given[: len(shape)], given[len(shape) :]
    for n, start, size in zip(shape, starts, sizes, strict=True):
        if start < 0 or size < -1 or (isinstance(n, int) and start + max(size, 0) > n):
            raise ArgumentError(f"an axis of {n} has no slice of size {size} from {start}")
    ends = [_LARGEST if n < 0 else start + n for start, n in zip(starts, sizes, strict=True)]
    return call._replace(named={**call.named, "starts": starts, "ends": ends})


def unit_axes(shape: Shape) -> Shape | str:
    """Return the axes of size 1."""
    maybe = (axis for axis, n in enumerate(shape) if (n == 1) is not False)
    return tuple(axis for axis in maybe if known(shape[axis]) == 1) or "none"


def counted(axis: int, rank: int) -> int:
    """Return an axis counted from 0."""
    if not -rank <= axis < rank:
        raise ArgumentError(f"an axis must lie in [{-rank}, {rank}), but got {axis}")
    return axis % rank


def on_axes(values: Sequence[Any], axes: Sequence[int], rank: int, otherwise: Any) -> Shape:
    """Return a value for every axis, from those for some."""
    given = {counted(axis, rank): value for axis, value in zip(axes, values, strict=True)}
    if len(given) < len(axes):
        raise ArgumentError(f"the axes must not repeat, but they are {list(axes)}")
    return tuple(given.get(axis, otherwise) for axis in range(rank))


def pads_on_axes(paddings: Pairs, axes: Sequence[int], rank: int) -> Pairs:
    """Return the padding of every axis."""
    pads: Any = on_axes(paddings, axes, rank, (0, 0))
    return tuple(pads)


def reshaped(old: Shape, shape: Shape, copy_zeros: bool) -> Shape:
    """Return the shape with its -1 worked out."""
    sizes = list(shape)
    for axis, size in enumerate(shape if copy_zeros else ()):
        if axis < len(old):
            sizes[axis] = choose(size == 0, old[axis], size)
        else:
            require(size != 0, f"size {axis} is to be copied, but x has no such axis")
    unknown = [axis for axis, size in enumerate(shape) if (size == -1) is True]
    if len(unknown) > 1:
        raise ArgumentError(f"only one size can be -1, but shape is {list(shape)}")
    total, known = math.prod(old), math.prod(n for i, n in enumerate(sizes) if i not in unknown)
    problem = f"shape {list(shape)} cannot hold {total} elements"
    if unknown:
        require(known > 0, f"the -1 in {list(shape)} could be any size, since another is 0")
        require(total % known == 0, problem)
        sizes[unknown[0]] = total // known
    else:
        require(total == known, problem)
    return tuple(sizes)


def unsqueezed(shape: Shape, axes: Sequence[int]) -> Shape:
    """Return the shape with a 1 at each of the axes."""
    sizes, is_new = iter(shape), on_axes([True] * len(axes), axes, len(shape) + len(axes), False)
    return tuple(1 if new else next(sizes) for new in is_new)


def permutation(order: Sequence[int], rank: int) -> Shape:
    """Return the order counted from 0."""
    source = tuple(counted(axis, rank) for axis in order or range(rank)[::-1])
    if sorted(source) != list(range(rank)):
        raise ArgumentError(
            f"order must name each of the {rank} axes once, but it is {list(order)}"
        )
    return source


def picked(shape: Shape, axes: Sequence[int]) -> Shape:
    """Return the sizes of these axes."""
    return tuple(shape[axis] for axis in axes)


def inverse(order: Sequence[int]) -> Shape:
    """Return the order that undoes this one."""
    return tuple(map(order.index, range(len(order))))


def _goes_forward(step: Dim) -> bool:
    # A step of 0 is refused, so either order with 0 settles it.
    return (step <= 0) is not True and bool(step >= 0)


def _from_start(index: Dim, n: Dim) -> Dim:
    # These two mean "to the end" whatever the size, which keeps a symbolic result simple.
    if isinstance(index, int) and abs(index) >= _LARGEST:
        return n if index > 0 else -1
    return choose(index < 0, index + n, index)


def first_cells(shape: Shape, starts: Shape, steps: Shape) -> Shape:
    """Return the cell that a slice starts at along each axis, if it takes any."""
    return tuple(
        minimum(maximum(_from_start(start, n), 0), n if _goes_forward(step) else n - 1)
        for n, start, step in zip(shape, starts, steps, strict=True)
    )


def _count(n: Dim, start: Dim, end: Dim, step: Dim, like_numpy: bool) -> Dim:
    low, high = _from_start(start, n), _from_start(end, n)
    if not _goes_forward(step):
        low, high, step = high + 1, (low if like_numpy else maximum(low, 0)) + 1, -step
    # The overlap of [low, high) with [0, n), in a form that gives equal counts one spelling.
    span = minimum(minimum(high - low, n - low), minimum(high, n))
    return (maximum(span, 0) + step - 1) // step


def sliced(
    shape: Shape,
    starts: Shape,
    ends: Shape,
    axes: Sequence[int],
    steps: Shape,
    is_index: Sequence[int],
    like_numpy: bool,
) -> Shape:
    """Return the shape of a slice."""
    sizes = list(shape)
    for start, end, axis, step, single in zip(starts, ends, axes, steps, is_index, strict=True):
        n = shape[axis]
        if single:
            problem = f"the index {start} is out of range for an axis of size {n}"
            require(all_of([n >= start + 1, n >= -start]), problem)
        sizes[axis] = 1 if single else _count(n, start, end, step, like_numpy)
    return tuple(sizes)


def joined(arrays: Sequence[Tensor], axis: int) -> Shape:
    """Return the shape of the arrays end to end."""
    first, *others = shapes = [array.shape or (1,) for array in arrays]
    for shape in others:
        agree = (m == n for at, (m, n) in enumerate(zip(first, shape, strict=False)) if at != axis)
        require(
            len(shape) == len(first) and all_of(agree),
            f"the shapes must match off the axis, but two are {list(first)} and {list(shape)}",
        )
    return (*first[:axis], sum(shape[axis] for shape in shapes), *first[axis + 1 :])


def padded(shape: Shape, pads: Pairs, mode: str) -> Shape:
    """Return the shape with its padding."""
    for n, ends in zip(shape, pads, strict=True):
        if mode != "constant" and (most := max(ends)):
            least = {"reflect": most + 1, "symmetric": most}.get(mode, 1)
            require(n >= least, f"an axis of {n} is too short to pad by {most} in mode {mode}")
    return tuple(n + sum(ends) for n, ends in zip(shape, pads, strict=True))


def untouched(axes: Sequence[int], rank: int) -> Shape:
    """Return the axes that are not among these, which may count from the end."""
    return tuple(axis for axis in range(rank) if axis not in axes and axis - rank not in axes)


def unpadded_axes(pads: Pairs) -> Shape:
    """Return the axes that get no padding."""
    return tuple(axis for axis, ends in enumerate(pads) if not any(ends))


def after_gaps(gaps: int, rank: int) -> list[int | None]:
    """Return every axis of a tensor, after some that it does not have."""
    return [*[None] * gaps, *range(rank)]


def unsliced(ops: Any, g: Any, x: Any, first: Shape, steps: Shape) -> Any:
    """Return g in the place that it was sliced from, amid zeros."""
    for axis, (n, start, step) in enumerate(zip(x.shape, first, steps, strict=True)):
        if step != 1:
            # The cells that were passed over read a zero, which is put after the others.
            count = g.shape[axis]
            cells = np.full(n, count)
            cells[start::step][:count] = range(count)
            g = ops.gather(ops.pad(g, [(0, 1)], axes=[axis]), cells, axis)
    axes = zip(x.shape, g.shape, first, steps, strict=True)
    return ops.pad(g, [(start, n - m - start) if step == 1 else 0 for n, m, start, step in axes])


def unpadded(ops: Any, g: Any, x: Any, pads: Pairs, mode: str) -> Any:
    """Return g with each cell of its padding added to the one that it copied."""
    if mode == "constant":
        return ops.slice(g, [ends[0] for ends in pads], [-ends[1] or _LARGEST for ends in pads])
    for axis, ends in enumerate(pads):
        if any(ends):
            # If the length is a symbol, this makes a graph's gradient wait for it.
            n = operator.index(x.shape[axis])
            like = ops.broadcast_to(False, (*g.shape[:axis], n, *g.shape[axis + 1 :]))
            g = ops.scatter_add(like, ops.pad(np.arange(n), [ends], mode=mode), g, axis)
    return g


def pieces(ops: Any, g: Any, arrays: Sequence[Any], axis: int) -> tuple[Any, ...]:
    """Return the part of g that each array became."""
    parts, start = [], 0
    for array in arrays:
        end = start + (array.shape[axis] if array.rank else 1)
        part = ops.slice(g, [start], [end], [axis])
        parts.append(part if array.rank else ops.squeeze(part, [0]))
        start = end
    return tuple(parts)


def swapped(items: Shape, first: int, second: int) -> Shape:
    """Return the items with two of them exchanged."""
    return tuple(items[{first: second, second: first}.get(at, at)] for at in range(len(items)))


def has_width_of(dtype: Any, other: Any) -> bool:
    """Return whether a dtype is a number as wide as the other."""
    return bool(dtype.kind != "b" and dtype.itemsize == other.itemsize)


def signed_like(dtype: Any) -> str:
    """Return the signed integer as wide as a dtype."""
    return f"int{8 * dtype.itemsize}"
