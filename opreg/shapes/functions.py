"""The functions that any spec's expressions may call."""

import math
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

from opreg.dtypes import BY_NAME, DType, is_float
from opreg.shapes.dims import (
    Condition,
    Dim,
    Shape,
    all_of,
    any_of,
    ceil,
    choose,
    floor,
    follows,
    known,
    maximum,
    minimum,
    require,
    show_shape,
)
from opreg.shapes.interpreter import check_length
from opreg.shapes.sliding import margins, padding_before, windows


def broadcast(a: Shape, b: Shape) -> Shape:
    """Return the shape that both broadcast to, by NumPy's rule.

    >>> broadcast((4, 1), (3,))
    (4, 3)
    """
    message = f"shapes {show_shape(a)} and {show_shape(b)} do not broadcast together"
    dims = []
    for m, n in zip_longest(reversed(a), reversed(b), fillvalue=1):
        require(any_of([m == n, m == 1, n == 1]), message)
        # A dim that is known not to be 1 is the answer, whatever the other turns out to be.
        if (n == 1) is True or (m == n) is True:
            dims.append(m)
        else:
            dims.append(n if (n != 1) is True else choose(m == 1, n, m))
        follows(dims[-1] >= 0)
    return tuple(reversed(dims))


def broadcasts_to(shape: Shape, target: Shape) -> Condition:
    """Return whether the shape can be stretched to the target, aligned on the right."""
    aligned = zip(reversed(shape), reversed(target), strict=False)
    return len(shape) <= len(target) and all_of(any_of([m == n, m == 1]) for m, n in aligned)


def reduce(shape: Shape, axes: Sequence[int], keep_dims: bool) -> Shape:
    """Return the shape without the axes (counted from 0), or with 1 in their places.

    >>> reduce((2, 3, 4), [1], False), reduce((2, 3, 4), [1], True)
    ((2, 4), (2, 1, 4))
    """
    if keep_dims:
        return tuple(1 if axis in axes else dim for axis, dim in enumerate(shape))
    return tuple(dim for axis, dim in enumerate(shape) if axis not in axes)


def other_axes(rank: int, axes: Sequence[int]) -> Shape:
    """Return the axes, counted from 0, that are not among these."""
    check_length(rank)
    return tuple(axis for axis in range(rank) if axis not in axes)


def kept_axes(rank: int, axes: Sequence[int], keep_dims: bool) -> Shape:
    """Return where the other axes lie after a reduction."""
    return other_axes(rank, axes) if keep_dims else other_axes(rank - len(axes), ())


def moved_last(rank: int, axes: Sequence[int]) -> tuple[int, ...]:
    """Return where these axes lie once axis 1 has been moved to the end."""
    return tuple((0, rank - 1, *range(1, rank - 1))[axis] for axis in axes)


def floating(dtype: DType) -> DType:
    """Return a float dtype as it is, and float32 for any other."""
    return dtype if is_float(dtype) else BY_NAME["float32"]


def _length(items: Sequence[Any]) -> int:
    return len(items)


def _product(dims: Shape) -> Dim:
    return math.prod(dims)


def _total(dims: Shape) -> Dim:
    return sum(dims)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "broadcast": broadcast,
    "broadcasts_to": broadcasts_to,
    "ceil": ceil,
    "floating": floating,
    "floor": floor,
    "kept_axes": kept_axes,
    "known": known,
    "len": _length,
    "margins": margins,
    "max": maximum,
    "min": minimum,
    "moved_last": moved_last,
    "other_axes": other_axes,
    "padding_before": padding_before,
    "prod": _product,
    "reduce": reduce,
    "sum": _total,
    "windows": windows,
}
