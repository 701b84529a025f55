"""Works out, as a graph is built, those arguments that depend on no fed value."""

from contextlib import suppress
from typing import Any

import numpy as np

from opreg.call_key import with_absent
from opreg.errors import OpError
from opreg.graph.node import Node, Operation, is_small
from opreg.planner import plan_for


class KnownValues:
    """A node's value is an array, a tuple of dims some of which are symbols, or None if unknown."""

    def __init__(self) -> None:
        self._values: dict[Node, Any] = {}

    def of(self, node: Node) -> Any:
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
            concrete = dims is not None and all(isinstance(dim, int) for dim in dims)
            return [np.array(dims, np.int64) if concrete else dims]
        inputs = [None if node is None else self._values.get(node) for node in operation.inputs]
        spec = operation.spec
        keeps_sizes = (
            spec and spec.name == "cast" and operation.arguments["dtype"] in ("int32", "int64")
        )
        if operation.kind == "identity" or (keeps_sizes and isinstance(inputs[0], tuple)):
            return inputs
        known = all(isinstance(self._values.get(node), np.ndarray) for node in operation.needs())
        if spec and known and not operation.deciders():
            operands = with_absent(tuple(inputs))
            # A fault is left for the run to report.
            with suppress(OpError):
                return list(plan_for(spec, operands, operation.arguments).run(operands))
        return None
