"""Computes once what is derived from variables and constants alone, such as a scaled weight.

An unrolled loop asks for it at every step, and a gradient would keep each step's copy.
"""

from typing import Any

from opreg.backends.key import arguments_key
from opreg.program.call import Call, is_fixed
from opreg.program.rewriting import Draft
from opreg.program.tracer import Value


def share_derived_weights(draft: Draft) -> None:
    """Replace each repeat of such a call by the first."""
    first: dict[tuple[Any, ...], Call] = {}
    derived: set[Value] = set()

    def share(call: Call) -> tuple[Value, ...] | None:
        varying = [x for x in call.reads() if not is_fixed(x)]
        is_weight = all(x in derived or x.origin.kind == "variable" for x in varying)
        # Either claim would be false of a kernel that gives something new each time.
        is_repeatable = call.op.independent or call.traits.rows()
        if not (varying and is_weight and is_repeatable and call.plan().is_contained):
            return None
        derived.update(call.outputs)
        inputs = (None if x is None else x.origin.key or id(x) for x in call.inputs)
        earlier = first.setdefault((call.op, arguments_key(call.arguments), *inputs), call)
        return None if earlier is call else earlier.outputs

    draft.rewrite(share)
