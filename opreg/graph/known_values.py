"""Works out, as a graph is built, those arguments that depend on no fed value."""

import operator
from contextlib import suppress
from typing import Any

import numpy as np

from opreg.call_key import with_absent
from opreg.dtypes import Array
from opreg.errors import OpError
from opreg.graph.node import Node, Operation, is_small
from opreg.planner import plan_for
from opreg.registry import is_built_in

_ARITHMETIC = {"add": operator.add, "subtract": operator.sub, "multiply": operator.mul}
# Exporters build shapes with these, which only move the elements of their first input.
_MOVES = ("concat", "flatten", "gather", "permute", "reshape", "slice", "squeeze", "unsqueeze")


class KnownValues:
    """A node's value is an array, or None if unknown. An array of objects has symbolic dims."""

    def __init__(self) -> None:
        self._values: dict[Node, Array | None] = {}

    def of(self, node: Node) -> Array | None:
        """Return the node's value."""
        unfinished = [node]
        while node not in self._values:
            operation = unfinished[-1]._operation
            reads = operation.needs() if operation.kind in ("op", "identity") else ()
            waiting = [needed for needed in reads if needed not in self._values]
            if waiting and all(map(is_small, operation.outputs)):
                unfinished += waiting
            else:
                values = None if waiting else self._compute(operation)
                self._values.update(
                    zip(operation.outputs, values or [None] * len(operation.outputs), strict=True)
                )
                unfinished.pop()
        return self._values[node]

    def _compute(self, operation: Operation) -> list[Any] | None:
        if operation.kind == "constant":
            return [operation.value]
        if operation.kind == "shape":
            dims = next(operation.needs()).shape
            return None if dims is None else [_settled(np.array(dims, object), "int64")]
        known = [self._values.get(node) for node in operation.needs()]
        if operation.kind == "identity":
            return known
        if not operation.spec or operation.deciders() or any(value is None for value in known):
            return None
        inputs = [None if node is None else self._values[node] for node in operation.inputs]
        # A fault is left for the run to report.
        with suppress(OpError):
            symbolic = any(x is not None and x.dtype == object for x in inputs)
            return _on_symbols(operation, inputs) if symbolic else _run(operation, inputs)
        return None


def _run(operation: Operation, inputs: list[Any]) -> list[Array]:
    assert operation.spec is not None
    operands = with_absent(tuple(inputs))
    return list(plan_for(operation.spec, operands, operation.arguments).run(operands))


def _on_symbols(operation: Operation, inputs: list[Any]) -> list[Array] | None:
    spec, dtype = operation.spec, operation.outputs[0].dtype
    if not spec or not is_built_in(spec) or dtype not in ("int32", "int64"):
        return None
    if spec.name == "cast":
        return inputs
    if spec.name in _ARITHMETIC:
        return [_settled(_ARITHMETIC[spec.name](*(x.astype(object) for x in inputs)), dtype)]
    if spec.name not in _MOVES:
        return None
    # The op moves the numbers of the elements, which then lead to the elements.
    moved = inputs if spec.name == "concat" else inputs[:1]
    elements = np.concatenate([x.astype(object).ravel() for x in moved])
    firsts = np.cumsum([0, *(x.size for x in moved)])
    numbers = [
        np.arange(n, n + x.size).reshape(x.shape) for n, x in zip(firsts, moved, strict=False)
    ]
    return [_settled(elements[_run(operation, numbers + inputs[len(moved) :])[0]], dtype)]


def _settled(dims: Any, dtype: Any) -> Array:
    """Return dims as an array, in the dtype unless some are still symbols."""
    array = np.array(dims, object)
    if any(getattr(dim, "free_symbols", None) for dim in array.flat):
        return array
    return (
        np.array([int(dim) % 2**64 for dim in array.flat], np.uint64)
        .astype(dtype)
        .reshape(array.shape)
    )
