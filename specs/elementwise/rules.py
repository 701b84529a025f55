"""Rules of the elementwise ops."""

import math
import operator
from collections.abc import Sequence
from typing import Any

from opreg.shapes import Shape, Tensor, all_of, require
from opreg.spec import RawCall


def shape_from_input(call: RawCall) -> RawCall:
    """Return the call with ND4J's input 1, if it is there, as the argument `shape`."""
    call, shape = call.take_integers(1, "shape")
    return call if shape is None else call._replace(named={**call.named, "shape": shape})


def gelu_slope(ops: Any, x: Any, approximate: str) -> Any:
    """Return the derivative of gelu."""
    # Beyond 40 it is 0 or 1 in every dtype, and the powers of x could overflow.
    x = ops.minimum(ops.maximum(x, -40), 40)
    if approximate == "none":
        density = ops.exp(x * x / -2) / math.sqrt(2 * math.pi)
        # 1 + erf cancels in the lower tail, where gelu does not.
        tail = ops.minimum(x, -1)
        below = ops.where(x < -1, ops.gelu(tail) / tail, (1 + ops.erf(x / math.sqrt(2))) / 2)
        return below + x * density
    factor, cubic = math.sqrt(8 / math.pi), 0.044715 * x * x
    s = ops.sigmoid(factor * x * (1 + cubic))
    return s + x * s * (1 - s) * factor * (1 + 3 * cubic)


def over_square(ops: Any, a: Any, b: Any) -> Any:
    """Return a / (a * a + b * b), with no square that could leave the range."""
    unit = ops.maximum(abs(a), abs(b))
    a, b = a / unit, b / unit
    return a / (a * a + b * b) / unit


def gamma_slope(ops: Any, x: Any) -> Any:
    """Return digamma: Stirling's series ten steps further on, reflected if x is negative."""
    z = ops.where(x < 0, 1 - x, x)
    far, series = z + 10, 0.0
    for coefficient in (1 / 12, -691 / 32760, 1 / 132, -1 / 240, 1 / 252, -1 / 120, 1 / 12):
        series = (series + coefficient) / (far * far)
    steps = sum(1 / (z + k) for k in range(9, 0, -1)) + 1 / z
    offset = ops.where(x < 0, x - ops.rint(x), 0.5)
    mirror = ops.where(offset == 0, math.nan, math.pi / ops.tan(math.pi * offset))
    return ops.log(far) - 0.5 / far - series - steps - ops.where(x < 0, mirror, 0)


def one_shape(arrays: Sequence[Tensor]) -> Shape:
    """Return the shape that they all have."""
    first, *others = (array.shape for array in arrays)
    for shape in others:
        require(
            len(shape) == len(first) and all_of(map(operator.eq, shape, first)),
            f"the arrays must have one shape, but two have {list(first)} and {list(shape)}",
        )
    return first


def pairwise(ops: Any, op: str, arrays: Sequence[Any]) -> Any:
    """Return the arrays combined by a binary op, half against half."""
    if not (half := len(arrays) // 2):
        return arrays[0]
    return ops[op](pairwise(ops, op, arrays[:half]), pairwise(ops, op, arrays[half:]))
