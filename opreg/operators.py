"""Python's operators, for any tensor whose arithmetic is done by ops."""

from collections.abc import Callable
from typing import Any


def _operator(op: str, reflected: bool = False) -> Callable[["Operators", Any], Any]:
    return lambda self, other: self._apply(op, *((other, self) if reflected else (self, other)))


class Operators:
    """Maps each operator to a built-in op, which a subclass applies."""

    # NumPy then leaves `array * tensor` to the tensor.
    __array_ufunc__ = None

    def _apply(self, op: str, *operands: Any) -> Any:
        raise NotImplementedError

    __add__, __radd__ = _operator("add"), _operator("add", True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", True)
    __pow__, __rpow__ = _operator("Pow"), _operator("Pow", True)
    __gt__, __lt__ = _operator("greater"), _operator("greater", True)
    __ge__, __le__ = _operator("greater_equal"), _operator("greater_equal", True)

    def __neg__(self) -> Any:
        return self * -1

    def __abs__(self) -> Any:
        return self._apply("abs", self)
