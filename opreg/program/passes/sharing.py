"""Computes once what is asked for again.

An unrolled loop asks for a scaled weight at every step, and a body's gradient for all that the body
itself has made.
"""

from typing import Any

from opreg.backends.key import arguments_key
from opreg.program.call import Call
from opreg.program.rewriting import Draft
from opreg.spec.tracer import Value


def share_repeats(draft: Draft) -> None:
    """Replace each repeat of a call by the first."""
    first: dict[tuple[Any, ...], Call] = {}

    def share(call: Call) -> tuple[Value, ...] | None:
        # Either claim would be false of a kernel that gives something new each time.
        if not ((call.op.independent or call.traits.rows()) and call.is_contained):
            return None
        inputs = (None if x is None else x.origin.key or id(x) for x in call.inputs)
        earlier = first.setdefault((call.op, arguments_key(call.arguments), *inputs), call)
        return None if earlier is call else earlier.outputs

    draft.rewrite(share)
