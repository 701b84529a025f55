"""Puts back together a leaky ReLU that is spelled out, so that a convolution can apply it.

TensorFlow's is imported that way, for the sake of its gradient at 0.
"""

import math

from opreg.dtypes import is_float
from opreg.graph.trace import Call, Trace, Value


def recognise_leaky_relu(trace: Trace) -> None:
    """It is where(x > 0, x, x * slope). A positive, finite slope keeps each zero as it is."""

    def recognise(call: Call) -> Value | None:
        if call.op != "where":
            return None
        condition, x, scaled = call.reads()
        bound, slope = _number(condition, "greater", x), _number(scaled, "multiply", x)
        if is_float(x.dtype) and bound == 0 and 0 < slope < math.inf:
            return trace.apply("lrelu", x, slope)
        return None

    trace.rewrite(recognise)


def _number(value: Value, op: str, x: Value) -> float:
    """Return c if the value is op(x, c) for a fixed scalar of x's dtype, or else NaN."""
    if call := value.made_by(op):
        first, c = call.reads()
        if first is x and c.key and (c.shape, c.dtype) == ((), x.dtype):
            return float(c.data())
    return math.nan
