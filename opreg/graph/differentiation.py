"""Reverse-mode differentiation, which adds the specs' gradient rules to a graph as more ops."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from opreg.dtypes import is_float
from opreg.errors import ArgumentError, DTypeError, OpError, SpecError, UnknownOpError, about
from opreg.graph.assembly import Assembly
from opreg.graph.node import Node
from opreg.program.call import Call, ancestors, is_concrete, is_shape
from opreg.program.gradient import filled, gradient_groups, input_gradients
from opreg.spec.binding import name_inputs
from opreg.spec.tracer import Value


def differentiate(
    assembly: Assembly, losses: Sequence[Node], wanted: Sequence[Node]
) -> dict[str, Node]:
    """Return the gradient of the sum of the losses, for each wanted node that they depend on."""
    for node in (*losses, *wanted):
        if not is_float(node.dtype):
            raise DTypeError(f"{node.name} is {node.dtype}, and only floats have gradients")
    calls = ancestors(losses)
    active = _depending_on(wanted, calls)
    with assembly.transaction():
        assembly.differentiating = True
        try:
            totals: dict[Value, Any] = {}
            for loss in losses:
                _accumulate(totals, loss, _ones_like(assembly, loss))
            for call in reversed(calls):
                if any(node in totals and node in active for node in call.outputs):
                    with about(f"node {call.name}"):
                        for source, share in _shares(assembly, call, totals, active):
                            _accumulate(totals, source, share)
            reached = {node for call in ancestors(losses, is_shape) for node in call.outputs}
            return {
                node.name: assembly.identity(
                    totals[node] if node in totals else filled(assembly, node, False),
                    assembly.fresh_name(f"{node.name}-grad"),
                )
                for node in wanted
                if node in reached
            }
        finally:
            assembly.differentiating = False


def _accumulate(totals: dict[Value, Any], node: Value, share: Node) -> None:
    """Add a share as soon as it is made, so that a run need not hold all of a node's at once."""
    totals[node] = totals[node] + share if node in totals else share


def _depending_on(wanted: Sequence[Node], calls: Sequence[Call]) -> set[Value]:
    """Return the float nodes that a change in a wanted one could reach."""
    active: set[Value] = set(wanted)
    for call in calls:
        if any(node in active for node in call.needs()):
            active.update(node for node in call.outputs if is_float(node.dtype))
    return active


def _ones_like(assembly: Assembly, loss: Node) -> Any:
    if loss.shape == ():
        return assembly.constant(loss.dtype.type(1))
    return filled(assembly, loss, True)


def _shares(
    assembly: Assembly, call: Call, totals: dict[Value, Any], active: set[Value]
) -> Iterator[tuple[Value, Node]]:
    """Yield each active input, with what this call adds to its gradient."""
    if call.kind == "identity":
        yield next(call.needs()), totals[call.outputs[0]]
    elif call.kind == "gradient":
        raise ArgumentError("a gradient that had to wait for the shapes cannot be differentiated")
    elif call.spec:
        spec = call.spec
        for name, value in call.arguments.items():
            if isinstance(value, Value) and value in active:
                raise SpecError(f"{spec.name} has no gradient for its argument {name}")
        seeds = [*map(totals.get, call.outputs)]
        wanted, seeded = [x in active for x in call.inputs], [g is not None for g in seeds]
        for places in gradient_groups(spec, wanted, seeded).values():
            found = _gradients(assembly, call, places, seeds)
            pairs: Any = ((call.inputs[at], found[at]) for at in places)
            yield from ((x, share) for x, share in pairs if share is not None)


def _gradients(
    assembly: Assembly, call: Call, places: Sequence[int], seeds: Sequence[Node | None]
) -> Sequence[Any] | Mapping[int, Any]:
    """Return by their places the gradients that one rule gives, or the body; None for 0."""
    with _attempt(assembly, call, seeds):
        if call.resolved:
            wanted = [at in places for at in range(len(call.inputs))]
            return input_gradients(
                assembly, call.resolved, call.inputs, call.outputs, seeds, wanted
            )
    found: dict[int, Any] = {}
    for index in dict.fromkeys(min(at, len(call.op.inputs) - 1) for at in places):
        found.update(enumerate(deferred(assembly, call, index, seeds, None), index))
    return found


@contextmanager
def _attempt(assembly: Assembly, call: Call, seeds: Sequence[Node | None]) -> Iterator[None]:
    """Take back what the block added, and carry on, if it may have failed for want of sizes."""
    assembly.vocabulary = assembly.vocabulary_of(call.op)
    try:
        with assembly.transaction():
            yield
    except OpError as error:
        nodes = (*call.needs(), *call.outputs, *(g for g in seeds if g is not None))
        if isinstance(error, UnknownOpError) or all(map(is_concrete, nodes)):
            raise


def deferred(
    assembly: Assembly, forward: Call, index: int, seeds: Sequence[Node | None], name: str | None
) -> Sequence[Any]:
    """Add a gradient whose rule is applied when a run is planned, and every shape is known."""
    given = list(name_inputs(forward.op, forward.inputs).values())[index]
    types = [(node.shape, node.dtype) for node in (given if isinstance(given, tuple) else (given,))]
    call = Call("gradient", tuple(seeds), forward=forward, declared=index)
    return assembly.append(call, types, name)
