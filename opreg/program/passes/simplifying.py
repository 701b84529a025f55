"""Drops the calls that change nothing, and makes constant powers multiplications and roots."""

import math
from typing import Any

from opreg.dtypes import arithmetic, is_float
from opreg.program.call import Call, data_of, is_fixed
from opreg.program.rewriting import Draft
from opreg.spec.tracer import Value
from opreg.spec.traits import REDUCTIONS

# Each multiplication may double the error so far.
_HIGHEST_POWER = 8
# A larger constant is a weight, and is not worth a look.
_MOST_ONES = 2**17


def simplify(draft: Draft) -> bool:
    """Return whether there was any."""

    def simplified(call: Call) -> Any:
        if not call.inputs:
            return None
        computes, x, y = call.traits.computes, call.reads()[0], call.outputs[0]
        if computes in ("astype", "broadcast_to", *REDUCTIONS) or call.traits.view:
            return x if (x.shape, x.dtype) == (y.shape, y.dtype) else None
        is_alike = computes == "where" and call.inputs[1] is call.inputs[2]
        if is_alike or (computes == "where" and is_fixed(x) and x.size == 1):
            chosen = call.reads()[1 if is_alike or data_of(x).item() else 2].astype(y.dtype)
            return chosen if chosen.shape == y.shape else draft.ops.broadcast_to(chosen, y.shape)
        if computes == "multiply":
            pairs = (call.reads(), call.reads()[::-1])
            kept = (a for a, b in pairs if (a.shape, a.dtype) == (y.shape, y.dtype) and _is_one(b))
            return next(kept, None)
        if computes == "power" and x.shape == y.shape and x.dtype == y.dtype:
            exponent = call.reads()[1]
            if x.rank and exponent.origin.scalar is not None:
                exponent.origin.scalar.pin()
            if exponent.origin.sizes is not None:
                exponent = draft.constant(exponent.origin.sizes.astype(exponent.dtype))
            if is_fixed(exponent) and exponent.size == 1:
                return _power(draft, x, float(data_of(exponent).astype(x.dtype).item()))
        return None

    return draft.rewrite(simplified)


def _is_one(x: Value) -> bool:
    """A graph's gradient starts from such a tensor."""
    if x.origin.spec and x.origin.traits.computes == "broadcast_to":
        return _is_one(x.origin.reads()[0])
    return is_fixed(x) and x.size <= _MOST_ONES and bool((data_of(x) == 1).all())


def _power(draft: Draft, x: Value, exponent: float) -> Value | None:
    is_exact = exponent % 1 == 0 and (exponent > 0 or is_float(x.dtype))
    if not 0 < abs(exponent) <= _HIGHEST_POWER or not (is_exact or exponent % 1 == 0.5):
        return None
    base, (whole, half) = x.astype(arithmetic(x.dtype)), divmod(abs(exponent), 1)
    factors = [_whole_power(abs(base) if half else base, int(whole))] if whole else []
    if half:
        # A power of -0 or of -inf has no sign, and is not NaN.
        factors.append(draft.ops.where(base == -math.inf, math.inf, abs(draft.ops.sqrt(base))))
    power = math.prod(factors[1:], start=factors[0])
    result: Value = (1 / power if exponent < 0 else power).astype(x.dtype)
    return result


def _whole_power(x: Any, exponent: int) -> Any:
    if exponent == 1:
        return x
    root = _whole_power(x, exponent // 2)
    return root * root * x if exponent % 2 else root * root
