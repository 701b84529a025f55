"""Reverse-mode differentiation, which adds the specs' gradient rules to a graph as more ops."""

from collections.abc import Iterator, Sequence
from typing import Any

from opreg.dtypes import is_float
from opreg.errors import ArgumentError, DTypeError, OpError, SpecError, UnknownOpError, about
from opreg.gradient import filled, input_gradient, require_gradient
from opreg.graph.assembly import Assembly
from opreg.graph.node import Node, Operation, ancestors
from opreg.graph.typing_rules import resolve_statically
from opreg.shapes.symbolic import Symbols
from opreg.shapes.tensor_type import Tensor
from opreg.spec.binding import name_inputs


def differentiate(
    assembly: Assembly, losses: Sequence[Node], wanted: Sequence[Node]
) -> dict[str, Node]:
    """Return the gradient of the sum of the losses, for each wanted node that they depend on."""
    for node in (*losses, *wanted):
        if not is_float(node.dtype):
            raise DTypeError(f"{node.name} is {node.dtype}, and only floats have gradients")
    operations = ancestors(losses)
    active = _depending_on(wanted, operations)
    with assembly.transaction():
        assembly.differentiating = True
        try:
            totals: dict[Node, Node] = {}
            for loss in losses:
                _accumulate(totals, loss, _ones_like(assembly, loss))
            for operation in reversed(operations):
                if any(node in totals and node in active for node in operation.outputs):
                    with about(f"node {operation.outputs[0].name}"):
                        for node, share in _shares(assembly, operation, totals, active):
                            _accumulate(totals, node, share)
            reached = {
                node
                for operation in ancestors(losses, stop_at="shape")
                for node in operation.outputs
            }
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


def _accumulate(totals: dict[Node, Node], node: Node, share: Node) -> None:
    """Add a share as soon as it is made, so that a run need not hold all of a node's at once."""
    totals[node] = totals[node] + share if node in totals else share


def _depending_on(wanted: Sequence[Node], operations: Sequence[Operation]) -> set[Node]:
    """Return the float nodes that a change in a wanted one could reach."""
    active = set(wanted)
    for operation in operations:
        if any(node in active for node in operation.needs()):
            active.update(node for node in operation.outputs if is_float(node.dtype))
    return active


def _ones_like(assembly: Assembly, loss: Node) -> Any:
    if loss.shape == ():
        return assembly.stored("constant", loss.dtype.type(1), None)
    return filled(assembly, loss, True)


def _shares(
    assembly: Assembly, operation: Operation, totals: dict[Node, Node], active: set[Node]
) -> Iterator[tuple[Node, Node]]:
    """Yield each active input, with what this operation adds to its gradient."""
    if operation.kind == "identity":
        yield next(operation.needs()), totals[operation.outputs[0]]
    elif operation.kind == "gradient":
        raise ArgumentError("a gradient that had to wait for the shapes cannot be differentiated")
    elif operation.spec:
        spec = operation.spec
        for name, value in operation.arguments.items():
            if isinstance(value, Node) and value in active:
                raise SpecError(f"{spec.name} has no gradient for its argument {name}")
        seeds = [
            totals[y] if y in totals else filled(assembly, y, False) for y in operation.outputs
        ]
        for index, given in enumerate(name_inputs(spec, operation.inputs).values()):
            nodes = given if isinstance(given, tuple) else (given,)
            if not spec.inputs[index].shape_only and any(node in active for node in nodes):
                results = _apply_rule(assembly, operation, index, seeds)
                pairs = zip(nodes, results, strict=False)
                yield from ((node, share) for node, share in pairs if node in active)


def _apply_rule(
    assembly: Assembly, operation: Operation, index: int, seeds: list[Node]
) -> Sequence[Node]:
    """Return the gradients for one declared input; none if they are 0."""
    spec = operation.spec
    assert spec is not None
    require_gradient(spec, spec.inputs[index])
    if known := resolve_statically(spec, operation):
        try:
            with assembly.transaction():
                tensors = (operation.inputs, operation.outputs, seeds)
                result = input_gradient(_Backend(assembly), known[0], spec.inputs[index], *tensors)
            return result if isinstance(result, tuple) else () if result is None else (result,)
        except OpError as error:
            nodes = (*operation.needs(), *operation.outputs, *seeds)
            if isinstance(error, UnknownOpError) or all(map(_is_concrete, nodes)):
                raise
    return deferred(assembly, operation, index, seeds, None).outputs


def deferred(
    assembly: Assembly, forward: Operation, index: int, seeds: Sequence[Node], name: str | None
) -> Operation:
    """Add a gradient whose rule is applied when a run is planned, and every shape is known."""
    assert forward.spec is not None
    given = list(name_inputs(forward.spec, forward.inputs).values())[index]
    types = [(node.shape, node.dtype) for node in (given if isinstance(given, tuple) else (given,))]
    operation = Operation("gradient", tuple(seeds), forward=forward, declared=index)
    return assembly.append(operation, types, name)


def _is_concrete(node: Node) -> bool:
    return node.shape is not None and all(isinstance(dim, int) for dim in node.shape)


class _Backend:
    """Adds a rule's ops to the graph, unless one needs a size that is still a symbol."""

    def __init__(self, assembly: Assembly) -> None:
        self._assembly = assembly
        self._symbols = Symbols()

    def apply(self, op: str, /, *values: Any, **named: Any) -> Any:
        return self._assembly.apply(op, *values, **named)

    def type_of(self, tensor: Node) -> Tensor:
        if tensor.shape is None:
            raise ArgumentError("it needs a rank that is not yet known")
        return Tensor(tuple(map(self._symbols.enter, tensor.shape)), tensor.dtype)
