"""The random ops in NumPy. docs/training.md says how words become values."""

import math
from typing import Any

import numpy as np

from opreg.dtypes import Array, DType

Sizes = tuple[int, ...]


def _halves(number: Any) -> tuple[Any, Any]:
    return number & 0xFFFFFFFF, number >> 32 & 0xFFFFFFFF


def _words(count: int, seed: int, step: int) -> Any:
    """Return the start of Philox4x32-10's stream."""
    blocks = np.arange(count // 4 + 1, dtype=np.uint64)
    a, b, c, d = *_halves(blocks), *(np.full_like(blocks, half) for half in _halves(step))
    first, second = _halves(seed)
    for _ in range(10):
        (low_a, high_a), (low_c, high_c) = _halves(a * 0xD2511F53), _halves(c * 0xCD9E8D57)
        a, b, c, d = high_c ^ b ^ first, low_c, high_a ^ d ^ second, low_a
        first, second = (first + 0x9E3779B9) % 2**32, (second + 0xBB67AE85) % 2**32
    return np.stack([a, b, c, d], 1).ravel()[:count]


def _fractions(count: int, seed: int, step: int, dtype: DType) -> Any:
    if dtype != "float64":
        return (_words(count, seed, step) >> 8) / 2**24
    words = _words(2 * count, seed, step)
    return (words[::2] << 20 | words[1::2] >> 12) / 2**52


def random_uniform(
    shape: Sizes, low: float, high: float, top: float, seed: int, step: int, dtype: DType
) -> Any:
    fractions = _fractions(math.prod(shape), seed, step, dtype).reshape(shape)
    return np.minimum(low + fractions * (high - low), top)


def random_normal(
    shape: Sizes, mean: float, deviation: float, seed: int, step: int, dtype: DType
) -> Any:
    fractions = _fractions(math.prod(shape) + 2 & -2, seed, step, dtype)
    points = np.sqrt(-2 * np.log1p(-fractions[::2])) * np.exp(2j * np.pi * fractions[1::2])
    return mean + deviation * points.view(float)[: math.prod(shape)].reshape(shape)


def random_bernoulli(shape: Sizes, probability: float, seed: int, step: int, dtype: DType) -> Any:
    fractions = _fractions(math.prod(shape), seed, step, np.dtype("float32"))
    return (fractions < probability).reshape(shape).astype(dtype)


def dropout(x: Array, keep: float, seed: int, step: int) -> Any:
    return np.where(random_bernoulli(x.shape, keep, seed, step, np.dtype(bool)), x / keep, 0)


def noise(like: Array, distribution: str) -> Any:
    return getattr(np.random.default_rng(), distribution)(size=like.shape)
