"""Puts the ops of each body in the place of its call."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opreg.errors import SpecError
from opreg.program.call import Call
from opreg.program.rewriting import Draft
from opreg.shapes.scalars import scalars_among
from opreg.shapes.sizes import Size
from opreg.spec.resolution import Resolved
from opreg.spec.trace import Step
from opreg.spec.tracer import Value


def inline_bodies(draft: Draft, sparing_prepared: bool = False) -> bool:
    """Replace each call that has a body and no kernel. Return whether there was any."""

    def inline(call: Call) -> list[Value] | None:
        resolved = None if sparing_prepared and call.traits.prepared else call.resolved
        return expanded(draft, resolved, call.inputs) if resolved and resolved.can_inline else None

    return any(call.op.body for call in draft.calls if call.spec) and draft.rewrite(inline)


def expanded(draft: Draft, resolved: Resolved, inputs: Sequence[Value | None]) -> list[Value]:
    """Add what a body does with these inputs, and return its outputs."""

    def add(step: Step, operands: list[Any]) -> Sequence[Value]:
        for scalar in scalars_among(operands):  # which the step casts
            (y,) = step.resolved.named.values()
            source = Call("placeholder", scalar=scalar.as_array(y.dtype))
            return draft.append(source, [(y.shape, y.dtype)])
        if operands and type(size := operands[0]) is Size:  # likewise
            (y,) = step.resolved.named.values()
            if y.dtype.kind in "iu" and not np.iinfo(y.dtype).min <= size <= np.iinfo(y.dtype).max:
                raise OverflowError
            return [draft.known(np.array(size, object), y.dtype)]
        values = tuple(x if isinstance(x, Value | None) else draft.constant(x) for x in operands)
        if step.resolved.can_inline:
            return expanded(draft, step.resolved, values)
        call = Call("op", values, step.resolved.spec, step.arguments, resolved=step.resolved)
        return draft.append(call, [(y.shape, y.dtype) for y in step.resolved.outputs if y])

    if problem := resolved.disagreement():
        raise SpecError(problem)
    values = resolved.trace.replay(inputs, add)
    return [values[place] for place in resolved.trace.results]
