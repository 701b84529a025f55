"""Puts the ops of each body in the place of its call."""

from collections.abc import Sequence
from typing import Any

from opreg.errors import SpecError
from opreg.program.call import Call
from opreg.program.rewriting import Draft
from opreg.spec.resolution import Resolved
from opreg.spec.trace import Step
from opreg.spec.tracer import Value


def inline_bodies(draft: Draft) -> None:
    """Replace each call that has a body and no kernel."""

    def inline(call: Call) -> list[Value] | None:
        runs_body = call.resolved and call.resolved.runs_body
        return expanded(draft, call.resolved, call.inputs) if call.resolved and runs_body else None

    if any(call.op.body for call in draft.calls if call.spec):
        draft.rewrite(inline)


def expanded(draft: Draft, resolved: Resolved, inputs: Sequence[Value | None]) -> list[Value]:
    """Add what a body does with these inputs, and return its outputs."""

    def add(step: Step, operands: list[Any]) -> Sequence[Value]:
        values = tuple(x if isinstance(x, Value | None) else draft.constant(x) for x in operands)
        if step.resolved.runs_body:
            return expanded(draft, step.resolved, values)
        call = Call("op", values, step.resolved.spec, step.arguments, resolved=step.resolved)
        return draft.append(call, [(y.shape, y.dtype) for y in step.resolved.outputs if y])

    if problem := resolved.disagreement():
        raise SpecError(problem)
    values = resolved.trace.replay(inputs, add)
    return [values[place] for place in resolved.trace.results]
