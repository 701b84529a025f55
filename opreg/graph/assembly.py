"""A graph's program, whose values have names, and to which additions are made whole."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from threading import RLock
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from opreg.dtypes import BY_NAME, Array, as_dtype, is_float
from opreg.errors import ArgumentError, ArgumentTypeError, DTypeError, about, brief, did_you_mean
from opreg.graph.node import Node
from opreg.graph.sizes import Sizes
from opreg.program.call import Call, Stored, ancestors, frozen
from opreg.program.constants import KnownValues
from opreg.program.program import Program
from opreg.program.typing_rules import ValueType
from opreg.shapes.symbolic import is_size, number_like
from opreg.shapes.tensor_type import Tensor, TensorType
from opreg.spec.binding import Spelled
from opreg.spec.model import OpSpec
from opreg.spec.operands import as_array, beside_tensors
from opreg.spec.registry import Registry
from opreg.spec.resolution import check_limits
from opreg.spec.tracer import Value
from opreg.spec.vocabulary import Vocabulary

MAX_OPERATIONS = 1_000_000


def check_size(operations: int) -> None:
    """Refuse a graph of this many operations if that is too many."""
    if operations > MAX_OPERATIONS:
        raise ArgumentError(f"a graph may have {MAX_OPERATIONS} operations, but this has more")


class Assembly(Program):
    """Calls are only ever appended."""

    def __init__(self, registry: Registry | None) -> None:
        super().__init__(Vocabulary.of(registry), {})
        self.registry = registry
        self.nodes: dict[str, Node] = {}
        self.differentiating = False
        # Names that an importer has yet to give.
        self.reserved: set[str] = set()
        # The calls of impure ops, and the placeholders that each needs.
        self.effects: dict[Call, set[Value]] = {}
        self._lock = RLock()
        self._uses: Counter[str] = Counter()

    def built_in(self, name: str) -> OpSpec:
        """Return the op that an operator means now."""
        return Vocabulary.of(self.registry).built_in(name)

    def registered(self, name: str) -> OpSpec:
        """Return the op that `graph.ops` means now."""
        return Vocabulary.of(self.registry).registered(name)

    def own(self, value: Any) -> Node:
        """Return the node, unless it belongs to another graph."""
        return self.find(value)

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
        if isinstance(wanted, Node) and wanted._tracer is self:
            name = wanted.name
            return wanted if self.nodes.get(name) is wanted else None
        return None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep what the block adds only if it succeeds."""
        with self._lock:
            count = len(self.calls)
            try:
                yield
            except BaseException:
                self.truncate(count)
                raise

    def truncate(self, count: int) -> None:
        """Take back every call after the first `count`."""
        for node in (node for call in self.calls[count:] for node in call.outputs):
            assert isinstance(node, Node)
            node._withdraw()
            self.effects.pop(node.origin, None)
        del self.calls[count:]

    def add(
        self, spec: OpSpec, inputs: Sequence[Any], named: Mapping[str, Any], name: str | None = None
    ) -> tuple[Any, ...]:
        """Add an op and its constants, or neither."""
        with self.transaction():
            if any(map(_has_size, (*inputs, *named.values()))):
                with about(spec.name):
                    inputs, named = self._with_sizes(spec, inputs, named)
            outputs = super().add(spec, inputs, named, name)
            # An op that a gradient adds goes by the vocabulary of that gradient's op.
            if not self.differentiating:
                self.vocabulary = Vocabulary.of(self.registry)
            self.vocabulary_of(spec)
            return outputs

    def _with_sizes(self, spec: OpSpec, inputs: Sequence[Any], named: Mapping[str, Any]) -> Spelled:
        """Return a call with nodes in place of its symbolic sizes."""
        sizes = Sizes(self, [self.own(x) for x in inputs if isinstance(x, Value)])
        arguments = dict(named)
        for name, value in named.items():
            items = value if isinstance(value, tuple | list) else [value]
            if _has_size(value) and name in spec.arguments:
                argument = spec.arguments[name]
                if argument.kind in ("ints", "pair"):
                    arguments[name] = sizes.vector(items)
                elif is_size(value) and (argument.kind == "int" or argument.exact):
                    arguments[name] = sizes.scalar(value)
                else:
                    raise ArgumentTypeError(f"{name} cannot be a symbolic size; use graph.shape_of")
        like = [
            x.dtype if isinstance(x, Value) else number_like(x) if is_size(x) else None
            for x in inputs
        ]
        pairs: Any = zip(inputs, beside_tensors(spec, inputs, like), strict=True)
        return [sizes.scalar(x).astype(a.dtype) if is_size(x) else x for x, a in pairs], arguments

    def append(
        self, call: Call, types: Sequence[ValueType], name: str | None = None
    ) -> tuple[Any, ...]:
        """Add a call, with a node for each output: `name`, `name:1` and so on."""
        _check_name(name)
        with self._lock:
            check_size(len(self.calls) + 1)
            call.name = name or self.fresh_name(call.spec.name if call.spec else call.kind)
            names = [call.name, *(f"{call.name}:{index}" for index in range(1, len(types)))]
            if taken := self.nodes.keys() & names:
                raise ArgumentError(f"a node is already named {min(taken)!r}")
            call.index, call.backward = len(self.calls), self.differentiating
            call.is_feedable = any(
                x.origin.is_feedable for x in (*call.needs(), *call.settled.values())
            )
            call.outputs = nodes = tuple(
                Node(self, call, n, *t) for n, t in zip(names, types, strict=True)
            )
            self.calls.append(call)
            self.nodes.update(zip(names, nodes, strict=True))
            if not call.is_pure:
                sources = (c for c in ancestors(nodes) if c.kind == "placeholder")
                self.effects[call] = {source.outputs[0] for source in sources}
        return nodes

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
            return self._add_one(Call("placeholder"), (checked, as_dtype(dtype)), name)

    def constant(self, value: Any, name: str | None = None) -> Node:
        """Add a constant, with a copy of the value unless that cannot change."""
        with about(f"constant {name}" if _check_name(name) else "constant"):
            array = _checked(value)
            node: Node = self.fixed(array if _is_immutable(array) else frozen(array), name)
            return node

    def variable(self, value: Any, name: str | None) -> Node:
        """Add a variable, with a copy of the value."""
        with about(f"variable {name}" if _check_name(name) else "variable"):
            array = _trainable(_checked(value))
            call = Call("variable", stored=Stored(array))
            return self._add_one(call, (array.shape, array.dtype), name)

    def make_variable(self, node: Node) -> None:
        """Turn a constant into a variable, with a copy of its value."""
        with self._lock, about(node.name):
            if (call := node.origin).kind != "constant":
                raise ArgumentError("only a constant can be made a variable")
            call.stored, call.key, call.kind = Stored(_trainable(node.value)), None, "variable"
            self._known = KnownValues()

    def make_feedable(self, constant: Node, shape: Sequence[Any] | None) -> Node:
        """Let a run be fed a value of this shape for a constant that nothing reads yet."""
        constant.origin.is_feedable = True
        constant.origin.feed_shape = None if shape is None else TensorType(shape, "bool").shape
        return constant

    def identity(self, node: Node, name: str | None, shape: Any = None) -> Node:
        """Add another name for a node. `shape` is for one that has none."""
        known = shape if node.shape is None else node.shape
        return self._add_one(Call("identity", (self.find(node),)), (known, node.dtype), name)

    def shape_of(self, node: Node, name: str | None = None) -> Node:
        """Add a node whose value is another's shape."""
        shape = TensorType([node.rank], "int64").shape
        return self._add_one(Call("shape", (self.find(node),)), (shape, BY_NAME["int64"]), name)

    def _add_one(self, call: Call, output: ValueType, name: str | None) -> Node:
        node: Node = self.append(call, [output], name)[0]
        return node


def _has_size(value: Any, depth: int = 2) -> bool:
    if isinstance(value, tuple | list):
        return depth > 0 and any(_has_size(item, depth - 1) for item in value)
    return is_size(value)


def _checked(value: Any) -> Array:
    array = as_array(value)
    check_limits("it", Tensor(array.shape, array.dtype))
    return array


def _trainable(value: Array) -> Array:
    array = frozen(value)
    if not is_float(array.dtype):
        raise DTypeError(f"a variable must hold floats, but this is {array.dtype}")
    array.flags.writeable = True
    return array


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
