"""Computes once what is derived from the variables alone, such as a transposed weight.

An unrolled loop asks for it at every step, and a gradient would keep each step's copy.
"""

from typing import Any

from opreg.call_key import arguments_key
from opreg.graph.trace import Call, Trace, Value


def share_derived_weights(trace: Trace) -> None:
    """Replace each repeat of such a call by the first."""
    first: dict[tuple[Any, ...], Call] = {}
    derived: set[Value] = set()

    def is_weight(x: Value) -> bool:
        return x in derived or (x.source is not None and x.source._operation.kind == "variable")

    def share(call: Call) -> tuple[Value, ...] | None:
        if not call.op or not all(map(is_weight, call.reads())):
            return None
        derived.update(call.outputs)
        earlier = first.setdefault((call.spec, arguments_key(call.arguments), call.inputs), call)
        return None if earlier is call else earlier.outputs

    trace.rewrite(share)
