"""One run of a graph as a list of calls, with every shape and argument known. Passes rewrite it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

import numpy as np

from opreg.call_key import ABSENT
from opreg.dtypes import Array, DType
from opreg.errors import about
from opreg.graph.node import Node, Operation, frozen
from opreg.operands import as_operands
from opreg.planner import plan_for
from opreg.registry import built_in, is_built_in
from opreg.runtime.plan import Plan
from opreg.shapes.tensor_type import Tensor
from opreg.signature import bind_parameters
from opreg.spec.binding import Arguments, accept_arguments, check_input_count, name_inputs
from opreg.spec.model import OpSpec


@dataclass(eq=False, repr=False)
class Value:
    """A tensor that a call makes, that is read from a `source`, or that is fixed."""

    shape: tuple[int, ...]
    dtype: DType
    call: Call | None = None
    source: Node | None = None
    constant: Operation | None = None
    # A source's array is that of the first run, and stands only for its layout.
    array: Array | None = None
    # Only fixed values have one. It is the same in every trace of the graph.
    key: bytes | None = None

    @staticmethod
    def fixed(array: Array, key: bytes | None = None) -> Value:
        """Return a fixed value. Without a key, it is a copy that is known by its contents."""
        if key is None:
            array = frozen(array)
            key = sha256(f"{array.dtype}{array.shape}".encode() + array.tobytes()).digest()
        return Value(array.shape, array.dtype, array=array, key=key)

    def data(self) -> Array:
        """Return a fixed value's elements."""
        array = self.constant.value if self.constant else self.array
        assert array is not None
        return array if array.shape == self.shape else array.reshape(self.shape)

    def made_by(self, *ops: str) -> Call | None:
        """Return the call that makes it, if that is of one of these built-in ops."""
        return self.call if self.call and self.call.op in ops else None


@dataclass(eq=False, repr=False)
class Call:
    """An op on values, named for the node that it came from."""

    name: str
    spec: OpSpec
    inputs: tuple[Value | None, ...]
    arguments: Arguments
    outputs: tuple[Value, ...] = ()

    @property
    def op(self) -> str | None:
        """The op's name if it is built in. A pass can assume nothing of any other."""
        return self.spec.name if is_built_in(self.spec) else None

    @property
    def given(self) -> dict[str, Any]:
        """The inputs and arguments by name, with which `Trace.apply` would make this call again."""
        return name_inputs(self.spec, self.inputs) | self.arguments

    def reads(self) -> Iterator[Value]:
        """Yield the inputs that are there."""
        return (value for value in self.inputs if value is not None)

    def plan(self) -> Plan:
        """Check the call, and return its plan. Memory that is never touched stands in for data."""
        arrays = (
            ABSENT if x is None else np.empty(x.shape, x.dtype) if x.array is None else x.array
            for x in self.inputs
        )
        return plan_for(self.spec, tuple(arrays), self.arguments)

    def derived(self, name: str) -> Any:
        """Return an argument, dim or let as the op's rules see it."""
        return self.plan().resolved.scope[name]


@dataclass
class Trace:
    """Calls, each after those that it reads."""

    calls: list[Call] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)
    # How often each value is read or returned, during a rewrite.
    readers: Counter[Value] = field(default_factory=Counter)
    # What new calls are named.
    name: str = ""
    # Every call, those that were dropped too.
    _made: list[Call] = field(default_factory=list)

    def close(self) -> None:
        """Part each call from its outputs, or that cycle would keep feeds and constants alive."""
        for call in self._made:
            call.outputs = ()

    def add(self, spec: OpSpec, inputs: Sequence[Any], named: Mapping[str, Any]) -> Call:
        """Append a call. An input that is not a value becomes a fixed one."""
        with about(spec.name):
            inputs = check_input_count(spec, inputs)
            stand_ins = [np.empty(0, x.dtype) if isinstance(x, Value) else x for x in inputs]
            pairs = zip(inputs, as_operands(spec, stand_ins), strict=True)
            values = (x if isinstance(x, Value | None) else Value.fixed(a) for x, a in pairs)
            call = Call(self.name, spec, tuple(values), accept_arguments(spec, named))
        types = call.plan().output_types().values()
        self._made.append(call)
        call.outputs = tuple(Value(t.shape, t.dtype, call) for t in types)
        self.calls.append(call)
        return call

    def apply(self, op: str, /, *values: Any, **named: Any) -> Value:
        """Append a built-in op, called as its function in `opreg.ops` is."""
        spec = built_in(op)
        return self.add(spec, *bind_parameters(spec, values, named)).outputs[0]

    def type_of(self, tensor: Value) -> Tensor:
        """Return a value's shape and dtype."""
        return Tensor(tensor.shape, tensor.dtype)

    def rewrite(self, rule: Callable[[Call], Value | Sequence[Value] | None]) -> None:
        """Offer each call to the rule, which may append others and return its new outputs."""
        calls, self.calls = self.calls, []
        self.readers = Counter([*self.results, *(x for call in calls for x in call.reads())])
        replaced: dict[Any, Value] = {}
        for call in calls:
            self.name = call.name
            call.inputs = tuple(replaced.get(x, x) for x in call.inputs)
            self.calls.append(call)
            found = rule(call) or ()
            for old, new in zip(
                call.outputs, [found] if isinstance(found, Value) else found, strict=False
            ):
                replaced[old] = new
                self.readers[new] += self.readers[old]
        self.results = [replaced.get(value, value) for value in self.results]
        self.prune()

    def prune(self) -> None:
        """Drop the calls that no result depends on."""
        needed, kept = set(self.results), []
        for call in reversed(self.calls):
            if not needed.isdisjoint(call.outputs):
                needed.update(call.reads())
                kept.append(call)
        self.calls, self.readers = kept[::-1], Counter()
