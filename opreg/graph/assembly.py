"""The operations of a graph, and the checks on each as it is added."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from threading import RLock
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from opreg.dtypes import BY_NAME, Array, as_dtype, is_float
from opreg.errors import ArgumentError, ArgumentTypeError, DTypeError, about, brief, did_you_mean
from opreg.graph.known_values import KnownValues
from opreg.graph.node import Kind, Node, Operation, frozen
from opreg.graph.typing_rules import NodeType, output_types
from opreg.operands import as_array, as_operands
from opreg.registry import Registry, find_for_rule
from opreg.shapes.symbolic import Symbolic
from opreg.shapes.tensor_type import Tensor, TensorType
from opreg.signature import bind_parameters
from opreg.spec.arguments import NO_AXES, Argument
from opreg.spec.binding import accept_arguments, check_input_count
from opreg.spec.model import OpSpec
from opreg.spec.resolution import check_limits

MAX_OPERATIONS = 1_000_000


def check_size(operations: int) -> None:
    """Refuse a graph of this many operations if that is too many."""
    if operations > MAX_OPERATIONS:
        raise ArgumentError(f"a graph may have {MAX_OPERATIONS} operations, but this has more")


class Assembly:
    """Operations are only ever appended, each after all that it reads."""

    def __init__(self, registry: Registry | None) -> None:
        self.registry = registry
        self.operations: list[Operation] = []
        self.nodes: dict[str, Node] = {}
        self.differentiating = False
        # Names that an importer has yet to give.
        self.reserved: set[str] = set()
        self._known = KnownValues()
        self._lock = RLock()
        self._uses: Counter[str] = Counter()

    def find(self, wanted: Node | str) -> Node:
        """Return this graph's node, given it or its name. `y:0` is another spelling of `y`."""
        if (node := self.get(wanted)) is not None:
            return node
        if isinstance(wanted, Node):
            raise ArgumentError(f"{wanted.name} belongs to another graph")
        if not isinstance(wanted, str):
            raise ArgumentTypeError(f"expected a node or its name, not {brief(wanted)}")
        name = wanted.removesuffix(":0")
        raise ArgumentError.worded_later(
            lambda: f"no node is named {name!r}{did_you_mean(name, [*self.nodes])}"
        )

    def get(self, wanted: object) -> Node | None:
        """Return what `find` does, or None."""
        if isinstance(wanted, str):
            return self.nodes.get(wanted if wanted in self.nodes else wanted.removesuffix(":0"))
        if isinstance(wanted, Node) and wanted._assembly is self:
            name = wanted.name
            return wanted if self.nodes.get(name) is wanted else None
        return None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep what the block adds only if it succeeds."""
        with self._lock:
            count = len(self.operations)
            try:
                yield
            except BaseException:
                self.truncate(count)
                raise

    def truncate(self, count: int) -> None:
        """Take back every operation after the first `count`."""
        for operation in self.operations[count:]:
            for node in operation.outputs:
                node._withdraw()
        del self.operations[count:]

    def append(
        self, operation: Operation, types: Sequence[NodeType], name: str | None
    ) -> Operation:
        """Add an operation, with a node for each output: `name`, `name:1` and so on."""
        _check_name(name)
        with self._lock:
            check_size(len(self.operations) + 1)
            first = name or self.fresh_name(
                operation.spec.name if operation.spec else operation.kind
            )
            names = [first, *(f"{first}:{index}" for index in range(1, len(types)))]
            if taken := self.nodes.keys() & names:
                raise ArgumentError(f"a node is already named {min(taken)!r}")
            operation.index, operation.backward = len(self.operations), self.differentiating
            operation.outputs = tuple(
                Node(self, operation, n, *t) for n, t in zip(names, types, strict=True)
            )
            self.operations.append(operation)
            self.nodes.update(zip(names, operation.outputs, strict=True))
        return operation

    def fresh_name(self, stem: str) -> str:
        """Return `stem`, or if that is taken `stem_1`, `stem_2` and so on."""
        name = stem
        while name in self.nodes or name in self.reserved:
            self._uses[stem] += 1
            name = f"{stem}_{self._uses[stem]}"
        return name

    def placeholder(self, name: str, shape: Iterable[Any] | None, dtype: DTypeLike) -> Node:
        """Add an input. Its dims are ints, names, or None or -1 for unknown."""
        with about(f"placeholder {_check_name(name)}"):
            if isinstance(shape, Iterable) and not isinstance(shape, str):
                shape = [None if isinstance(d, int | np.integer) and d == -1 else d for d in shape]
            checked = None if shape is None else TensorType(shape, dtype).shape
            if not all(isinstance(dim, int) or dim.is_Symbol for dim in checked or ()):
                raise ArgumentError(
                    f"a dim must be a size, a name or None, not a formula: {checked}"
                )
            check_limits("it", Tensor(checked or (), as_dtype(dtype)))
            return self.append(
                Operation("placeholder"), [(checked, as_dtype(dtype))], name
            ).outputs[0]

    def stored(self, kind: Kind, value: Any, name: str | None) -> Node:
        """Add a variable or a constant, with a copy of the value."""
        with about(f"{kind} {name}" if _check_name(name) else kind):
            array = as_array(value)
            check_limits("it", Tensor(array.shape, array.dtype))
            array = array if kind == "constant" and _is_immutable(array) else frozen(array)
            if kind == "variable" and not is_float(array.dtype):
                raise DTypeError(f"a variable must hold floats, but this is {array.dtype}")
            array.flags.writeable = kind == "variable"
            operation = Operation(kind, stored=array)
            return self.append(operation, [(array.shape, array.dtype)], name).outputs[0]

    def identity(self, node: Node, name: str | None) -> Node:
        """Add another name for a node."""
        operation = Operation("identity", (self.find(node),))
        return self.append(operation, [(node.shape, node.dtype)], name).outputs[0]

    def shape_of(self, node: Node, name: str | None) -> Node:
        """Add a node whose value is another's shape."""
        operation = Operation("shape", (self.find(node),))
        shape = TensorType([None if node.shape is None else len(node.shape)], "int64").shape
        return self.append(operation, [(shape, BY_NAME["int64"])], name).outputs[0]

    def apply(self, op: str, /, *values: Any, **named: Any) -> Any:
        """Add an op, called as its function in `opreg.ops` is."""
        spec = find_for_rule(op, self.registry)
        with about(spec.name):
            if any(map(_has_symbol, (*values, *named.values()))):
                raise ArgumentTypeError("a symbolic size has no value yet; use graph.shape_of")
            inputs, arguments = bind_parameters(spec, values, named)
        outputs = self.call(spec, inputs, arguments, None).outputs
        return outputs if len(spec.outputs) > 1 else outputs[0]

    def call(
        self, spec: OpSpec, inputs: Sequence[Any], named: Mapping[str, Any], name: str | None
    ) -> Operation:
        """Add an op, and a constant for each input that is not a node."""
        with self.transaction():
            with about(spec.name):
                nodes = self._as_nodes(spec, check_input_count(spec, inputs))
                given = {
                    key: self._as_argument(spec.arguments.get(key), v) for key, v in named.items()
                }
                waiting = {key: value for key, value in given.items() if isinstance(value, Node)}
                arguments = accept_arguments(spec, given, unchecked=waiting)
            operation = Operation("op", nodes, spec, arguments)
            for key, node in waiting.items():
                dims = self._known.of(node)
                if dims is not None and dims.ndim == 1 and spec.arguments[key].kind == "ints":
                    operation.symbolic[key] = tuple(dims)
            return self.append(operation, output_types(spec, operation), name)

    def known_value(self, node: Node) -> Array | None:
        """Return a node's value, if it follows from constants and known sizes."""
        value = self._known.of(self.find(node))
        return None if value is None or value.dtype == object else value

    def _as_nodes(self, spec: OpSpec, inputs: Sequence[Any]) -> tuple[Node | None, ...]:
        # A Python number takes its dtype from a node as it would from an array.
        stand_ins = [np.empty(0, self.find(x).dtype) if isinstance(x, Node) else x for x in inputs]
        pairs = zip(inputs, as_operands(spec, stand_ins), strict=True)
        return tuple(
            x if x is None or isinstance(x, Node) else self.stored("constant", array, None)
            for x, array in pairs
        )

    def _as_argument(self, argument: Argument | None, value: Any) -> Any:
        if argument is None or not isinstance(value, Node):
            return value
        if argument.kind in ("dtype", "flag"):
            raise ArgumentTypeError(f"{argument.name} must be known when the graph is built")
        if argument.kind != "real" and value.dtype.kind not in "iu":
            raise DTypeError(f"{argument.name} must be made of integers, but {value!r} is not")
        known = self.known_value(value)
        return value if known is None else argument_value(argument, known)


def argument_value(argument: Argument, tensor: Array) -> Any:
    """Return what a tensor means as an argument. As in TensorFlow, an empty one names no axes."""
    return NO_AXES if argument.kind == "axes" and not tensor.size else tensor


def _check_name(name: str | None) -> str | None:
    if name is not None and not (isinstance(name, str) and name):
        raise ArgumentTypeError(f"a name must be text, but it is {brief(name)}")
    return name


def _is_immutable(array: Array) -> bool:
    """Return whether it is a plain view of `bytes`, as an importer's are, and so needs no copy."""
    owner: Any = array
    while isinstance(owner, np.ndarray):
        owner = owner.base
    plain = (
        array.flags.c_contiguous and array.flags.aligned and array.dtype is as_dtype(array.dtype)
    )
    return isinstance(owner, bytes) and plain and not array.flags.writeable


def _has_symbol(value: Any) -> bool:
    items = value if isinstance(value, tuple | list) else [value]
    return any(isinstance(item, Symbolic) or hasattr(item, "free_symbols") for item in items)
