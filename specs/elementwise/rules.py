"""Rules of the elementwise ops."""

import math
from typing import Any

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
