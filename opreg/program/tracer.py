"""Values with Python's operators, the `ops` namespace, and the tracer that both lead to."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from numbers import Number
from typing import Any

from opreg.dtypes import DType, as_dtype
from opreg.errors import NoSuchOpError, SpecError, UnknownOpError
from opreg.shapes.tensor_type import Tensor
from opreg.spec.model import OpSpec
from opreg.spec.vocabulary import Vocabulary


class Tracer(ABC):
    """Decides what applying an op does: to arrays, a program's values or another library's."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    @abstractmethod
    def apply(self, spec: OpSpec, /, *values: Any, **named: Any) -> Any:
        """Apply an op, called as its function in `opreg.ops` is, and return what that would."""

    def type_of(self, tensor: Any) -> Tensor:
        """Return a tensor's shape, as rules see it, and its dtype."""
        return Tensor(tensor.shape, as_dtype(tensor.dtype))

    def vocabulary_of(self, spec: OpSpec) -> Vocabulary:
        """Return what the names in this op's rules mean."""
        return self.vocabulary

    def built_in(self, name: str) -> OpSpec:
        """Return the op that an operator or a pass means."""
        return self.vocabulary.built_in(name)

    @property
    def ops(self) -> "Ops":
        """The built-in ops."""
        return Ops(self, self.built_in)


class Ops:
    """Every op as a function that a tracer applies: `ops.add`, or `ops["add"]`."""

    def __init__(
        self, tracer: Tracer, find: Callable[[str], OpSpec], names: Iterable[str] = ()
    ) -> None:
        self._tracer, self._find, self._names = tracer, find, names

    def __getitem__(self, name: str) -> Callable[..., Any]:
        return partial(self._tracer.apply, self._find(name))

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            return self[name]
        except UnknownOpError as error:
            raise NoSuchOpError.worded_later(error.__str__) from None

    def __dir__(self) -> list[str]:
        return list(self._names)


def _operator(op: str, reflected: bool = False) -> Callable[["Value", Any], Any]:
    return lambda self, other: self._tracer.ops[op](
        *((other, self) if reflected else (self, other))
    )


def _equality(op: str) -> Callable[["Value", Any], Any]:
    return lambda self, other: self._compare(op, other) if _is_operand(other) else NotImplemented


def _is_operand(value: object) -> bool:
    """Return whether it was meant as numbers. None, a name and the like are just unequal."""
    if isinstance(value, Value | Number | Sequence):
        return not isinstance(value, str)
    # Other libraries' arrays, and symbolic dims, which an op will refuse with the reason.
    marks = ("__array__", "__array_interface__", "__dlpack__", "free_symbols", "expression")
    return any(hasattr(value, mark) for mark in marks)


class Value:
    """A tensor in a graph, a program or a rule. Only its tracer knows what `origin` is.

    Its shape is None if even the rank waits for a run.
    """

    def __init__(self, tracer: Tracer, origin: Any, shape: Any, dtype: DType) -> None:
        self._tracer, self.origin, self._shape, self._dtype = tracer, origin, shape, dtype

    @property
    def shape(self) -> Any:
        """Its dims, as far as they are known."""
        return self._shape

    @property
    def dtype(self) -> DType:
        """Its dtype."""
        return self._dtype

    @property
    def rank(self) -> Any:
        """The number of its axes, if that is known."""
        return None if self.shape is None else len(self.shape)

    @property
    def size(self) -> Any:
        """The number of its elements, if its rank is known."""
        return None if self.shape is None else math.prod(self.shape)

    def _compare(self, op: str, other: Any) -> Any:
        return self._tracer.ops[op](self, other)

    # NumPy then leaves `array * value` to the value.
    __array_ufunc__ = None
    __hash__ = object.__hash__
    __add__, __radd__ = _operator("add"), _operator("add", True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", True)
    __pow__, __rpow__ = _operator("Pow"), _operator("Pow", True)
    __gt__, __lt__ = _operator("greater"), _operator("greater", True)
    __ge__, __le__ = _operator("greater_equal"), _operator("greater_equal", True)
    __eq__, __ne__ = _equality("equals"), _equality("not_equals")

    def __neg__(self) -> Any:
        return self * -1

    def __abs__(self) -> Any:
        return self._tracer.ops.abs(self)

    def __bool__(self) -> bool:
        raise SpecError("a rule cannot branch on a tensor; use where(condition, a, b)")


def as_result(spec: OpSpec, outputs: Sequence[Any]) -> Any:
    """Return the outputs as `opreg.ops` would: a tuple, unless the op never has more than one."""
    return tuple(outputs) if len(spec.outputs) > 1 else outputs[0]
