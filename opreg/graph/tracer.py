"""Turns a graph's operations into a trace, for one set of feed shapes and deciding values."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

import numpy as np

from opreg.call_key import with_absent
from opreg.dtypes import Array
from opreg.errors import about
from opreg.gradient import filled, input_gradient
from opreg.graph.assembly import argument_value
from opreg.graph.node import Node, Operation
from opreg.graph.trace import Call, Trace, Value
from opreg.registry import Registry, find_for_rule
from opreg.shapes.tensor_type import Tensor
from opreg.signature import bind_parameters


class Tracer:
    """It runs only the `deciding` operations, whose values are the arguments of others."""

    def __init__(
        self, trace: Trace, registry: Registry | None, deciding: Container[Operation]
    ) -> None:
        self._registry, self._deciding = registry, deciding
        self._trace = trace
        self._values: dict[Node, Value] = {}
        self._calls: dict[Operation, Call] = {}
        self._decides = False

    def trace(
        self, operations: Sequence[Operation], values: Mapping[Node, Array], results: Sequence[Node]
    ) -> None:
        """Fill the trace, given the values of the placeholders and variables."""
        for operation in operations:
            self._trace.name = operation.outputs[0].name
            self._decides = operation in self._deciding
            with about(f"node {self._trace.name}"):
                outputs = self._outputs(operation, values)
            self._values.update(zip(operation.outputs, outputs, strict=True))
        self._trace.results = [self._values[node] for node in results]
        self._trace.prune()

    def _outputs(self, operation: Operation, values: Mapping[Node, Array]) -> Sequence[Value]:
        inputs, node = self._values_of(operation.inputs), operation.outputs[0]
        match operation.kind:
            case "placeholder" | "variable" if self._decides:
                return [Value.fixed(values[node])]
            case "placeholder" | "variable":
                return [Value(values[node].shape, node.dtype, source=node, array=values[node])]
            case "constant":
                key = b"constant %d" % operation.index
                return [Value(node.shape or (), node.dtype, constant=operation, key=key)]
            case "identity":
                return inputs
            case "shape":
                return [Value.fixed(np.array(inputs[0].shape, np.int64))]
            case "op":
                assert operation.spec is not None
                named = dict(operation.arguments)
                for name, given in operation.arguments.items():
                    if isinstance(given, Node):
                        decided = self._values[given].data()
                        named[name] = argument_value(operation.spec.arguments[name], decided)
                self._calls[operation] = self._trace.add(operation.spec, inputs, named)
                return self._results_of(self._calls[operation])
            case "gradient":
                return self._gradient(operation, inputs)

    def _values_of(self, nodes: Sequence[Node | None]) -> list[Any]:
        return [None if node is None else self._values[node] for node in nodes]

    def _results_of(self, call: Call) -> Sequence[Value]:
        if not self._decides:
            return call.outputs
        operands = with_absent(tuple(x and x.data() for x in call.inputs))
        return [Value.fixed(array) for array in call.plan().run(operands)]

    def _gradient(self, operation: Operation, seeds: Sequence[Value]) -> Sequence[Value]:
        forward = operation.forward
        assert forward is not None
        resolved = self._calls[forward].plan().resolved
        inputs, outputs = self._values_of(forward.inputs), self._values_of(forward.outputs)
        declared = resolved.spec.inputs[operation.declared]
        result = input_gradient(self, resolved, declared, inputs, outputs, seeds)
        if result is None:
            given = inputs[operation.declared :][: len(operation.outputs)]
            return [filled(self, like, False) for like in given]
        return result if isinstance(result, tuple) else (result,)

    def apply(self, op: str, /, *values: Any, **named: Any) -> Any:
        """Add an op that a gradient rule calls."""
        spec = find_for_rule(op, self._registry)
        with about(spec.name):
            inputs, arguments = bind_parameters(spec, values, named)
        outputs = self._results_of(self._trace.add(spec, inputs, arguments))
        return tuple(outputs) if len(spec.outputs) > 1 else outputs[0]

    def type_of(self, tensor: Value) -> Tensor:
        """Return a value's shape and dtype."""
        return self._trace.type_of(tensor)
