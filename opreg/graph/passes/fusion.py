"""Has a convolution apply the bias, residual and activation that follow it."""

import math
from typing import Any, Literal

import numpy as np

from opreg.graph.trace import Call, Trace, Value


def _open_convolution(
    trace: Trace, value: Value, step: Literal["addend", "slope", "clamp"]
) -> Call | None:
    """Return the convolution that makes this value for one reader, if it can yet take this step."""
    call = value.made_by("packed_conv")
    if not call or trace.readers[value] > 1:
        return None
    given = call.given
    activates = (given["slope"], given["low"], given["high"]) != (1, -math.inf, math.inf)
    too_late = {"clamp": False, "slope": activates}.get(step, activates or given["addend"])
    return None if too_late else call


def _with(trace: Trace, convolution: Call, **changes: Any) -> Value:
    return trace.apply("packed_conv", **convolution.given | changes)


def rescaled(trace: Trace, x: Value, scale: Any, shift: Any) -> Value | None:
    """Return `x * scale + shift` as the convolution that makes x, unless that could give NaN."""
    convolution = _open_convolution(trace, x, "addend")
    own = [convolution.given[name] for name in ("scale", "bias")] if convolution else []
    if not convolution or any(value and not value.key for value in own):
        return None
    with np.errstate(all="ignore"):
        ones = np.ones(x.shape[-1], x.dtype)
        new_scale = (own[0].data() if own[0] else ones) * scale
        bias = (own[1].data() if own[1] else 0 * ones) * scale + shift
    if not np.isfinite([new_scale, bias]).all():
        return None
    kept = None if (new_scale == 1).all() else Value.fixed(new_scale)
    return _with(trace, convolution, scale=kept, bias=Value.fixed(bias))


def fuse_into_convolutions(trace: Trace) -> None:
    """Fuse every such op whose input nothing else reads."""

    def fuse(call: Call) -> Value | None:
        (x, *others), y = call.reads(), call.outputs[0]
        if any(value.dtype != y.dtype for value in call.reads()):
            return None
        if call.op in ("relu", "relu6"):
            return _clamped(trace, x, call.derived("floor"), 6 if call.op == "relu6" else math.inf)
        if call.op == "lrelu" and (convolution := _open_convolution(trace, x, "slope")):
            return _with(trace, convolution, slope=call.arguments["slope"])
        if call.op == "biasadd" and call.derived("axis") == len(x.shape) - 1:
            return _binary(trace, "add", x, others[0])
        if call.op in ("add", "multiply", "maximum", "minimum"):
            orders = ((a, b) for a, b in ((x, others[0]), (others[0], x)) if a.shape == y.shape)
            return next(filter(None, (_binary(trace, call.op, a, b) for a, b in orders)), None)
        return None

    trace.rewrite(fuse)


def _binary(trace: Trace, op: str, x: Value, other: Value) -> Value | None:
    if op in ("maximum", "minimum"):
        if not other.key or math.prod(other.shape) != 1:
            return None
        bound = other.data().item()
        return _clamped(trace, x, *((bound, math.inf) if op == "maximum" else (-math.inf, bound)))
    if other.key and math.prod(other.shape[:-1]) == 1 and x.made_by("packed_conv"):
        vector = other.data().ravel()
        return rescaled(trace, x, *((1, vector) if op == "add" else (vector, 0)))
    convolution = _open_convolution(trace, x, "addend")
    if convolution and op == "add" and other.shape == x.shape:
        return _with(trace, convolution, addend=other)
    return None


def _clamped(trace: Trace, x: Value, low: float, high: float) -> Value | None:
    convolution = _open_convolution(trace, x, "clamp")
    if not convolution or math.isnan(low) or math.isnan(high):
        return None
    bounds = {name: min(max(convolution.arguments[name], low), high) for name in ("low", "high")}
    return _with(trace, convolution, **bounds)
