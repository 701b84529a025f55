"""Dims that are symbols. SymPy is imported only once one appears.

SymPy answers `h % 2 == 0` with a silent False. Rules therefore get a `Symbolic`, whose
comparisons are True, False or `Undecided`, and an `Undecided` refuses to be used as a bool.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Container
from functools import cache
from numbers import Real
from types import ModuleType
from typing import Any

from opreg.errors import ShapeError
from opreg.shapes.scalars import Scalar
from opreg.shapes.sizes import Size


@cache
def sympy() -> ModuleType:
    """Return SymPy, whose import takes longer than all the rest of opreg's."""
    import sympy

    return sympy  # type: ignore[no-any-return]


@cache
def _bounds() -> ModuleType:
    from opreg.shapes import bounds

    return bounds


def wrap(expression: Any) -> Any:
    """Return a SymPy expression as rules see it: an int or a bool wherever it is known."""
    if expression.is_Integer:
        return int(expression)
    if expression in (sympy().true, sympy().false):
        return bool(expression)
    return Symbolic(expression) if isinstance(expression, sympy().Expr) else Undecided(expression)


def unwrap(value: Any) -> Any:
    """Return the SymPy expression behind a value; ints and bools are returned as they are."""
    return value.expression if isinstance(value, Symbolic | Undecided) else value


def is_size(value: Any) -> bool:
    """Return whether it is a number that is not yet known: ours, SymPy's or PyTorch's."""
    kind = type(value)
    is_ours = kind is Symbolic or kind is Scalar or kind is Size
    return is_ours or hasattr(kind, "free_symbols") or hasattr(kind, "__sym_max__")


def number_like(value: Any) -> Any:
    """Return 1 or 1.0 for such a number, as it is whole or not; anything else as it is."""
    if not is_size(value):
        return value
    if type(value) is Scalar:
        return type(value.sample)(1)
    if hasattr(value, "__sym_max__"):
        return 1 if hasattr(value, "__index__") else 1.0
    entered = value if isinstance(value, Symbolic) else Symbols().enter(value)
    return 1 if isinstance(entered, int) or entered.expression.is_integer else 1.0


def mapped(function: Callable[[Any], Any], value: Any) -> Any:
    """Return a dim, a shape or a list of pairs with the function applied to each item."""
    if type(value) in (tuple, list):
        return tuple(mapped(function, item) for item in value)
    return function(value)


class UndecidedError(ShapeError):
    """A rule branched on a condition that is not yet known."""


class UnknownSizeError(UndecidedError):
    """A rank or a number of outputs follows from a size that is still made of these symbols."""

    symbols: frozenset[Any] = frozenset()


class Undecided:
    """A condition on symbols that is not known to be true or false."""

    def __init__(self, expression: Any) -> None:
        self.expression = expression

    def __bool__(self) -> bool:
        raise UndecidedError(
            f"cannot decide whether {self} before the sizes are known; a rule states such a"
            " condition with require() or branches on it with choose(), both from opreg.shapes"
        )

    def __and__(self, other: Any) -> Any:
        return wrap(sympy().And(self.expression, unwrap(other)))

    def __or__(self, other: Any) -> Any:
        return wrap(sympy().Or(self.expression, unwrap(other)))

    def __invert__(self) -> Any:
        return wrap(sympy().Not(self.expression))

    def __repr__(self) -> str:
        return str(self.expression)

    @property
    def normal_form(self) -> Any:
        """The condition in one spelling, the same for `L >= 2` as for `L - 2 >= 0`."""
        condition = self.expression
        if not condition.is_Relational:
            return condition
        return condition.func(sympy().expand(condition.lhs - condition.rhs), 0).canonical

    def choose(self, if_true: Any, if_false: Any) -> Any:
        """Return the dim that is one or the other, as this condition turns out."""
        return wrap(sympy().Piecewise((unwrap(if_true), self.expression), (unwrap(if_false), True)))

    __rand__, __ror__ = __and__, __or__


def _method(apply: Callable[[Any, Any], Any]) -> Callable[[Symbolic, Any], Any]:
    def method(self: Symbolic, other: Any) -> Any:
        if hasattr(other, "_tracer"):  # a traced value, whose own operator takes it from here
            return NotImplemented
        return wrap(apply(self.expression, unwrap(other)))

    return method


def _reflected(apply: Callable[[Any, Any], Any]) -> Callable[[Symbolic, Any], Any]:
    return _method(lambda own, other: apply(other, own))


def _comparison(relation: str) -> Callable[[Symbolic, Any], Any]:
    def compare(self: Symbolic, other: Any) -> Any:
        left, right = self.expression, unwrap(other)
        if not isinstance(right, Real | sympy().Expr):
            return NotImplemented
        difference = sympy().expand(left - right)
        if not (decided := sympy().Rel(difference, 0, relation)).is_Relational:
            return wrap(decided)
        known = _bounds().decide(difference, relation)
        return wrap(sympy().Rel(left, right, relation)) if known is None else known

    return compare


def extreme(a: Any, b: Any, sign: int) -> Any:
    """Return the larger of two dims whose order is undecided, or for a sign of -1 the smaller."""
    return wrap(_bounds().extreme(unwrap(a), unwrap(b), sign))


class Symbolic:
    """A dim that is an integer expression in symbols."""

    def __init__(self, expression: Any) -> None:
        self.expression = expression

    __add__, __radd__ = _method(operator.add), _reflected(operator.add)
    __sub__, __rsub__ = _method(operator.sub), _reflected(operator.sub)
    __mul__, __rmul__ = _method(operator.mul), _reflected(operator.mul)
    __mod__, __rmod__ = _method(operator.mod), _reflected(operator.mod)
    __pow__, __rpow__ = _method(operator.pow), _reflected(operator.pow)
    __floordiv__, __rfloordiv__ = _method(operator.floordiv), _reflected(operator.floordiv)
    __truediv__, __rtruediv__ = _method(operator.truediv), _reflected(operator.truediv)
    __lt__, __le__ = _comparison("<"), _comparison("<=")
    __gt__, __ge__ = _comparison(">"), _comparison(">=")
    __eq__, __ne__ = _comparison("=="), _comparison("!=")

    def __neg__(self) -> Any:
        return wrap(-self.expression)

    def __floor__(self) -> Any:
        return wrap(sympy().floor(self._with_fractions()))

    def __ceil__(self) -> Any:
        return wrap(sympy().ceiling(self._with_fractions()))

    def _with_fractions(self) -> Any:
        """SymPy sees that 2 * H is whole, but not 2.0 * H. Short fractions round as floats do."""
        exact = {x: sympy().Rational(x) for x in self.expression.atoms(sympy().Float)}
        return self.expression.xreplace({x: r for x, r in exact.items() if r.q <= 1024})

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __repr__(self) -> str:
        return str(self.expression)


class Symbols:
    """Swaps a caller's symbols for non-negative integers while rules run, and back after."""

    def __init__(self, positive: Container[str] = ()) -> None:
        self._positive = positive
        self.originals: dict[Any, Any] = {}

    def enter(self, dim: Any) -> Any:
        """Return a caller's dim as rules see it."""
        if isinstance(dim, int):
            return dim
        sizes = {}
        for symbol in dim.free_symbols:
            sign = "positive" if symbol.name in self._positive else "nonnegative"
            sizes[symbol] = sympy().Symbol(symbol.name, integer=True, **{sign: True})
            self.originals[sizes[symbol]] = symbol
        return wrap(dim.xreplace(sizes))

    def leave(self, value: Any) -> Any:
        """Return a rule's dim or condition in the caller's own symbols."""
        return value if isinstance(value, int) else value.expression.xreplace(self.originals)
