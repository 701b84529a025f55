"""Adds a graph's calls to a draft, for one set of feed shapes and deciding values."""

from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from typing import Any

from opreg.dtypes import BY_NAME, is_float
from opreg.errors import about
from opreg.graph.node import name_of
from opreg.program.call import Call, frozen, is_fixed
from opreg.program.constants import evaluate_at_all_costs, settled
from opreg.program.gradient import filled, input_gradients
from opreg.program.program import decided
from opreg.program.rewriting import Draft
from opreg.spec.binding import accept_arguments
from opreg.spec.inference import resolve_call
from opreg.spec.resolution import Resolved
from opreg.spec.tracer import Value

# Given a call, its seeds and which inputs are wanted, it returns each input's gradient.
_Differentiate = Callable[[Call, Sequence[Any], Sequence[bool]], Sequence[Any]]


class Gradients:
    """Works out together the gradients that have waited for one call, as a rule may give many."""

    def __init__(self, calls: Sequence[Call], differentiate: _Differentiate) -> None:
        self._differentiate = differentiate
        self._wanted: dict[Any, set[int]] = defaultdict(set)
        self._found: dict[Any, Sequence[Any]] = {}
        for call in (call for call in calls if call.forward):
            floats = (at for at, y in enumerate(call.outputs, call.declared) if is_float(y.dtype))
            self._wanted[self._key(call)].update(floats)

    @staticmethod
    def _key(call: Call) -> tuple[Any, ...]:
        return call.forward, *map(id, call.inputs)

    def of(self, call: Call) -> Sequence[Any]:
        """Return the outputs of one of the calls."""
        assert call.forward is not None
        if (key := self._key(call)) not in self._found:
            wanted = [at in self._wanted[key] for at in range(len(call.forward.inputs))]
            self._found[key] = self._differentiate(call.forward, call.inputs, wanted)
        return self._found[key][call.declared :][: len(call.outputs)]

    def forget(self, call: Call) -> None:
        """Take back what was worked out for a call."""
        self._found.pop(self._key(call), None)


class Lowering:
    """It runs only the `deciding` calls, whose values are the arguments of others.

    It leaves out the calls that have to run `alone`, or prove to, and all that waits for them.
    """

    def __init__(self, draft: Draft, deciding: Container[Call], alone: Container[Call]) -> None:
        self._draft, self._deciding, self._alone = draft, deciding, alone
        self._values: dict[Value | None, Any] = {None: None}
        self.lowered: set[Call] = set()
        # Those that can run as soon as the draft has; and an output of each impure one in that.
        self.left_alone: list[Call] = []
        self.effects: list[Value] = []

    def lower(
        self, sources: Sequence[Value], calls: Sequence[Call], arrays: Mapping[str, Any]
    ) -> None:
        """Fill the draft, given the sources' layouts, and the arrays of those that decide."""
        draft, gradients = self._draft, Gradients(calls, self._gradients)
        for x in sources:
            draft.label = name_of(x)
            self._values[x] = x if is_fixed(x) else self._source(x, arrays[name_of(x)])
        # Effects keep their order, so once one has been left out all the later ones wait.
        is_behind = False
        for call in calls:
            draft.label, count = call.name, len(draft.calls)
            is_ready, outputs = all(x in self._values for x in call.needs()), None
            if is_ready and call not in self._alone:
                with about(call.subject):
                    outputs = self._outputs(call, gradients)
            added = draft.calls[count:]
            is_pure = call.is_pure and all(step.is_pure for step in added)
            finds = any(step.resolved and step.resolved.found for step in added)
            must_wait = not is_pure and (is_behind or call in self._deciding)
            if outputs is None or finds or must_wait:
                del draft.calls[count:]
                gradients.forget(call)
                self.left_alone += [call] * (is_ready and (is_pure or not is_behind))
                is_behind |= not is_pure
                continue
            if call in self._deciding:
                with about(call.subject):
                    outputs = self._decided(outputs, added)
            self._values.update(zip(call.outputs, outputs, strict=True))
            self.lowered.add(call)
            self.effects += () if is_pure else call.outputs[:1]

    def values_of(self, values: Sequence[Value | None]) -> list[Any]:
        """Return the draft's values for the graph's."""
        return [self._values[value] for value in values]

    def _source(self, x: Value, array: Any) -> Any:
        if x.origin in self._deciding:
            return self._draft.known(array if array.dtype == object else frozen(array), x.dtype)
        return x if x.origin.kind == "variable" else self._draft.feed(array)

    def _outputs(self, call: Call, gradients: Gradients) -> Sequence[Value] | None:
        """Return None for the gradient of a body that finds a size."""
        draft, inputs = self._draft, self.values_of(call.inputs)
        if call.kind == "shape":
            return [draft.known(settled(inputs[0].shape, "int64"), BY_NAME["int64"])]
        if call.spec:
            return draft.add(call.op, inputs, self._arguments(call))
        if call.forward and call.forward.op.body and self._resolved(call.forward).trace.finds_sizes:
            return None
        return gradients.of(call) if call.forward else inputs

    def _resolved(self, call: Call) -> Resolved:
        arguments = accept_arguments(call.op, self._arguments(call))
        return resolve_call(call.op, self.values_of(call.inputs), arguments)

    def _arguments(self, call: Call) -> dict[str, Any]:
        return decided_arguments(call, lambda x: self._known(self._values[x]))

    def _known(self, x: Value) -> Any:
        return self._draft.known_value(x) if x.origin.sizes is None else x.origin.sizes

    def _decided(self, outputs: Sequence[Value], added: Sequence[Call]) -> list[Value]:
        """Run the calls that were added, and return their outputs as constants."""
        known: dict[Any, Value] = {}
        for call in (call for call in added if call.spec):
            call.inputs = tuple(known.get(x, x) for x in call.inputs)
            pairs = zip(call.outputs, evaluate_at_all_costs(call), strict=True)
            known |= {y: self._draft.known(array, y.dtype) for y, array in pairs}
        return [known.get(value, value) for value in outputs]

    def _gradients(self, call: Call, seeds: Sequence[Any], wanted: Sequence[bool]) -> list[Any]:
        draft, inputs = self._draft, self.values_of(call.inputs)
        tensors = inputs, self.values_of(call.outputs), self.values_of(seeds)
        found = input_gradients(draft, self._resolved(call), *tensors, wanted)
        triples = zip(inputs, found, wanted, strict=True)
        return [filled(draft, x, False) if flag and dx is None else dx for x, dx, flag in triples]


def decided_arguments(call: Call, array_of: Callable[[Value], Any]) -> dict[str, Any]:
    """Return a call's arguments, with what each node among them has turned out to be."""
    return {
        name: decided(call.op.arguments[name], array_of(x)) if isinstance(x, Value) else x
        for name, x in call.arguments.items()
    }
