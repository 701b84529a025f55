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
    if approximate == "none":
        density = ops.exp(x * x / -2) / math.sqrt(2 * math.pi)
        return (1 + ops.erf(x / math.sqrt(2))) / 2 + x * density
    factor, cubic = math.sqrt(8 / math.pi), 0.044715 * x * x
    s = ops.sigmoid(factor * x * (1 + cubic))
    return s + x * s * (1 - s) * factor * (1 + 3 * cubic)
