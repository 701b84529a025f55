"""Puts back together the ops that exporters spell out."""

import math
from typing import Any

from opreg.dtypes import is_float
from opreg.program.call import Call, data_of, is_fixed
from opreg.program.rewriting import Draft
from opreg.spec.tracer import Value
from opreg.spec.traits import Function


def recognise_idioms(draft: Draft) -> None:
    """Replace each by one op."""

    def recognise(call: Call) -> Any:
        if call.traits.computes in ("divide", "subtract"):
            return _softmax(draft, call)
        return _leaky_relu(draft, call) if call.traits.computes == "where" else None

    draft.rewrite(recognise)


def _softmax(draft: Draft, call: Call) -> Any:
    """With d = x - max(x), it is exp(d) / sum(exp(d)), and its logarithm d - log(sum(exp(d))).

    It is then one pass over the data, and keeps a log-probability that is close to 0.
    """
    first, last = call.reads()
    logarithmic = call.traits.computes == "subtract"
    total = operands(last, "log")[0] if logarithmic else last
    summed = operands(total, "sum")[0]
    shifted = operands(summed, "exp")[0]
    x, peak = operands(shifted, "subtract")
    if x is None or operands(peak, "max")[0] is not x:
        return None
    axes = {value.origin.derived("axes") if value.rank == x.rank else () for value in (peak, total)}
    if first is not (shifted if logarithmic else summed) or len(axes) > 1 or len(*axes) != 1:
        return None
    return (draft.ops.log_softmax if logarithmic else draft.ops.softmax)(x, *axes.pop())


def _leaky_relu(draft: Draft, call: Call) -> Any:
    """It is where(x > 0, x, x * slope), as TensorFlow's is imported for its gradient at 0.

    A convolution can then apply it. A positive, finite slope keeps each zero as it is.
    """
    condition, x, scaled = call.reads()
    bound, slope = _number(condition, "greater", x), _number(scaled, "multiply", x)
    is_leaky = is_float(x.dtype) and bound == 0 and 0 < slope < math.inf
    return draft.ops.lrelu(x, slope) if is_leaky else None


def operands(value: Value | None, function: Function) -> list[Any]:
    """Return the inputs of the op that makes this value if it computes that, or else two None."""
    computes = value is not None and value.origin.traits.computes == function
    return value.origin.reads() if value is not None and computes else [None, None]


def _number(value: Value, function: Function, x: Value) -> float:
    """Return c if the value is function(x, c) for a fixed scalar of x's dtype, or else NaN."""
    first, c = operands(value, function)
    is_number = first is x and is_fixed(c) and (c.shape, c.dtype) == ((), x.dtype)
    return float(data_of(c)) if is_number else math.nan
