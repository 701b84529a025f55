"""A graph's values, which have names."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from opreg.base.workspace import converted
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
from opreg.program.call import Call, Stored, data_of, frozen
from opreg.shapes.dims import show_shape
from opreg.shapes.symbolic import is_size
from opreg.spec.operands import as_array
from opreg.spec.tracer import Tracer, Value


class Node(Value):
    """A tensor in a graph. Operators on it add ops to the graph.

    Its `shape` holds ints and SymPy expressions, or is None if even its rank waits for a run.
    """

    _tracer: Any

    def __init__(
        self, assembly: Tracer, operation: Call, name: str, shape: Any, dtype: DType
    ) -> None:
        super().__init__(assembly, operation, shape, dtype)
        self._name = name

    @property
    def name(self) -> str:
        """Its name, which is unique in its graph."""
        return self._name

    @property
    def value(self) -> Array:
        """A variable's array, which can be changed or assigned to; or a constant's, read-only."""
        if self.origin.stored is None:
            raise ArgumentError(f"{self.name} has a value only in a run")
        return data_of(self)

    @value.setter
    def value(self, value: ArrayLike) -> None:
        with about(self.name):
            if self.origin.kind != "variable":
                raise ArgumentError("only a variable can be assigned to")
            array = self._accepted(value)
        # A new array, so that a run under way in another thread keeps the old one whole.
        self.origin.stored = Stored(np.array(array, order="C"))

    def _accepted(self, value: ArrayLike) -> Array:
        """Return a new value for a variable in its dtype, unless it has another shape."""
        array = as_value(value, self.dtype)
        if array.shape != self.shape:
            raise ShapeError(f"it has shape {show_shape(self.shape)}, not {list(array.shape)}")
        return array

    def _withdraw(self) -> None:
        """Leave the graph. A Ctrl-C may have come before it was listed there."""
        self._tracer.nodes.pop(self.name, None)

    def _compare(self, op: str, other: Any) -> Node:
        return Comparison(op, self, other)

    def __bool__(self) -> bool:
        raise ArgumentTypeError(f"{self.name} has no truth value before a run; use ops.where")

    def __array__(self, *_: object, **__: object) -> Array:
        raise TypeError(f"{self.name} is a tensor of a graph; give it to an op, or run the graph")

    def __reduce__(self) -> tuple[Any, ...]:
        # Copied along with its graph, it becomes the copy's own node.
        return type(self._tracer).find, (self._tracer, self.name)

    def __repr__(self) -> str:
        return f"<{self.name}: {type_text(self)}>"


class Comparison(Node):
    """What `==` and `!=` give. It joins the graph only when it is first used as a tensor.

    Lists and dicts compare nodes too. They ask only for its truth value, which is that of `is`.
    """

    _JOINED = ("origin", "_name", "_shape", "_dtype")

    def __init__(self, op: str, left: Node, right: Any) -> None:
        if not (isinstance(right, Node | int | float) or is_size(right)):
            # An array may change before the first use, which is where a fault is reported.
            with suppress(OpError):
                right = frozen(as_array(right))
        self._tracer, self._op, self._left, self._right = left._tracer, op, left, right

    def __getattr__(self, name: str) -> Any:
        if name not in self._JOINED:
            raise AttributeError(f"a node has no attribute {name!r}")
        with self._tracer.transaction():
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
        ours = isinstance(operand, Comparison) and operand._tracer is self._tracer
        return ours and "_name" not in vars(operand)

    def _join(self) -> None:
        added = self._left._apply(self._op, self._left, self._right)
        added.origin.outputs, self._tracer.nodes[added.name] = (self,), self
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


def name_of(node: Value) -> str:
    """Return the name of a value that is a graph's."""
    assert isinstance(node, Node)
    return node.name


def type_text(node: Value) -> str:
    """Return `float32[N, 3]`, or `float32[...]` for an unknown rank."""
    return f"{node.dtype}{'[...]' if node.shape is None else show_shape(node.shape)}"


def as_value(value: Any, dtype: DType) -> Array:
    """Return the value in a declared dtype. Floats may round, but integers must not change."""
    array = as_array(value)
    given = as_dtype(array.dtype)
    result = array if array.dtype == dtype else converted(array, dtype)
    if array.size and not converts(given, dtype) and (is_float(given) or (result != array).any()):
        raise DTypeError(f"it is {dtype}, which cannot hold these {given} values")
    return result
