"""A program for one set of shapes, while passes rewrite it."""

from collections import Counter
from collections.abc import Callable, Container, Sequence
from typing import Any

from opreg.backends.key import Layout
from opreg.dtypes import Array, DType, as_dtype
from opreg.errors import about
from opreg.program.call import Call
from opreg.program.constants import KnownValues
from opreg.program.program import Program
from opreg.program.typing_rules import ValueType
from opreg.spec.model import OpSpec
from opreg.spec.tracer import Value
from opreg.spec.vocabulary import Vocabulary


class Draft(Program):
    """It has only ops, placeholders and constants, and reads a graph's stored values directly."""

    def __init__(self, vocabulary: Vocabulary, vocabularies: dict[OpSpec, Vocabulary]) -> None:
        super().__init__(vocabulary, vocabularies)
        self.results: list[Value] = []
        # How often each value is read or returned, during a rewrite.
        self.readers: Counter[Value] = Counter()
        self._made: list[Call] = []

    def append(
        self, call: Call, types: Sequence[ValueType], name: str | None = None
    ) -> tuple[Any, ...]:
        """Add a call, and return a value for each of its outputs."""
        self._made.append(call)
        return super().append(call, types, name)

    def feed(self, x: Any) -> Value:
        """Add a placeholder that is laid out like an array."""
        call = Call("placeholder", layout=Layout.of(x))
        value: Value = self.append(call, [(x.shape, as_dtype(x.dtype))])[0]
        return value

    def known(self, array: Array, dtype: DType) -> Any:
        """Add a constant; or for an array of objects, a placeholder that a template fills."""
        if array.dtype != object:
            return self.fixed(array)
        call = Call("placeholder", sizes=array, key=(dtype.name, repr(array.tolist())))
        return self.append(call, [(array.shape, dtype)])[0]

    def close(self) -> None:
        """Break the cycles that would keep constants alive."""
        for call in self._made:
            call.outputs, call.stored = (), None
        self.calls, self.results, self._made, self._known = [], [], [], KnownValues()

    def rewrite(self, rule: Callable[[Call], Value | Sequence[Value] | None]) -> bool:
        """Offer each op to the rule, which may add others and return its new outputs.

        Return whether it did so for any.
        """
        calls, self.calls = [call for call in self.calls if call.spec], []
        self.readers = Counter([*self.results, *(x for call in calls for x in call.reads())])
        replaced: dict[Any, Value] = {}
        for call in calls:
            self.label = call.name
            call.inputs = tuple(replaced.get(x, x) for x in call.inputs)
            self.calls.append(call)
            with about(call.subject):
                found = rule(call)
            outputs = [found] if isinstance(found, Value) else found or ()
            for old, new in zip(call.outputs, outputs, strict=False):
                replaced[old] = new
                self.readers[new] += self.readers[old]
        self.results = [replaced.get(value, value) for value in self.results]
        self.prune(replaced)
        return bool(replaced)

    def prune(self, replaced: Container[Value] = frozenset()) -> None:
        """List only the ops that some result depends on, and those with effects of their own."""
        needed, kept = set(self.results), []
        for call in reversed(self.calls):
            has_effects = not call.is_pure and call.outputs[0] not in replaced
            if call.spec and (has_effects or not needed.isdisjoint(call.outputs)):
                needed.update(call.reads())
                kept.append(call)
        self.calls, self.readers = kept[::-1], Counter()
