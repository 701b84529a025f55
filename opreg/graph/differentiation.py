"""Reverse-mode differentiation, which adds the specs' gradient rules to a graph as more ops."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from opreg.dtypes import is_float
from opreg.errors import ArgumentError, DTypeError, OpError, SpecError, UnknownOpError, about
from opreg.graph.assembly import Assembly
from opreg.graph.node import Node
from opreg.program.call import Call, ancestors, is_concrete
from opreg.program.gradient import filled, input_gradient, input_gradients, require_gradient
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
            reached = {node for call in ancestors(losses, stop_at="shape") for node in call.outputs}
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
        seeds = [totals[y] if y in totals else filled(assembly, y, False) for y in call.outputs]
        if spec.body and (found := _all_at_once(assembly, call, seeds, active)):
            yield from ((x, dx) for x, dx in zip(call.inputs, found, strict=True) if dx is not None)  # type: ignore[misc]
            return
        for index, given in enumerate(name_inputs(spec, call.inputs).values()):
            nodes = given if isinstance(given, tuple) else (given,)
            if not spec.inputs[index].shape_only and any(node in active for node in nodes):
                results = _apply_rule(assembly, call, index, seeds)
                pairs = zip(nodes, results, strict=False)
                yield from ((node, share) for node, share in pairs if node in active)


def _all_at_once(
    assembly: Assembly, call: Call, seeds: list[Node], active: set[Value]
) -> Sequence[Any] | None:
    """Return each input's gradient from one pass through a body; None if that must wait."""
    with _attempt(assembly, call, seeds):
        if call.resolved:
            wanted = [x in active for x in call.inputs]
            return input_gradients(
                assembly, call.resolved, call.inputs, call.outputs, seeds, wanted
            )
    return None


def _apply_rule(assembly: Assembly, call: Call, index: int, seeds: list[Node]) -> Sequence[Node]:
    """Return the gradients for one declared input; none if they are 0."""
    spec = call.op
    require_gradient(spec, spec.inputs[index])
    with _attempt(assembly, call, seeds):
        if call.resolved:
            tensors = (call.inputs, call.outputs, seeds)
            result = input_gradient(assembly, call.resolved, spec.inputs[index], *tensors)
            return result if isinstance(result, tuple) else () if result is None else (result,)
    return deferred(assembly, call, index, seeds, None)


@contextmanager
def _attempt(assembly: Assembly, call: Call, seeds: Sequence[Node]) -> Iterator[None]:
    """Take back what the block added, and carry on, if it may have failed for want of sizes."""
    assembly.vocabulary = assembly.vocabulary_of(call.op)
    try:
        with assembly.transaction():
            yield
    except OpError as error:
        nodes = (*call.needs(), *call.outputs, *seeds)
        if isinstance(error, UnknownOpError) or all(map(is_concrete, nodes)):
            raise


def deferred(
    assembly: Assembly, forward: Call, index: int, seeds: Sequence[Node], name: str | None
) -> Sequence[Any]:
    """Add a gradient whose rule is applied when a run is planned, and every shape is known."""
    given = list(name_inputs(forward.op, forward.inputs).values())[index]
    types = [(node.shape, node.dtype) for node in (given if isinstance(given, tuple) else (given,))]
    call = Call("gradient", tuple(seeds), forward=forward, declared=index)
    return assembly.append(call, types, name)
