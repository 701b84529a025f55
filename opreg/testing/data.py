"""Arrays to test with. They come from a seed, which keeps large ones cheap to draw."""

import math
from collections.abc import Callable

import numpy as np

from opreg.dtypes import Array, DType

Shape = tuple[int, ...]


def counting(shape: Shape, dtype: DType, rng: object = None) -> Array:
    """Return 1, 2, 3 and so on, starting again before any dtype would overflow."""
    return (np.arange(math.prod(shape)) % 11 + 1).astype(dtype).reshape(shape)


def counting_source(shape: Shape, dtype: DType) -> str:
    """Return Python that makes what `counting` does."""
    return f'(np.arange({math.prod(shape)}) % 11 + 1).astype("{dtype}").reshape({shape})'


def _ties(shape: Shape, dtype: DType, rng: np.random.Generator) -> Array:
    low, high = {"b": (0, 2), "u": (0, 3)}.get(dtype.kind, (-2, 3))
    return np.asarray(rng.integers(low, high, shape), dtype)


def _spread(shape: Shape, dtype: DType, rng: np.random.Generator) -> Array:
    if dtype.kind == "f":
        return np.asarray(rng.uniform(-2, 2, shape), dtype)
    low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return np.asarray(rng.integers(low, high, shape, dtype, endpoint=True))


def _large(shape: Shape, dtype: DType, rng: np.random.Generator) -> Array:
    """Return values that overflow a careless exp."""
    return np.asarray(rng.uniform(-120 * (dtype.kind in "fi"), 120, shape)).astype(dtype)


def indices(shape: Shape, dtype: DType, rng: np.random.Generator, length: int) -> Array:
    """Return integers that are in range as indices along an axis of this length."""
    return np.asarray(rng.integers(0, max(1, min(length, np.iinfo(dtype).max)), shape), dtype)


def _special(shape: Shape, dtype: DType, rng: np.random.Generator) -> Array:
    array = _spread(shape, dtype, rng)
    if dtype.kind != "b" and array.size:
        is_float = dtype.kind == "f"
        values = (
            [np.nan, np.inf, -np.inf, 0, -0.0, 1000]
            if is_float
            else [np.iinfo(dtype).min, np.iinfo(dtype).max, 1]
        )
        for choice in rng.permutation(len(values))[: rng.integers(1, len(values) + 1)]:
            array.flat[rng.integers(array.size)] = values[choice]
    return array


# The plainest first: Hypothesis shrinks a failure toward it.
FILLERS: tuple[Callable[[Shape, DType, np.random.Generator], Array], ...] = (
    counting,
    _ties,
    _spread,
    _large,
    _special,
)
