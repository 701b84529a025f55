"""Makes a program by noting what the first run does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from opreg.call_key import ABSENT
from opreg.dtypes import Array, as_dtype
from opreg.errors import about
from opreg.gradient import filled, input_gradient
from opreg.graph.assembly import argument_value
from opreg.graph.node import Node, Operation, frozen
from opreg.graph.program import Program, Step, drop_unused
from opreg.operands import as_operands
from opreg.planner import plan_for
from opreg.registry import Registry, find_for_rule
from opreg.runtime.plan import Plan
from opreg.shapes.tensor_type import Tensor
from opreg.signature import bind_parameters
from opreg.spec.binding import accept_arguments, check_input_count
from opreg.spec.model import OpSpec


@dataclass(frozen=True)
class Recorded:
    """An array of the first run, and the slot that holds its like in later ones."""

    slot: int
    array: Any


class Recorder:
    """Runs operations one by one. With every array at hand, no shape or argument is unknown."""

    def __init__(self, registry: Registry | None, folded: set[Operation]) -> None:
        self._registry = registry
        self._folded = folded
        self._program = Program([], {}, [], [])
        self._values: dict[Node, Recorded] = {}
        self._operation = Operation("op")

    def record(
        self, operations: Sequence[Operation], values: Mapping[Node, Array], results: Sequence[Node]
    ) -> tuple[Program, list[Array]]:
        """Return the program, and the results of this first run."""
        last_reader = {node: operation for operation in operations for node in operation.needs()}
        kept = set(results)
        for operation in operations:
            self._operation = operation
            with about(f"node {operation.outputs[0].name}"):
                self._values.update(
                    zip(operation.outputs, self._run(operation, values), strict=True)
                )
            for node in {*operation.needs(), *operation.outputs} - kept:
                if last_reader.get(node, operation) is operation:
                    del self._values[node]
        program = self._program
        program.results = [self._values[node].slot for node in results]
        drop_unused(program)
        return program, program.own_copies([self._values[node].array for node in results])

    def _run(self, operation: Operation, values: Mapping[Node, Array]) -> Sequence[Recorded]:
        inputs = self._recorded(operation.inputs)
        match operation.kind:
            case "placeholder" | "variable" if operation not in self._folded:
                source = self._new(values[operation.outputs[0]])
                self._program.sources[operation.outputs[0]] = source.slot
                return [source]
            case "placeholder" | "variable":
                return [self._preset(frozen(values[operation.outputs[0]]))]
            case "constant":
                return [self._preset(operation.value)]
            case "identity":
                return inputs
            case "shape":
                return [self._preset(frozen(np.array(inputs[0].array.shape, np.int64)))]
            case "op":
                return self._step(self._plan_of(operation), inputs)
            case "gradient":
                return self._gradient(operation, inputs)

    def _recorded(self, nodes: Sequence[Node | None]) -> list[Any]:
        return [None if node is None else self._values[node] for node in nodes]

    def _plan_of(self, operation: Operation) -> Plan:
        spec = operation.spec
        assert spec is not None
        named = {
            name: argument_value(spec.arguments[name], self._values[value].array)
            if isinstance(value, Node)
            else value
            for name, value in operation.arguments.items()
        }
        return _plan(spec, self._recorded(operation.inputs), named)

    def _gradient(self, operation: Operation, seeds: Sequence[Recorded]) -> Sequence[Recorded]:
        forward = operation.forward
        assert forward is not None
        resolved = self._plan_of(forward).resolved
        inputs, outputs = self._recorded(forward.inputs), self._recorded(forward.outputs)
        declared = resolved.spec.inputs[operation.declared]
        result = input_gradient(self, resolved, declared, inputs, outputs, seeds)
        if result is None:
            given = inputs[operation.declared :][: len(operation.outputs)]
            return [filled(self, like, False) for like in given]
        return result if isinstance(result, tuple) else (result,)

    def apply(self, op: str, /, *values: Any, **named: Any) -> Any:
        """Run and record an op that a gradient rule calls."""
        spec = find_for_rule(op, self._registry)
        with about(spec.name):
            given, arguments = bind_parameters(spec, values, named)
            given = check_input_count(spec, given)
            arrays = as_operands(spec, [x.array if isinstance(x, Recorded) else x for x in given])
        inputs = [
            x if x is None or isinstance(x, Recorded) else self._preset(frozen(array))
            for x, array in zip(given, arrays, strict=True)
        ]
        outputs = self._step(_plan(spec, inputs, arguments), inputs)
        return tuple(outputs) if len(spec.outputs) > 1 else outputs[0]

    def type_of(self, tensor: Recorded) -> Tensor:
        """Return a recorded array's shape and dtype."""
        return Tensor(tensor.array.shape, as_dtype(tensor.array.dtype))

    def _step(self, plan: Plan, inputs: Sequence[Recorded | None]) -> list[Recorded]:
        operands = [self._preset(ABSENT) if given is None else given for given in inputs]
        arrays = plan.run(tuple(operand.array for operand in operands))
        if self._operation in self._folded:
            return [self._preset(frozen(array)) for array in arrays]
        outputs = [self._new(array) for array in arrays]
        slots = [[value.slot for value in values] for values in (operands, outputs)]
        self._program.steps.append(
            Step(self._operation.outputs[0].name, plan, slots[0], slots[1], [])
        )
        return outputs

    def _new(self, array: Any) -> Recorded:
        self._program.preset.append(None)
        return Recorded(len(self._program.preset) - 1, array)

    def _preset(self, array: Any) -> Recorded:
        recorded = self._new(array)
        self._program.preset[recorded.slot] = array
        return recorded


def _plan(spec: OpSpec, inputs: Sequence[Recorded | None], named: Mapping[str, Any]) -> Plan:
    with about(spec.name):
        arguments = accept_arguments(spec, named)
    return plan_for(spec, tuple(ABSENT if x is None else x.array for x in inputs), arguments)
