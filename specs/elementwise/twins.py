"""The elementwise ops in NumPy. Where NumPy differs on integers, Python's own do the work."""

import builtins
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from opreg.dtypes import Array, DType

_PI = 4 * np.arctan(np.longdouble(1))
_EVEN = np.arange(2, 16, 2)
_BERNOULLI = np.array([1, -1, 1, -1, 5, -691, 7], np.longdouble) / [6, 30, 42, 30, 66, 2730, 6]


def add(x: Array, y: Array) -> Any:
    return np.add(x, y)


def multiply(x: Array, y: Array) -> Any:
    return np.multiply(x, y)


def maximum(x: Array, y: Array) -> Any:
    return np.maximum(x, y)


def minimum(x: Array, y: Array) -> Any:
    return np.minimum(x, y)


def greater(x: Array, y: Array) -> Any:
    return np.greater(x, y)


def greater_equal(x: Array, y: Array) -> Any:
    return np.greater_equal(x, y)


def equals(x: Array, y: Array) -> Any:
    return np.equal(x, y)


def not_equals(x: Array, y: Array) -> Any:
    return np.not_equal(x, y)


def abs(x: Array) -> Any:
    return np.abs(x)


def sign(x: Array) -> Any:
    return np.sign(x)


def log(x: Array) -> Any:
    return np.log(x)


def where(condition: Array, x: Array, y: Array) -> Any:
    return np.where(condition, x, y)


def broadcast_to(x: Array, shape: tuple[int, ...]) -> Any:
    return np.broadcast_to(x, shape)


def subtract(x: Array, y: Array) -> Any:
    return x != y if x.dtype == bool else np.subtract(x, y)


def _each(function: Callable[..., int], dtype: DType, *operands: Array) -> Array:
    """Apply the function to Python numbers, and wrap its results into the dtype."""
    arrays = np.broadcast_arrays(*operands)
    items = zip(*(array.ravel().tolist() for array in arrays), strict=True)
    wrapped = np.array([function(*item) % 2**64 for item in items], np.uint64)
    return wrapped.astype(dtype).reshape(arrays[0].shape)


def _truncated_quotient(a: int, b: int) -> int:
    return builtins.abs(a) // builtins.abs(b) * (1 if (a < 0) == (b < 0) else -1)


def divide(x: Array, y: Array) -> Any:
    return x / y if x.dtype.kind == "f" else _each(_truncated_quotient, x.dtype, x, y)


def _integer_power(a: int, b: int) -> int:
    if b >= 0:
        return pow(a, b, 2**64)
    return _truncated_quotient(1, a ** (2 + b % 2))  # only the sign of a power of -1 survives


def Pow(x: Array, y: Array) -> Any:
    if x.dtype.kind != "f":
        return _each(_integer_power, x.dtype, x, y)
    # Whole arrays, because for a single exponent of 0.5 NumPy takes sqrt, which differs at -inf.
    bases, exponents = (a.ravel() for a in np.broadcast_arrays(x, y))
    powers = np.float_power(bases, exponents)
    return powers.reshape(np.broadcast_shapes(x.shape, y.shape))


def cast(x: Array, dtype: DType) -> Array:
    if x.dtype.kind != "f" or dtype.kind not in "iu":
        return x.astype(dtype)
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    return _each(lambda v: 0 if math.isnan(v) else int(min(max(v, low), high)), dtype, x)


def biasadd(x: Array, bias: Array, channels_first: bool) -> Any:
    return x + bias.reshape(-1, *[1] * (x.ndim - 2)) if channels_first else x + bias


def relu(x: Array, floor: float) -> Any:
    return np.maximum(x, floor)


def relu6(x: Array, floor: float) -> Any:
    return np.minimum(np.maximum(x, floor), 6)


def lrelu(x: Array, slope: float) -> Any:
    return np.where(x < 0, slope * x, x)


def sigmoid(x: Array) -> Any:
    return np.exp(np.minimum(x, 0)) / (1 + np.exp(-np.abs(x)))


def tanh(x: Array) -> Any:
    return np.tanh(x)


def exp(x: Array) -> Any:
    return np.exp(x)


def sqrt(x: Array) -> Any:
    return np.sqrt(x)


def erf(x: Array) -> Any:
    return np.vectorize(math.erf, "d")(x)


def gelu(x: Array, approximate: str) -> Any:
    if approximate == "tanh":  # 1 + tanh(u) is 2 sigmoid(2u)
        return x * sigmoid(2 * math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))
    return x * (np.vectorize(math.erfc, "d")(-x / math.sqrt(2)) / 2)


def hard_sigmoid(x: Array, slope: float, offset: float) -> Any:
    return np.clip(slope * x + offset, 0, 1)


def hard_swish(x: Array) -> Any:
    return x * (np.clip(x + 3, 0, 6) / 6)


def negative(x: Array) -> Any:
    return np.negative(x)


def reciprocal(x: Array) -> Any:
    return np.reciprocal(x)


def rsqrt(x: Array) -> Any:
    return 1 / np.sqrt(x)


def sin(x: Array) -> Any:
    return np.sin(x)


def cos(x: Array) -> Any:
    return np.cos(x)


def tan(x: Array) -> Any:
    return np.tan(x)


def sinh(x: Array) -> Any:
    return np.sinh(x)


def cosh(x: Array) -> Any:
    return np.cosh(x)


def arcsin(x: Array) -> Any:
    return np.arcsin(x)


def arccos(x: Array) -> Any:
    return np.arccos(x)


def arctan(x: Array) -> Any:
    return np.arctan(x)


def arcsinh(x: Array) -> Any:
    return np.arcsinh(x)


def arccosh(x: Array) -> Any:
    return np.arccosh(x)


def arctanh(x: Array) -> Any:
    return np.arctanh(x)


def expm1(x: Array) -> Any:
    return np.expm1(x)


def Log1p(x: Array) -> Any:
    return np.log1p(x)


def Floor(x: Array) -> Any:
    return np.floor(x)


def ceil(x: Array) -> Any:
    return np.ceil(x)


def trunc(x: Array) -> Any:
    return np.trunc(x)


def rint(x: Array) -> Any:
    return np.rint(x)


def isnan(x: Array) -> Any:
    return np.isnan(x)


def isinf(x: Array) -> Any:
    return np.isinf(x)


def isfinite(x: Array) -> Any:
    return np.isfinite(x)


def square(x: Array) -> Any:
    return np.square(x)


def identity(x: Array) -> Any:
    return x


def stop_gradient(x: Array) -> Any:
    return x


def boolean_not(x: Array) -> Any:
    return np.logical_not(x)


def toggle_bits(x: Array) -> Any:
    return np.invert(x)


def boolean_and(x: Array, y: Array) -> Any:
    return np.logical_and(x, y)


def bitwise_and(x: Array, y: Array) -> Any:
    return np.bitwise_and(x, y)


def boolean_or(x: Array, y: Array) -> Any:
    return np.logical_or(x, y)


def bitwise_or(x: Array, y: Array) -> Any:
    return np.bitwise_or(x, y)


def boolean_xor(x: Array, y: Array) -> Any:
    return np.logical_xor(x, y)


def bitwise_xor(x: Array, y: Array) -> Any:
    return np.bitwise_xor(x, y)


def less(x: Array, y: Array) -> Any:
    return np.less(x, y)


def less_equal(x: Array, y: Array) -> Any:
    return np.less_equal(x, y)


def floordiv(x: Array, y: Array) -> Any:
    return x // y if x.dtype.kind == "f" else _each(operator.floordiv, x.dtype, x, y)


def floormod(x: Array, y: Array) -> Any:
    return x % y if x.dtype.kind == "f" else _each(operator.mod, x.dtype, x, y)


def tf_atan2(x: Array, y: Array) -> Any:
    return np.arctan2(x, y)


def cube(x: Array) -> Any:
    return x**3


def clipbyvalue(x: Array, low: float, high: float) -> Any:
    return np.clip(x, low, high)


def _far_out(x: Array) -> tuple[Any, ...]:
    """Return 14 steps from x or its reflection, the next one, and the reflection's angle.

    That far out, and in extended precision, a few terms of Stirling's series are enough.
    """
    wide = x.astype(np.longdouble)
    z = np.where(wide < 0, 1 - wide, wide)
    return z[..., None] - np.arange(0.0, -14, -1), z + 14, _PI * (wide - np.rint(wide))


def lgamma(x: Array) -> Any:
    steps, z, angle = _far_out(x)
    series = np.polyval((_BERNOULLI / _EVEN / (_EVEN - 1))[::-1], 1 / (z * z)) / z
    y = z * (np.log(z) - 1) + np.log(2 * _PI / z) / 2 + series - np.log(np.abs(steps.prod(-1)))
    y = np.where(x < 0, np.log(_PI / np.abs(np.sin(angle))) - y, y)
    return np.where(np.isinf(x), np.inf, y).astype(float)


def digamma(x: Array) -> Any:
    steps, z, angle = _far_out(x)
    series = np.polyval((_BERNOULLI / _EVEN)[::-1], 1 / (z * z)) / (z * z)
    y = np.log(z) - 1 / (2 * z) - series - (1 / steps).sum(-1)
    return np.where(x < 0, np.where(angle == 0, np.nan, y - _PI / np.tan(angle)), y).astype(float)


def _remainder(a: int, b: int) -> int:
    return builtins.abs(a) % builtins.abs(b) * (-1 if a < 0 else 1)


def mod(x: Array, y: Array) -> Any:
    return x % y if x.dtype.kind == "f" else _each(_remainder, x.dtype, x, y)


def realdiv(x: Array, y: Array) -> Any:
    return x / y


def divide_no_nan(x: Array, y: Array) -> Any:
    return np.where(y == 0, 0, x / y)


def truncatediv(x: Array, y: Array) -> Any:
    return np.trunc(x / y) if x.dtype.kind == "f" else divide(x, y)


def reversedivide(x: Array, y: Array) -> Any:
    return divide(y, x)


def reversesubtract(x: Array, y: Array) -> Any:
    return np.subtract(y, x)


def squaredsubtract(x: Array, y: Array) -> Any:
    return np.square(np.subtract(x, y))


def assign(x: Array, y: Array) -> Any:
    return np.broadcast_arrays(x, y)[1]


def shift_bits(x: Array, y: Array) -> Any:
    return np.left_shift(x, y)


def rshift_bits(x: Array, y: Array) -> Any:
    return np.right_shift(x, y)


def select(condition: Array, x: Array, y: Array) -> Any:
    z = y.copy()
    z[condition] = x[condition]
    return z


def mergeadd(arrays: tuple[Array, ...]) -> Any:
    return np.sum(arrays, 0, arrays[0].dtype)


def mergemax(arrays: tuple[Array, ...]) -> Any:
    return np.max(arrays, 0)


def mergeavg(arrays: tuple[Array, ...]) -> Any:
    return np.mean(arrays, 0)


def erfc(x: Array) -> Any:
    return np.vectorize(math.erfc, "d")(x)
