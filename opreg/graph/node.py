"""The parts of a graph: operations, and the tensors that they make."""

from __future__ import annotations

import math
import weakref
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from opreg.dtypes import Array, DType, as_dtype, converts, is_float
from opreg.errors import (
    ArgumentError,
    ArgumentTypeError,
    DTypeError,
    OpError,
    ShapeError,
    about,
    brief,
)
from opreg.operands import as_array
from opreg.operators import Operators
from opreg.shapes.dims import show_shape
from opreg.spec.model import OpSpec
from opreg.workspace import converted

if TYPE_CHECKING:
    from opreg.graph.assembly import Assembly

# A "gradient" is a rule that could not be written out as ops before the shapes were known.
Kind: TypeAlias = Literal[
    "placeholder", "variable", "constant", "op", "identity", "shape", "gradient"
]
SOURCES = ("placeholder", "variable", "constant")
# The most elements that a shape or a list of axes may have.
SMALL = 64


@dataclass(eq=False, repr=False)
class Operation:
    """One step of a graph. An argument is a plain value, or a Node whose value decides it."""

    kind: Kind
    inputs: tuple[Node | None, ...] = ()
    spec: OpSpec | None = None
    arguments: dict[str, Any] = field(default_factory=dict)
    # A variable's or constant's elements in order. Those of packed weights have another shape.
    stored: Array | None = None
    # For a gradient: the operation that it is of, and which of that one's declared inputs.
    forward: Operation | None = None
    declared: int = 0
    # The dims, some of them symbols, that an argument given as a shape is known to hold.
    symbolic: dict[str, tuple[Any, ...]] = field(default_factory=dict)
    # Whether differentiation added it.
    backward: bool = False
    index: int = 0
    outputs: tuple[Node, ...] = ()

    _unpacked: weakref.ref[Array] | None = None

    @property
    def value(self) -> Array | None:
        """A variable's or constant's array."""
        stored, shape = self.stored, self.outputs[0].shape
        if stored is None or stored.shape == shape:
            return stored
        if (array := self._unpacked() if self._unpacked else None) is None:
            array = frozen(stored.reshape(shape))
            self._unpacked = weakref.ref(array)
        return array

    def deciders(self) -> list[Node]:
        """Return the nodes whose values are arguments."""
        arguments = (self.forward or self).arguments
        return [value for value in arguments.values() if isinstance(value, Node)]

    def needs(self) -> Iterator[Node]:
        """Yield every node that it reads."""
        forward = (*self.forward.inputs, *self.forward.outputs) if self.forward else ()
        yield from (node for node in (*self.inputs, *forward) if node is not None)
        yield from self.deciders()


class Node(Operators):
    """A tensor in a graph. Operators on it add ops to the graph.

    Its `shape` holds ints and SymPy expressions, or is None if even its rank waits for a run.
    """

    def __init__(
        self,
        assembly: Assembly,
        operation: Operation,
        name: str,
        shape: tuple[Any, ...] | None,
        dtype: DType,
    ) -> None:
        self._assembly, self._operation = assembly, operation
        self._name, self._shape, self._dtype = name, shape, dtype

    @property
    def name(self) -> str:
        """Its name, which is unique in its graph."""
        return self._name

    @property
    def shape(self) -> tuple[Any, ...] | None:
        """Its dims, as far as they are known."""
        return self._shape

    @property
    def dtype(self) -> DType:
        """Its dtype."""
        return self._dtype

    @property
    def value(self) -> Array:
        """A variable's array, which can be changed or assigned to; or a constant's, read-only."""
        if (array := self._operation.value) is None:
            raise ArgumentError(f"{self.name} has a value only in a run")
        return array

    @value.setter
    def value(self, value: ArrayLike) -> None:
        with about(self.name):
            if self._operation.kind != "variable":
                raise ArgumentError("only a variable can be assigned to")
            array = as_value(value, self.dtype)
            if array.shape != self.shape:
                raise ShapeError(
                    f"it has shape {show_shape(self.value.shape)}, not {list(array.shape)}"
                )
        # A new array, so that a run under way in another thread keeps the old one whole.
        self._operation.stored = np.array(array, order="C")

    def _withdraw(self) -> None:
        """Leave the graph. A Ctrl-C may have come before it was listed there."""
        self._assembly.nodes.pop(self.name, None)

    def _apply(self, op: str, *operands: Any) -> Any:
        return self._assembly.apply(op, *operands)

    def _compare(self, op: str, other: Any) -> Node:
        return Comparison(op, self, other)

    __hash__ = object.__hash__

    def __bool__(self) -> bool:
        raise ArgumentTypeError(f"{self.name} has no truth value before a run; use ops.where")

    def __array__(self, *_: object, **__: object) -> Array:
        raise TypeError(
            f"{self.name} is a tensor of a graph; give it to graph.ops, or run the graph"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # Copied along with its graph, it becomes the copy's own node.
        return type(self._assembly).find, (self._assembly, self.name)

    def __repr__(self) -> str:
        return f"<{self.name}: {type_text(self)}>"


class Comparison(Node):
    """What `==` and `!=` give. It joins the graph only when it is first used as a tensor.

    Lists and dicts compare nodes too. They ask only for its truth value, which is that of `is`.
    """

    _JOINED = ("_operation", "_name", "_shape", "_dtype")

    def __init__(self, op: str, left: Node, right: Any) -> None:
        if not isinstance(right, Node | int | float):
            # An array may change before the first use, which is where a fault is reported.
            with suppress(OpError):
                right = frozen(as_array(right))
        self._assembly, self._op, self._left, self._right = left._assembly, op, left, right

    def __getattr__(self, name: str) -> Any:
        if name not in self._JOINED:
            raise AttributeError(f"a node has no attribute {name!r}")
        with self._assembly.transaction():
            # Its operands may be comparisons too, in a chain too long for Python to recurse on.
            waiting: list[Any] = [self]
            while waiting:
                last = waiting[-1]
                if earlier := [x for x in (last._left, last._right) if self._awaits(x)]:
                    waiting += earlier
                elif self._awaits(waiting.pop()):
                    last._join()
        return vars(self)[name]

    def _awaits(self, operand: Any) -> bool:
        """Return whether it is a comparison that has yet to join this one's graph."""
        ours = isinstance(operand, Comparison) and operand._assembly is self._assembly
        return ours and "_name" not in vars(operand)

    def _join(self) -> None:
        added = self._assembly.apply(self._op, self._left, self._right)
        added._operation.outputs, self._assembly.nodes[added.name] = (self,), self
        vars(self).update(vars(added))

    def _withdraw(self) -> None:
        super()._withdraw()
        for name in self._JOINED:
            vars(self).pop(name, None)

    def __bool__(self) -> bool:
        return (self._left is self._right) == (self._op == "equals")

    def __reduce__(self) -> tuple[Any, ...]:
        if "_name" in vars(self):
            return super().__reduce__()
        return Comparison, (self._op, self._left, self._right)

    def __repr__(self) -> str:
        if "_name" in vars(self):
            return super().__repr__()
        return f"<{self._op}({self._left!r}, {brief(self._right)})>"


def type_text(node: Node) -> str:
    """Return `float32[N, 3]`, or `float32[...]` for an unknown rank."""
    return f"{node.dtype}{'[...]' if node.shape is None else show_shape(node.shape)}"


def is_small(node: Node) -> bool:
    """Return whether the node is known to be no larger than a shape or a list of axes may be."""
    dims = node.shape
    return (
        dims is not None and all(isinstance(dim, int) for dim in dims) and math.prod(dims) <= SMALL
    )


def frozen(array: Array) -> Array:
    """Return a read-only, row-major, native-endian copy."""
    copy = np.array(array, as_dtype(array.dtype), order="C")
    copy.flags.writeable = False
    return copy


def as_value(value: Any, dtype: DType) -> Array:
    """Return the value in a declared dtype. Floats may round, but integers must not change."""
    array = as_array(value)
    given = as_dtype(array.dtype)
    result = array if array.dtype == dtype else converted(array, dtype)
    if array.size and not converts(given, dtype) and (is_float(given) or (result != array).any()):
        raise DTypeError(f"it is {dtype}, which cannot hold these {given} values")
    return result


def ancestors(nodes: Iterable[Node], stop_at: str | None = None) -> list[Operation]:
    """Return the operations that the nodes need, in order, going no further than `stop_at`."""
    found = {node._operation for node in nodes}
    unvisited = list(found)
    while unvisited:
        operation = unvisited.pop()
        for needed in operation.needs() if operation.kind != stop_at else ():
            if needed._operation not in found:
                found.add(needed._operation)
                unvisited.append(needed._operation)
    return sorted(found, key=lambda operation: operation.index)
