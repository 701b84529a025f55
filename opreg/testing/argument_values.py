"""Hypothesis strategies for the value of one argument."""

import math
from collections.abc import Sequence
from typing import Any

from hypothesis import strategies as st

from opreg.dtypes import BY_NAME
from opreg.spec.arguments import Argument


def depends_on_rank(argument: Argument) -> bool:
    """Return whether the argument can be drawn only once the first input's rank is known."""
    return argument.kind in ("axis", "axes", "ints", "pairs", "reals") and not argument.length


def values(argument: Argument, floats: bool, texts: Sequence[str]) -> st.SearchStrategy[Any]:
    """Return a strategy for values in the argument's range; None leaves it out.

    A list that has a `length` gets one value for all its items. `floats` says whether an argument
    that must fit a tensor's dtype may have a fraction. A text is one of `texts`, if there are any.
    """
    left_out = [] if argument.required else [st.none()]
    match argument.kind:
        case "pair" | "ints" | "pairs" | "reals" | "flag" if argument.otherwise:
            return st.none()
        case "int":
            return st.one_of(_integers(argument, 5), *left_out, _integers(argument, 17))
        case "pair":
            return st.one_of(*left_out, st.tuples(_integers(argument, 3), _integers(argument, 4)))
        case "ints" | "pairs":
            return _integers(argument, 2)
        case "real" | "reals":
            return st.one_of(*left_out, st.sampled_from(_reals(argument, floats)))
        case "text":
            return st.one_of(*left_out, st.sampled_from(texts or ["a", "", "two words", "é%s"]))
        case "flag":
            return st.one_of(st.booleans(), *left_out * argument.optional)
        case _:
            choices = st.sampled_from(argument.enum or list(BY_NAME))
            return st.one_of(choices, *left_out * argument.optional)


def values_by_rank(argument: Argument, rank: int, shape: list[int]) -> st.SearchStrategy[Any]:
    """Return a strategy for axes, or for a list that may be a shape or a permutation."""
    axis = st.integers(-rank, rank - 1) if rank else st.just(0)
    if argument.kind == "axis":
        return st.one_of(axis, *[st.none()] * argument.optional)
    if argument.kind == "axes":
        return st.lists(axis, max_size=rank)
    if argument.kind == "pairs":
        return lists(argument, rank)
    left_out = [] if argument.required else [st.none()]
    if argument.kind == "reals":
        return st.one_of(*left_out, *(lists(argument, length) for length in (rank, *range(5))))
    per_axis = st.lists(_integers(argument, 5), min_size=rank, max_size=rank)
    options = (st.just(shape), st.permutations(range(rank)), per_axis)
    return st.one_of(*left_out, *options, st.lists(axis, max_size=2, unique=True))


def lists(argument: Argument, length: int) -> st.SearchStrategy[Any]:
    """Return a strategy for a list of this many small numbers, or pairs of them."""
    is_real = argument.kind == "reals"
    item: Any = st.sampled_from(_reals(argument, True)) if is_real else _integers(argument, 3)
    items = st.tuples(item, item) if argument.kind == "pairs" else item
    return st.lists(items, min_size=length, max_size=length)


def _range(argument: Argument) -> tuple[float, float]:
    low = -math.inf if argument.min is None else argument.min
    return low, math.inf if argument.max is None else argument.max


def _integers(argument: Argument, count: int) -> st.SearchStrategy[int]:
    """Return a strategy for the few values in range that are nearest to 0."""
    low, high = _range(argument)
    start = math.ceil(max(low, min(-(count // 2), high - count + 1)))
    return st.integers(start, math.floor(min(high, start + count - 1)))


def _reals(argument: Argument, floats: bool) -> list[float]:
    low, high = _range(argument)
    options = [0.5, 2.0, -1.5, 1.0, 0.0] if floats or not argument.type else [1.0, 0.0, 3.0]
    nearby = [low + 1, high - 1, (low + high) / 2]
    inside = [value for value in options if low <= value <= high]
    return inside or [value for value in nearby if low <= value <= high and math.isfinite(value)]
