"""Has an op that takes an epilogue apply the scale, bias, residual and activation after it."""

import math
from typing import Any, Literal

import numpy as np

from opreg.program.call import Call, data_of, is_fixed
from opreg.program.rewriting import Draft
from opreg.spec.binding import name_inputs
from opreg.spec.tracer import Value

# The step that each of these functions is, when one operand is a constant.
_STEPS: dict[Any, str] = {"multiply": "scale", "add": "shift", "maximum": "low", "minimum": "high"}


def fuse_epilogues(draft: Draft) -> None:
    """Fuse every such op whose input nothing else reads."""

    def fuse(call: Call) -> Value | None:
        inputs, y = call.reads(), call.outputs[0]
        if any(x.dtype != y.dtype for x in inputs):
            return None
        if call.traits.epilogue and _is_open(draft, inputs[0], "clamp"):
            return _stated(draft, call)
        if step := _STEPS.get(call.traits.computes):
            for x, other in (inputs, inputs[::-1]):
                is_open = x.shape == y.shape and _is_open(draft, x, "clamp")
                if is_open and (fused := _binary(draft, step, x, other)) is not None:
                    return fused
        return None

    if any(call.traits.takes_epilogue for call in draft.calls):
        with np.errstate(all="ignore"):
            draft.rewrite(fuse)


def _stated(draft: Draft, call: Call) -> Value | None:
    x, *others = call.reads()
    if not all(map(is_fixed, others)) or not call.resolved:
        return None
    arrays = [None, *(None if v is None else data_of(v) for v in call.inputs[1:])]
    scope = {**call.resolved.scope, **name_inputs(call.op, arrays)}
    rules = call.traits.epilogue.items()
    steps = {step: rule.evaluate(scope, call.op.names.functions) for step, rule in rules}
    return _fused(draft, x, **steps) if steps.pop("axes", None) in (None, (x.rank - 1,)) else None


def _binary(draft: Draft, step: str, x: Value, other: Value) -> Value | None:
    per_channel = step in ("scale", "shift") and math.prod(other.shape[:-1]) == 1
    if is_fixed(other) and (per_channel or other.size == 1):
        operand: Any = data_of(other).ravel()
        return _fused(draft, x, **{step: operand if per_channel else operand.item()})
    if step == "shift" and other.shape == x.shape and _is_open(draft, x, "addend"):
        return _with(draft, x, addend=other)
    return None


def _fused(
    draft: Draft,
    x: Value,
    scale: Any = None,
    shift: Any = None,
    slope: float = 1,
    low: float = -math.inf,
    high: float = math.inf,
) -> Value | None:
    """Return the op that makes x with these steps too, unless that could give another result."""
    given, changes = x.origin.given, {}
    if scale is not None or shift is not None:
        own = given["scale"], given["bias"]
        if not _is_open(draft, x, "addend") or not all(map(is_fixed, own)):
            return None
        ones, scale = np.ones(x.shape[-1], x.dtype), 1 if scale is None else scale
        factors = (ones if own[0] is None else data_of(own[0])) * scale
        bias = (0 * ones if own[1] is None else data_of(own[1])) * scale
        bias = bias + (0 if shift is None else shift)
        if not np.isfinite([factors, bias]).all():
            return None
        changes = {"scale": None if (factors == 1).all() else factors, "bias": bias}
    if slope != 1:
        if not _is_open(draft, x, "slope"):
            return None
        changes["slope"] = slope
    if math.isnan(low) or math.isnan(high):
        return None
    return _with(draft, x, **changes, **{n: min(max(given[n], low), high) for n in ("low", "high")})


def _is_open(draft: Draft, x: Value, step: Literal["addend", "slope", "clamp"]) -> bool:
    """Return whether x has one reader, and is made by an op that can yet take this step."""
    if not x.origin.traits.takes_epilogue or draft.readers[x] > 1:
        return False
    given = x.origin.given
    activates = (given["slope"], given["low"], given["high"]) != (1, -math.inf, math.inf)
    return step == "clamp" or not (activates or (step == "addend" and given["addend"] is not None))


def _with(draft: Draft, x: Value, **changes: Any) -> Value:
    fused: Value = draft.apply(x.origin.op, **x.origin.given | changes)
    return fused
