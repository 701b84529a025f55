"""The tracer that records calls, and checks each as it is added."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

from opreg.dtypes import Array
from opreg.errors import ArgumentError, ArgumentTypeError, DTypeError, about
from opreg.program.call import SMALL, Call, Stored, frozen
from opreg.program.constants import KnownValues
from opreg.program.typing_rules import ValueType, infer_outputs
from opreg.shapes.symbolic import Symbols
from opreg.shapes.tensor_type import Tensor
from opreg.spec.arguments import NO_AXES, Argument
from opreg.spec.binding import Arguments, bind, by_parameters
from opreg.spec.model import OpSpec
from opreg.spec.operands import as_array, beside_tensors
from opreg.spec.scope import Scope
from opreg.spec.tracer import Tracer, Value
from opreg.spec.vocabulary import Vocabulary

_serial_numbers = count()


class Program(Tracer):
    """Calls, each after all that it reads. Its shapes may be symbolic."""

    def __init__(self, vocabulary: Vocabulary, vocabularies: dict[OpSpec, Vocabulary]) -> None:
        super().__init__(vocabulary)
        self.vocabularies = vocabularies
        self.calls: list[Call] = []
        # What a call is named if it is given no name.
        self.label = ""
        self._known = KnownValues()

    def vocabulary_of(self, spec: OpSpec) -> Vocabulary:
        """Return what the names in this op's rules meant when it first joined the graph."""
        return self.vocabularies.setdefault(spec, self.vocabulary)

    def type_of(self, value: Value) -> Tensor:
        """Return a value's shape, as rules see it, and its dtype."""
        if value.shape is None:
            raise ArgumentError("it needs a rank that is not yet known")
        return Tensor(tuple(map(Symbols().enter, value.shape)), value.dtype)

    def outputs_of(self, spec: OpSpec, /, *values: Any, **named: Any) -> Sequence[Any]:
        """Add an op, called as its function in `opreg.ops` is."""
        with about(spec.name):
            spelled = by_parameters(spec, values, named)
        return self.add(spec, *spelled)

    def add(
        self, spec: OpSpec, inputs: Sequence[Any], named: Mapping[str, Any], name: str | None = None
    ) -> tuple[Any, ...]:
        """Add an op, and a constant for each input that is not a value. Return its outputs."""
        with about(spec.name):
            given = {key: self._as_argument(spec.arguments.get(key), v) for key, v in named.items()}
            waiting = {key: value for key, value in given.items() if isinstance(value, Value)}
            inputs, arguments = bind(spec, inputs, given, unchecked=waiting)
            dtypes = [self.own(x).dtype if isinstance(x, Value) else None for x in inputs]
            pairs = zip(inputs, beside_tensors(spec, inputs, dtypes), strict=True)
            values = tuple(x if array is None else self.constant(array) for x, array in pairs)
            arguments |= _dtypes_from_values(spec, arguments, named)
        call = Call("op", values, spec, arguments)
        for key, value in named.items():
            if key not in waiting and isinstance(value, Value) and value.origin.is_feedable:
                call.settled[key] = value
        for key, value in waiting.items():
            dims, argument = self._known.of(value), spec.arguments[key]
            if dims is not None and dims.ndim == 1 and argument.kind in ("ints", "pair"):
                call.symbolic[key] = tuple(dims)
            elif dims is not None and not dims.ndim and (argument.exact or argument.kind == "int"):
                call.symbolic[key] = dims.item()
        return self.append(call, infer_outputs(call), name)

    def constant(self, value: Any, name: str | None = None) -> Any:
        """Add a constant, with a copy of the value."""
        return self.fixed(frozen(as_array(value)), name)

    def fixed(self, array: Array, name: str | None = None, key: Any = None) -> Any:
        """Add a constant with this very array. A small one is known by its contents."""
        if array.size <= SMALL:
            key = (array.dtype.name, array.shape, array.tobytes())
        call = Call("constant", stored=Stored(array), key=key or (next(_serial_numbers),))
        return self.append(call, [(array.shape, array.dtype)], name)[0]

    def append(
        self, call: Call, types: Sequence[ValueType], name: str | None = None
    ) -> tuple[Any, ...]:
        """Add a call, and return a value for each of its outputs."""
        call.name, call.index = name or self.label, len(self.calls)
        call.outputs = tuple(Value(self, call, *given) for given in types)
        self.calls.append(call)
        return call.outputs

    def own(self, value: Value) -> Value:
        """Return a value that this program may read."""
        return value

    def known_value(self, value: Value) -> Array | None:
        """Return a value's array, if it follows from constants and known sizes."""
        array = self._known.of(self.own(value))
        return None if array is None or array.dtype == object else array

    def _as_argument(self, argument: Argument | None, value: Any) -> Any:
        if argument is None or not isinstance(value, Value):
            return value
        if argument.kind in ("dtype", "flag", "text"):
            raise ArgumentTypeError(f"{argument.name} must be known when the graph is built")
        if argument.kind not in ("real", "reals") and value.dtype.kind not in "iu":
            raise DTypeError(f"{argument.name} must be made of integers, but {value!r} is not")
        return value if (known := self.known_value(value)) is None else decided(argument, known)


def _dtypes_from_values(spec: OpSpec, arguments: Arguments, named: Mapping[str, Any]) -> Arguments:
    """Return each dtype that follows from a value given as an argument. A number would lose it."""
    values = {name: x for name, x in named.items() if isinstance(x, Value)}
    return {
        a.name: a.accept(Scope(spec, arguments | values).evaluate(a.otherwise))
        for a in (spec.arguments.values() if values else ())
        if a.kind == "dtype" and a.otherwise and arguments[a.name] is None
        if values.keys() & a.otherwise.reads and set(a.otherwise.reads) <= arguments.keys()
    }


def decided(argument: Argument, array: Array) -> Any:
    """Return the argument that an array stands for. As in TensorFlow, an empty one has no axes."""
    return NO_AXES if argument.kind == "axes" and not array.size else array
