"""The tracer whose values are those of an ONNX graph."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np
import onnx
from onnx import helper

from opreg.dtypes import BY_NAME, DType, as_dtype
from opreg.errors import about
from opreg.graph.sizes import Sizes
from opreg.program.call import Call, data_of, frozen
from opreg.program.program import Program
from opreg.shapes.symbolic import UndecidedError, UnknownSizeError, is_size, number_like
from opreg.shapes.tensor_type import Tensor
from opreg.spec.argument_symbols import bind_with_sizes
from opreg.spec.arguments import NO_AXES, NoAxes
from opreg.spec.binding import by_parameters
from opreg.spec.inference import infer_dtypes
from opreg.spec.model import OpSpec
from opreg.spec.operands import beside_tensors
from opreg.spec.resolution import resolve
from opreg.spec.tracer import Value
from opreg.spec.vocabulary import Vocabulary

OPSET = 18
# What stands in for a dtype that an op does not take, by choice.
_WIDER = ("int32", "int64", "float32", "float64")


def code_of(dtype: DType) -> int:
    """Return ONNX's code for a dtype."""
    return helper.np_dtype_to_tensor_dtype(dtype)


def unshaped(dtype: DType) -> Tensor:
    """Return the type of a value whose rank is not known."""
    return Tensor(None, dtype)  # type: ignore[arg-type]


class Writer(Program):
    """`lower` is given each call of an op with its outputs' types, and writes it as nodes.

    A call that it cannot write is kept as a gap, which matters only if an output needs it.
    """

    def __init__(self, vocabulary: Vocabulary, lower: Callable[..., Sequence[Value] | str]) -> None:
        super().__init__(vocabulary, {})
        self._lower, self._numbers = lower, count()
        self.names: dict[Value, str] = {}
        self.taken: set[str] = set()
        self.nodes: list[onnx.NodeProto] = []
        self.constants: dict[str, Value] = {}
        # Why each value that nothing makes could not be written.
        self.gaps: dict[str, tuple[str, list[str]]] = {}
        self._small: dict[Any, Value] = {}

    def type_of(self, value: Value) -> Tensor:
        """Return a value's shape and dtype."""
        return Tensor(value.shape, value.dtype)

    def outputs_of(self, spec: OpSpec, /, *values: Any, **named: Any) -> Sequence[Any]:
        """Write an op. Sizes may be symbolic, as inputs and in any numeric argument."""
        with about(spec.name):
            given, named = by_parameters(spec, values, named)
            named = {n: NO_AXES if isinstance(v, NoAxes) else v for n, v in named.items()}
            given, arguments = bind_with_sizes(spec, given, named)
            like = [
                x.dtype if isinstance(x, Value) else number_like(x) if is_size(x) else None
                for x in given
            ]
            pairs = zip(given, beside_tensors(spec, given, like), strict=True)
        inputs = tuple(
            x if a is None else self.tensor(x if is_size(x) else a, a.dtype) for x, a in pairs
        )
        call = Call("op", inputs, spec, arguments)
        if all(x.shape is not None for x in call.reads()):
            try:
                call.resolved = resolve(
                    spec, [None if x is None else self.type_of(x) for x in inputs], arguments
                )
                return self.written(call, [*call.resolved.named.values()])
            except (UndecidedError, UnknownSizeError):
                call.resolved = None
        unknown = [None if x is None else unshaped(x.dtype) for x in inputs]
        return self.written(call, [*map(unshaped, infer_dtypes(spec, unknown, arguments))])

    def written(self, call: Call, types: Sequence[Tensor]) -> Sequence[Value]:
        """Write a call on its own values, and return its outputs in these types."""
        made = self._lower(self, call, types)
        if isinstance(made, str):
            return self.gap(made, [*call.needs()], types)
        return [self.retyped(self.cast(y, t.dtype), t) for y, t in zip(made, types, strict=True)]

    def gap(self, why: str, reads: Sequence[Any], types: Sequence[Tensor]) -> Sequence[Value]:
        """Return outputs that nothing makes."""
        outputs, needs = self._values([], types), [self.names[x] for x in reads if x is not None]
        self.gaps |= {self.names[y]: (why, needs) for y in outputs}
        return outputs

    def retyped(self, x: Value, like: Tensor) -> Value:
        """Return a value with more or other words for its shape."""
        if x.origin.kind == "constant":
            return x
        return self._values(
            [x], [Tensor(x.shape if like.shape is None else like.shape, x.dtype)], self.names[x]
        )[0]

    def source(self, name: str, like: Tensor) -> Value:
        """Return a value that nothing in the graph makes."""
        return self._values([], [like], name)[0]

    def _values(
        self, reads: Sequence[Value], types: Sequence[Tensor], name: str = ""
    ) -> Sequence[Value]:
        outputs = self.append(
            Call("placeholder", tuple(reads)), [(t.shape, t.dtype) for t in types]
        )
        self.names |= {y: name or self.fresh_name() for y in outputs}
        return outputs

    def fresh_name(self) -> str:
        """Return a name that nothing has."""
        return next(name for n in self._numbers if (name := f"v{n}") not in self.taken)

    def fixed(self, array: Any, name: str | None = None, key: Any = None) -> Any:
        """Add an initializer. Small ones that are equal are one."""
        value = super().fixed(array)
        if not name and (known := self._small.setdefault(value.origin.key, value)) is not value:
            return known
        self.names[value] = name or self.fresh_name()
        self.constants[self.names[value]] = value
        return value

    def tensor(self, x: Any, dtype: Any = "int64") -> Any:
        """Return a value in a dtype, given one, or a number, size, array or list of any of them."""
        dtype = as_dtype(dtype)
        if isinstance(x, list | tuple) and any(isinstance(n, Value) or is_size(n) for n in x):
            items = [self.node("Reshape", self.tensor(n, dtype), [1], like=(1,)) for n in x]
            return self.node("Concat", *items, axis=0, like=(len(x),))
        if is_size(x):
            x = Sizes(self, []).scalar(x)
        return (
            self.cast(x, dtype) if isinstance(x, Value) else self.fixed(frozen(np.array(x, dtype)))
        )

    def shape_of(self, x: Value) -> Value:
        """Return a vector of a value's sizes."""
        rank = None if x.rank is None else (x.rank,)
        return self.node("Shape", x, like=Tensor(rank, BY_NAME["int64"]))  # type: ignore[arg-type, no-any-return]

    def cast(self, x: Value, dtype: DType) -> Any:
        """Return a value in a dtype."""
        if x.dtype == dtype:
            return x
        return self._node("Cast", [x], [Tensor(x.shape, dtype)], {"to": code_of(dtype)})[0]

    def node(self, op: str, /, *inputs: Any, like: Any = ..., **attributes: Any) -> Any:
        """Add a standard node. An input that is not a value or None becomes one of int64.

        `like` is the output's type or only its shape, by default the first input's; or a list of
        types. An input of a dtype that the op does not take is widened, and the result cast back.
        """
        given: Any = [x if x is None or isinstance(x, Value) else self.tensor(x) for x in inputs]
        while given and given[-1] is None:
            given.pop()
        first, schema = given[0], onnx.defs.get_schema(op, OPSET)
        types: Any = like if isinstance(like, list) else [first if like is ... else like]
        types = [t if hasattr(t, "dtype") else Tensor(t, first.dtype) for t in types]
        wide: dict[str, DType] = {}
        for at, x in enumerate(given):
            formal = schema.inputs[min(at, len(schema.inputs) - 1)]
            if x is not None and (dtype := _taken(x.dtype, formal.types)) != x.dtype:
                given[at], wide[formal.type_str] = self.cast(x, dtype), dtype
        formals = (schema.outputs[min(at, len(schema.outputs) - 1)] for at in count())
        made = [
            Tensor(t.shape, wide.get(f.type_str, t.dtype))
            for t, f in zip(types, formals, strict=False)
        ]
        outputs = [
            self.cast(y, t.dtype)
            for y, t in zip(self._node(op, given, made, attributes), types, strict=True)
        ]
        return outputs if isinstance(like, list) else outputs[0]

    def _node(
        self, op: str, inputs: Sequence[Any], types: Sequence[Tensor], attributes: Mapping[str, Any]
    ) -> Sequence[Value]:
        outputs = self._values([x for x in inputs if x is not None], types)
        names = ([self.names.get(x, "") for x in each] for each in (inputs, outputs))
        self.nodes.append(helper.make_node(op, *names, **attributes))  # type: ignore[arg-type]
        return outputs

    def scan(
        self, step: Callable[..., Sequence[Value]], states: Sequence[Value], rows: Sequence[Value]
    ) -> Any:
        """Return each state after every step. A step gets the states and a row of each sequence."""
        nodes, calls, self.nodes = self.nodes, len(self.calls), []
        types = [*map(self.type_of, states), *(Tensor(x.shape[1:], x.dtype) for x in rows)]
        inputs = self._values([], types)
        outputs = [self.node("Identity", y) for y in [*step(*inputs)] * 2]
        fed, made = (
            [helper.make_tensor_value_info(self.names[x], code_of(x.dtype), None) for x in each]
            for each in (inputs, outputs)
        )
        body, self.nodes = helper.make_graph(self.nodes, "step", fed, made), nodes
        # No size may be read from what exists only in a step.
        del self.calls[calls:]
        like = [*states, *(Tensor((rows[0].shape[0], *x.shape), x.dtype) for x in states)]
        return self.node("Scan", *states, *rows, like=like, body=body, num_scan_inputs=len(rows))[
            len(states) :
        ]

    def needed(
        self, outputs: Sequence[str]
    ) -> tuple[list[onnx.NodeProto], dict[str, Any], list[str]]:
        """Return the nodes, the initializers' arrays and the gaps that these values need."""
        makers = {name: node for node in self.nodes for name in node.output}
        names, unvisited = set(outputs), list(outputs)
        while unvisited:
            name = unvisited.pop()
            reads = _reads(makers[name]) if name in makers else self.gaps.get(name, ("", []))[1]
            unvisited += (new := {*reads} - names)
            names |= new
        nodes = [node for node in self.nodes if not names.isdisjoint(node.output)]
        arrays = {name: data_of(x) for name, x in self.constants.items() if name in names}
        return nodes, arrays, sorted({why for name, (why, _) in self.gaps.items() if name in names})


def _reads(node: onnx.NodeProto) -> list[str]:
    inner = (name for a in node.attribute for each in a.g.node for name in _reads(each))
    return [*node.input, *inner]


def _taken(dtype: DType, allowed: Any) -> DType:
    """Return the dtype, or else the first of those allowed that holds its values, or most."""

    def is_allowed(each: DType) -> bool:
        return f"tensor({onnx.TensorProto.DataType.Name(code_of(each)).lower()})" in allowed

    wider = [as_dtype(name) for name in _WIDER if is_allowed(as_dtype(name))]
    wider = [each for each in wider if each.kind == "f" or dtype.kind in "biu"]
    holding = (
        each for each in wider if np.can_cast(dtype, each) or dtype.itemsize == each.itemsize == 8
    )
    return dtype if is_allowed(dtype) or not wider else next(holding, wider[-1])
