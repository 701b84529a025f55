"""Values with NumPy's operators, the `ops` namespace, and the tracer that both lead to."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from opreg.dtypes import DType, as_dtype, is_float
from opreg.errors import NoSuchOpError, OpError, SpecError, UnknownOpError
from opreg.shapes.symbolic import is_size
from opreg.shapes.tensor_type import Tensor
from opreg.spec.arguments import NO_AXES
from opreg.spec.indexing import indexed
from opreg.spec.model import OpSpec
from opreg.spec.operands import NUMBER_KINDS, as_array
from opreg.spec.promotion import promoted
from opreg.spec.vocabulary import Vocabulary


class Tracer(ABC):
    """Decides what applying an op does: to arrays, a program's values or another library's."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    @abstractmethod
    def outputs_of(self, spec: OpSpec, /, *values: Any, **named: Any) -> Sequence[Any]:
        """Apply an op, called as its function in `opreg.ops` is, and return all that it makes."""

    def apply(self, spec: OpSpec, /, *values: Any, **named: Any) -> Any:
        """Do the same, and return what that function would."""
        return as_result(spec, self.outputs_of(spec, *values, **named))

    def type_of(self, tensor: Any) -> Tensor:
        """Return a tensor's shape, as rules see it, and its dtype."""
        return Tensor(tensor.shape, as_dtype(tensor.dtype))

    def vocabulary_of(self, spec: OpSpec) -> Vocabulary:
        """Return what the names in this op's rules mean."""
        return self.vocabulary

    def meant_by(self, spec: OpSpec) -> OpSpec:
        """Return the op that is applied when this one's function is given traced values."""
        return spec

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
    return lambda self, other: self._apply(op, *((other, self) if reflected else (self, other)))


def _operators(op: str) -> tuple[Callable[["Value", Any], Any], ...]:
    return _operator(op), _operator(op, reflected=True)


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

    # Whether it is made from what `sum` gave for integers, so that `/` does not truncate it.
    _is_count = False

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

    @property
    def ndim(self) -> Any:
        """NumPy's word for the rank."""
        return self.rank

    @property
    def T(self) -> Any:
        """It, with its axes reversed."""
        return self._tracer.ops.permute(self)

    def astype(self, dtype: DTypeLike) -> Any:
        """Return it in a dtype."""
        return self._as(dtype)

    def _as(self, dtype: DTypeLike) -> Any:
        return self if as_dtype(dtype) == self.dtype else self._tracer.ops.cast(self, dtype)

    def reshape(self, *shape: Any) -> Any:
        """Return it in a shape, given as sizes or as one list of them."""
        is_list = len(shape) == 1 and isinstance(shape[0], Sequence | np.ndarray | Value)
        return self._tracer.ops.reshape(self, shape[0] if is_list else shape)

    def sum(self, axis: Any = None, keepdims: bool = False) -> Any:
        """Return its sum along some axes, or all. As in NumPy, integers are summed in 64 bits."""
        wide = {"b": "int64", "i": "int64", "u": "uint64"}.get(self.dtype.kind, self.dtype)
        total = self._as(wide)._reduce("reduce_sum", axis, keepdims)
        total._is_count = not is_float(total.dtype)
        return total

    def mean(self, axis: Any = None, keepdims: bool = False) -> Any:
        """Return its mean along some axes, or all. As in NumPy, that of integers is a float64."""
        floats = self if is_float(self.dtype) else self.astype("float64")
        return floats._reduce("reduce_mean", axis, keepdims)

    def max(self, axis: Any = None, keepdims: bool = False) -> Any:
        """Return its largest element along some axes, or all."""
        return self._reduce("reduce_max", axis, keepdims)

    def min(self, axis: Any = None, keepdims: bool = False) -> Any:
        """Return its smallest element along some axes, or all."""
        return self._reduce("reduce_min", axis, keepdims)

    def _reduce(self, op: str, axis: Any, keepdims: bool) -> Any:
        is_empty = isinstance(axis, tuple | list) and not axis
        return self._tracer.ops[op](self, NO_AXES if is_empty else axis, keepdims)

    def _apply(self, op: str, *operands: Any) -> Any:
        """Apply an operator's op, to operands that are promoted if it would refuse their dtypes."""
        given = [x.dtype if isinstance(x, Value) else _dtype_or_number(x) for x in operands]
        dtypes = [x for x in given if isinstance(x, np.dtype)]
        counts = any(isinstance(x, Value) and x._is_count for x in operands)
        is_known = all(x is not None for x in given)
        if is_known and (common := promoted(op, given[0], given[1], counts)) is not None:
            dtypes, operands = [common], tuple(_promote(x, common) for x in operands)
        if op.startswith("bitwise") and all(dtype == "bool" for dtype in dtypes):
            op = op.replace("bitwise", "boolean")
        named = {"broadcast_batch": True} if op == "matmul" else {}
        result = self._tracer.ops[op](*operands, **named)
        result._is_count = counts and result.dtype.kind in "iu"
        return result

    def _compare(self, op: str, other: Any) -> Any:
        return self._apply(op, self, other)

    # NumPy then leaves `array * value` to the value.
    __array_ufunc__ = None
    __hash__ = object.__hash__
    __iter__ = None
    __add__, __radd__ = _operators("add")
    __sub__, __rsub__ = _operators("subtract")
    __mul__, __rmul__ = _operators("multiply")
    __truediv__, __rtruediv__ = _operators("divide")
    __floordiv__, __rfloordiv__ = _operators("floordiv")
    __mod__, __rmod__ = _operators("floormod")
    __pow__, __rpow__ = _operators("Pow")
    __matmul__, __rmatmul__ = _operators("matmul")
    __and__, __rand__ = _operators("bitwise_and")
    __or__, __ror__ = _operators("bitwise_or")
    __xor__, __rxor__ = _operators("bitwise_xor")
    __gt__, __lt__ = _operators("greater")
    __ge__, __le__ = _operators("greater_equal")
    __eq__, __ne__ = _equality("equals"), _equality("not_equals")

    def __getitem__(self, index: Any) -> Any:
        return indexed(self._tracer.ops, self, index)

    def __pos__(self) -> Any:
        return self

    def __neg__(self) -> Any:
        return self._tracer.ops.negative(self)

    def __invert__(self) -> Any:
        return self._tracer.ops["boolean_not" if self.dtype == "bool" else "toggle_bits"](self)

    def __abs__(self) -> Any:
        return self._tracer.ops.abs(self)

    def __array__(self, *_: object, **__: object) -> Any:
        raise TypeError("a traced value has no data")

    def __bool__(self) -> bool:
        raise SpecError("a rule cannot branch on a tensor; use where(condition, a, b)")


def _dtype_or_number(operand: Any) -> Any:
    """Return None for what the op is to refuse in its own words."""
    if type(operand) in NUMBER_KINDS or is_size(operand):
        return operand
    try:
        return as_dtype(as_array(operand).dtype)
    except OpError:
        return None


def _promote(operand: Any, dtype: DType) -> Any:
    if isinstance(operand, Value):
        return operand._as(dtype)
    is_number = type(operand) in NUMBER_KINDS or is_size(operand)
    return operand if is_number else as_array(operand).astype(dtype)


def as_result(spec: OpSpec, outputs: Sequence[Any]) -> Any:
    """Return the outputs as `opreg.ops` would: less the saved ones, and in a tuple or alone."""
    return tuple(outputs[spec.shown]) if spec.gives_tuple else outputs[0]
