"""Arrays to test with. They come from a seed, which keeps large ones cheap to draw."""

import math
from collections.abc import Callable
from typing import Literal

import numpy as np

from opreg.dtypes import Array, DType, is_float, kind_of
from opreg.testing.floats import USUAL, limits

Shape = tuple[int, ...]
Zone = Literal["least", "most", "any"]
ZONES: tuple[Zone, ...] = ("least", "most", "any")
Filler = Callable[[Shape, DType, np.random.Generator], Array]


def counting(shape: Shape, dtype: DType, rng: object = None) -> Array:
    """Return 1, 2, 3 and so on, starting again before any dtype would overflow."""
    return (np.arange(math.prod(shape)) % 11 + 1).astype(dtype).reshape(shape)


def counting_source(shape: Shape, dtype: DType) -> str:
    """Return Python that makes what `counting` does."""
    return f'(np.arange({math.prod(shape)}) % 11 + 1).astype("{dtype}").reshape({shape})'


def indices(shape: Shape, dtype: DType, rng: np.random.Generator, length: int) -> Array:
    """Return integers that are in range as indices along an axis of this length."""
    return np.asarray(rng.integers(0, max(1, min(length, np.iinfo(dtype).max)), shape), dtype)


def _ends(dtype: DType) -> tuple[int, int]:
    return (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)


def _signed(sizes: Array, dtype: DType, rng: np.random.Generator) -> Array:
    """Give them random signs, or at times none, which suits a logarithm and makes a sum grow."""
    signs = [-1, 1] if kind_of(dtype) in "fi" and rng.random() < 0.7 else [1]
    most = limits(dtype).greatest if is_float(dtype) else _ends(dtype)[1]
    return np.asarray(np.minimum(sizes, most) * rng.choice(signs, np.shape(sizes))).astype(dtype)


def _ties(shape: Shape, dtype: DType, rng: np.random.Generator) -> Array:
    """Return few values, many times over. Among floats are halves, and zeros of both signs."""
    return _signed(rng.integers(0, 6, shape) / 2, dtype, rng)


def near_ties(shape: Shape, dtype: DType, rng: np.random.Generator) -> Array:
    """Return values just beside the halves and whole numbers, where a rounding changes."""
    offsets = 10 ** rng.uniform(-7, -2, shape) * rng.choice([-1, 1], shape)
    return _signed(rng.integers(1, 6, shape) / 2 + offsets, dtype, rng)


def _spread(shape: Shape, dtype: DType, rng: np.random.Generator) -> Array:
    if is_float(dtype):
        return np.asarray(rng.uniform(-2, 2, shape), dtype)
    return np.asarray(rng.integers(*_ends(dtype), shape, dtype, endpoint=True))


def large(shape: Shape, dtype: DType, rng: np.random.Generator) -> Array:
    """Return values around those that overflow a careless exp."""
    return _signed(rng.uniform(0, 120, shape), dtype, rng)


def magnitudes(shape: Shape, dtype: DType, rng: np.random.Generator) -> Array:
    """Return values that are spread evenly in exponent."""
    return _signed(USUAL ** rng.uniform(-1 if is_float(dtype) else 0, 1, shape), dtype, rng)


def clustered(shape: Shape, dtype: DType, rng: np.random.Generator) -> Array:
    """Return values of one size, which may be so close that their differences cancel."""
    centre, width = USUAL ** rng.uniform(-0.9, 1), rng.choice([0.5, 1e-3])
    return _signed(centre * (1 - width * rng.random(shape)), dtype, rng)


def extremes(
    shape: Shape, dtype: DType, rng: np.random.Generator, span: tuple[float, float], zone: Zone
) -> Array:
    """Return floats in the span: from one of its ends, or from a stretch or the whole of it."""
    least, most = np.log2(span)
    centre = {"least": least, "most": most, "any": rng.uniform(least, most)}[zone]
    reach = rng.choice([2, 12, most - least if zone == "any" else 30])
    low, high = max(centre - reach, least), min(centre + reach, most)
    with np.errstate(over="ignore"):
        return _signed(np.minimum(2 ** rng.uniform(low, high, shape), span[1]), dtype, rng)


def special(shape: Shape, dtype: DType, rng: np.random.Generator) -> Array:
    """Return values among which are NaN, infinities and zeros, or the ends of an integer type."""
    array = _spread(shape, dtype, rng)
    values: list[float] = [np.nan, np.inf, -np.inf, 0, -0.0, 1000]
    if not is_float(dtype):
        low, high = _ends(dtype)
        values = [low, high, low + 1, high - 1, 0, 1, max(low, -1)]
    if array.size:
        # A few, so that most results stay finite; or so many that they meet each other.
        count = rng.integers(1, len(values) + 1) if rng.random() < 0.6 else 2 * array.size
        chosen = rng.permutation(np.array(values, dtype))
        array.flat[rng.integers(array.size, size=count)] = np.resize(chosen, count)
    return array


def within(array: Array, span: tuple[float, float]) -> Array:
    """Return the floats with each finite magnitude but 0 brought into the span."""
    values = array.astype(float)
    inside = np.copysign(np.clip(abs(values), *span), values)
    return np.where(np.isfinite(values) & (values != 0), inside, values).astype(array.dtype)


# The plainest first: Hypothesis shrinks a failure toward it.
FILLERS: tuple[Filler, ...] = (counting, _ties, _spread, large, magnitudes, clustered, special)
