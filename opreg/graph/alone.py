"""Runs a graph's calls one by one, where they cannot be planned ahead of their data."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from opreg.calls.functions import OnArrays
from opreg.dtypes import Array
from opreg.errors import about
from opreg.graph.lowering import Gradients, decided_arguments
from opreg.graph.node import name_of
from opreg.program.backward import gradient_dtypes, gradients_by
from opreg.program.call import Call, ancestors, data_of, is_fixed, is_shape
from opreg.program.changing import changes_of
from opreg.program.planner import run_call
from opreg.spec.binding import Arguments, accept_arguments
from opreg.spec.inference import resolve_call
from opreg.spec.model import OpSpec
from opreg.spec.tracer import Value
from opreg.spec.vocabulary import Vocabulary

# The graph's vocabulary, and that of each op's rules.
Vocabularies: TypeAlias = tuple[Vocabulary, dict[OpSpec, Vocabulary]]


def must_run_alone(call: Call) -> bool:
    """Return whether it is known to find a size, or would need a program for each fed number."""
    if call.spec and call.spec.dynamic:
        return True
    forward = call.forward or call
    names = [name for name, value in forward.arguments.items() if isinstance(value, Value)]
    if not (names and all(map(changes_of(forward.op).can_change, names))):
        return False
    sources = ancestors(call.deciders(), is_shape)
    return any(c.kind in ("placeholder", "variable") or not c.is_pure for c in sources)


def run_alone(calls: Sequence[Call], values: dict[str, Array], names: Vocabularies) -> None:
    """Add the calls' outputs to the arrays, which are kept by the names of their nodes."""

    def arrays(nodes: Sequence[Value | None]) -> list[Any]:
        return [
            x if x is None else data_of(x) if is_fixed(x) else values[name_of(x)] for x in nodes
        ]

    def arguments_of(call: Call) -> Arguments:
        given = decided_arguments(call, lambda x: arrays([x])[0])
        with about(call.op.name):
            return accept_arguments(call.op, given)

    def differentiate(forward: Call, seeds: Sequence[Any], wanted: Sequence[bool]) -> Sequence[Any]:
        inputs, tracer = arrays(forward.inputs), OnArrays(names[1].get(forward.op, names[0]))
        resolved = resolve_call(forward.op, inputs, arguments_of(forward))
        dtypes = gradient_dtypes([x and x.dtype for x in resolved.inputs], wanted)
        found = gradients_by(
            tracer, resolved, dtypes, inputs, arrays(forward.outputs), arrays(seeds)
        )
        triples = zip(inputs, found, wanted, strict=True)
        return [np.zeros_like(x) if flag and dx is None else dx for x, dx, flag in triples]

    gradients = Gradients(calls, differentiate)
    for call in calls:
        with about(call.subject):
            if call.spec:
                outputs: Sequence[Array] = run_call(
                    call.op, arrays(call.inputs), arguments_of(call)
                )
            else:
                outputs = gradients.of(call)
        values.update(zip(map(name_of, call.outputs), outputs, strict=True))
