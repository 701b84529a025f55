"""Computes once what is derived from variables and constants alone, such as a scaled weight.

An unrolled loop asks for it at every step, and a gradient would keep each step's copy.
"""

import math
from typing import Any

from opreg.call_key import arguments_key
from opreg.graph.node import SMALL
from opreg.graph.trace import Call, Trace, Value


def share_derived_weights(trace: Trace) -> None:
    """Replace each repeat of such a call by the first."""
    first: dict[tuple[Any, ...], Call] = {}
    derived: set[Value] = set()

    def is_weight(x: Value) -> bool:
        return x in derived or (x.source is not None and x.source._operation.kind == "variable")

    def share(call: Call) -> tuple[Value, ...] | None:
        varying = [x for x in call.reads() if not x.key]
        if not call.op or not varying or not all(map(is_weight, varying)):
            return None
        derived.update(call.outputs)
        key = (call.spec, arguments_key(call.arguments), *map(_identity, call.inputs))
        earlier = first.setdefault(key, call)
        return None if earlier is call else earlier.outputs

    trace.rewrite(share)


def _identity(x: Value | None) -> Any:
    """Each use of a Python number is a constant of its own, so a small one is known by value."""
    if x and x.key and math.prod(x.shape) <= SMALL:
        return x.dtype, x.shape, x.data().tobytes()
    return x and (x.key or x)
