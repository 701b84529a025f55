"""Python's operators, for any tensor whose arithmetic is done by ops."""

from collections.abc import Callable, Sequence
from numbers import Number
from typing import Any


def _operator(op: str, reflected: bool = False) -> Callable[["Operators", Any], Any]:
    return lambda self, other: self._apply(op, *((other, self) if reflected else (self, other)))


def _equality(op: str) -> Callable[["Operators", Any], Any]:
    return lambda self, other: self._compare(op, other) if _is_operand(other) else NotImplemented


def _is_operand(value: object) -> bool:
    """Return whether it was meant as numbers. None, a name and the like are just unequal."""
    if isinstance(value, Operators | Number | Sequence):
        return not isinstance(value, str)
    # Other libraries' arrays, and symbolic dims, which an op will refuse with the reason.
    marks = ("__array__", "__array_interface__", "__dlpack__", "free_symbols", "expression")
    return any(hasattr(value, mark) for mark in marks)


class Operators:
    """Maps each operator to a built-in op, which a subclass applies."""

    # NumPy then leaves `array * tensor` to the tensor.
    __array_ufunc__ = None

    def _apply(self, op: str, *operands: Any) -> Any:
        raise NotImplementedError

    def _compare(self, op: str, other: Any) -> Any:
        return self._apply(op, self, other)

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
        return self._apply("abs", self)
