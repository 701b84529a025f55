"""Adds a graph's calls to a draft, for one set of feed shapes and deciding values."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

import numpy as np

from opreg.dtypes import Array
from opreg.errors import about
from opreg.program.call import Call, is_fixed
from opreg.program.constants import evaluate
from opreg.program.gradient import filled, input_gradient
from opreg.program.rewriting import Draft
from opreg.spec.tracer import Value


class Lowering:
    """It runs only the `deciding` calls, whose values are the arguments of others."""

    def __init__(self, draft: Draft, deciding: Container[Call]) -> None:
        self._draft, self._deciding = draft, deciding
        self._values: dict[Value | None, Any] = {None: None}
        self._calls: dict[Call, Call] = {}

    def lower(
        self, calls: Sequence[Call], arrays: Mapping[str, Array], results: Sequence[Value]
    ) -> None:
        """Fill the draft, given the arrays of the placeholders and variables."""
        draft = self._draft
        for call in calls:
            draft.label, count = call.name, len(draft.calls)
            with about(f"node {call.name}"):
                outputs = self._outputs(call, arrays)
                if call in self._deciding:
                    outputs = self._decided(outputs, draft.calls[count:])
            self._values.update(zip(call.outputs, outputs, strict=True))
        draft.results = self._lowered(results)
        draft.prune()

    def _lowered(self, values: Sequence[Value | None]) -> list[Any]:
        return [self._values[value] for value in values]

    def _outputs(self, call: Call, arrays: Mapping[str, Array]) -> Sequence[Value]:
        draft, inputs = self._draft, self._lowered(call.inputs)
        match call.kind:
            case "placeholder" | "variable" if call in self._deciding:
                return [draft.constant(arrays[call.name])]
            case "placeholder":
                feed = arrays[call.name]
                return draft.append(Call("placeholder", sample=feed), [(feed.shape, feed.dtype)])
            case "variable" | "constant":
                return call.outputs
            case "identity":
                return inputs
            case "shape":
                return [draft.fixed(np.array(inputs[0].shape, np.int64))]
            case "op":
                given = call.arguments.items()
                decided = {name: self._values[x] for name, x in given if isinstance(x, Value)}
                outputs = draft.add(call.op, inputs, call.arguments | decided)
                self._calls[call] = outputs[0].origin
                return outputs
            case "gradient":
                return self._gradient(call, inputs)

    def _decided(self, outputs: Sequence[Value], added: Sequence[Call]) -> list[Value]:
        """Run the calls that were added, and return their outputs as constants."""
        known: dict[Any, Value] = {}
        for call in (call for call in added if call.spec):
            call.inputs = tuple(known.get(x, x) for x in call.inputs)
            assert all(map(is_fixed, call.inputs))
            arrays = evaluate(call) or ()
            known.update(zip(call.outputs, map(self._draft.fixed, arrays), strict=True))
        return [known.get(value, value) for value in outputs]

    def _gradient(self, call: Call, seeds: Sequence[Value]) -> Sequence[Value]:
        draft, forward = self._draft, call.forward
        assert forward is not None
        resolved, declared = self._calls[forward].resolved, forward.op.inputs[call.declared]
        assert resolved is not None
        inputs, outputs = self._lowered(forward.inputs), self._lowered(forward.outputs)
        result = input_gradient(draft, resolved, declared, inputs, outputs, seeds)
        if result is None:
            given = inputs[call.declared :][: len(call.outputs)]
            return [filled(draft, like, False) for like in given]
        return result if isinstance(result, tuple) else (result,)
