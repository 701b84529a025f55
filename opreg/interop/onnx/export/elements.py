"""How the built-in kernels that work element by element are written, where no claim says."""

import math
from typing import Any

import numpy as np

from opreg.dtypes import BY_NAME, is_float

_ERF, _TANH = math.sqrt(0.5), math.sqrt(2 / math.pi)


def cast(onnx: Any, x: Any, made: Any) -> Any:
    return onnx.cast(x, made.dtype)


def bitcast(onnx: Any, x: Any, made: Any) -> Any:
    is_whole = x.dtype.kind in "iu" and made.dtype.kind in "iu"
    return (
        onnx.cast(x, made.dtype) if is_whole and x.dtype.itemsize == made.dtype.itemsize else None
    )


def broadcast_to(onnx: Any, x: Any, shape: Any, made: Any) -> Any:
    return onnx.node("Expand", x, onnx.tensor(shape), like=made)


def noise(onnx: Any, like: Any, distribution: str) -> Any:
    return onnx.node(f"Random{distribution.capitalize()}Like", like)


def where(onnx: Any, condition: Any, x: Any, y: Any, made: Any) -> Any:
    test = onnx.cast(condition, BY_NAME["bool"])
    if made.dtype == "bool":  # which runtimes seldom have a kernel for
        return test & x | ~test & y
    return onnx.node("Where", test, x, y, like=made)


def Pow(onnx: Any, x: Any, y: Any, made: Any) -> Any:
    return onnx.node("Pow", x, y, like=made)


def maximum(onnx: Any, x: Any, y: Any, made: Any) -> Any:
    return onnx.node("Max", x, y, like=made)


def minimum(onnx: Any, x: Any, y: Any, made: Any) -> Any:
    return onnx.node("Min", x, y, like=made)


def negative(onnx: Any, x: Any) -> Any:
    return onnx.node("Neg", x)


def not_equals(ops: Any, x: Any, y: Any) -> Any:
    return ~ops.equals(x, y)


def isinf(onnx: Any, x: Any, made: Any) -> Any:
    return onnx.node("IsInf", x, like=made)


def isfinite(ops: Any, x: Any) -> Any:
    return ~(ops.isinf(x) | ops.isnan(x))


def rsqrt(ops: Any, x: Any) -> Any:
    return ops.reciprocal(ops.sqrt(x))


def trunc(ops: Any, x: Any) -> Any:
    return ops.where(x < 0, ops.ceil(x), ops.Floor(x))


def relu(onnx: Any, ops: Any, x: Any, floor: Any) -> Any:
    return None if (floor == 0) is True else ops.maximum(x, onnx.tensor(floor, x.dtype))


def relu6(onnx: Any, x: Any, floor: Any) -> Any:
    return onnx.node("Clip", x, onnx.tensor(floor, x.dtype), onnx.tensor(6, x.dtype))


def gelu(ops: Any, x: Any, approximate: str) -> Any:
    if approximate == "tanh":
        return x * (ops.tanh((x + x * x * x * 0.044715) * _TANH) + 1) * 0.5
    return x * (ops.erf(x * _ERF) + 1) * 0.5


def erfc(ops: Any, x: Any) -> Any:
    """From 2 on, where the difference would lose its digits, it is a continued fraction."""
    far = fraction = ops.maximum(x, 2)
    for n in range(24, 0, -1):
        fraction = far + n / 2 / fraction
    return ops.where(x > 2, ops.exp(-far * far) / fraction / math.sqrt(math.pi), 1 - ops.erf(x))


def Log1p(ops: Any, x: Any) -> Any:
    """Dividing by what 1 + x really added to 1 undoes its rounding."""
    total = x + 1
    near = ops.where(total == 1, x, ops.log(total) * (x / (total - 1)))
    return ops.where(abs(x) < 0.5, near, ops.log(total))


def expm1(ops: Any, x: Any) -> Any:
    half = ops.tanh(x * 0.5)
    return ops.where(abs(x) < 0.5, half * 2 / (1 - half), ops.exp(x) - 1)


def lgamma(ops: Any, x: Any) -> Any:
    """Stirling's series at 8 more, and the reflection formula below a half."""
    wide = x.astype("float64")
    z = ops.where(wide < 0.5, 1 - wide, wide)
    far, series = z + 8, 0.0
    for term in (1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12):
        series = series / (far * far) + term
    logs = (far - 0.5) * ops.log(far) - far + math.log(2 * math.pi) / 2 + series / far
    logs = logs - sum(ops.log(z + n) for n in range(8))
    sine = abs(ops.sin((wide - ops.Floor(wide)) * math.pi))
    return ops.where(wide < 0.5, math.log(math.pi) - ops.log(sine) - logs, logs)


def tf_atan2(ops: Any, x: Any, y: Any) -> Any:
    """A reciprocal shows the sign of a zero."""
    angle = ops.where(x == 0, x, ops.arctan(x / y))
    behind = ops.where((x < 0) | (1 / x < 0), angle - math.pi, angle + math.pi)
    return ops.where((y < 0) | (1 / y < 0), behind, angle)


def _truncated(onnx: Any, x: Any, y: Any, made: Any) -> tuple[Any, Any]:
    """Return what division toward zero leaves, and where the floor is one less than that."""
    rest = onnx.node("Mod", x, y, like=made, fmod=1) if is_float(x.dtype) else x - x / y * y
    return rest, (rest != 0) & ((rest < 0) ^ (y < 0))


def floormod(onnx: Any, ops: Any, x: Any, y: Any, made: Any) -> Any:
    if not is_float(x.dtype):
        return onnx.node("Mod", x, y, like=made)
    rest, is_over = _truncated(onnx, x, y, made)
    return ops.where(is_over, rest + y, rest)


def floordiv(onnx: Any, ops: Any, x: Any, y: Any, made: Any) -> Any:
    rest, is_over = _truncated(onnx, x, y, made)
    whole = ops.where(y == 0, x / y, ops.rint((x - rest) / y)) if is_float(x.dtype) else x / y
    return whole - is_over.astype(x.dtype)


def _shifted(onnx: Any, x: Any, y: Any, made: Any, direction: str) -> Any:
    wide = [each.astype("uint64") for each in (x, y)]
    moved = onnx.node("BitShift", *wide, like=made.shape, direction=direction).astype(x.dtype)
    count = y.astype("int64")
    return onnx.ops.where(
        (count >= 0) & (count < 8 * x.dtype.itemsize), moved, np.zeros((), x.dtype)
    )


def shift_bits(onnx: Any, x: Any, y: Any, made: Any) -> Any:
    return _shifted(onnx, x, y, made, "LEFT")


def rshift_bits(onnx: Any, ops: Any, x: Any, y: Any, made: Any) -> Any:
    if x.dtype.kind == "u":
        return _shifted(onnx, x, y, made, "RIGHT")
    moved = _shifted(onnx, ops.where(x < 0, ~x, x), y, made, "RIGHT")
    return ops.where(x < 0, ~moved, moved)
