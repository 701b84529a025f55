"""Lets a rule be called outside inference, on a `TensorType`'s dims, which are SymPy's.

SymPy answers `H % 2 == 0` with False, and programs rely on that to compare shapes. So these dims
answer with something false that also holds the equation, which is what `require` then reads.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import cache, partial, wraps
from typing import Any, ParamSpec, TypeVar

from opreg.shapes.dims import collecting_constraints, is_collecting
from opreg.shapes.symbolic import Symbolic, Symbols, Undecided, mapped, sympy

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


class _Unlike(int):
    """The result of `==` or `!=` on dims that are spelled differently, but may yet be equal."""

    condition: Callable[[], Any]

    def __repr__(self) -> str:
        return repr(bool(self))


def _equality(relation: str) -> Callable[[Any, Any], Any]:
    def compare(self: Any, other: Any) -> Any:
        left, right = _plain(self), _plain(other)
        if left == right or not (type(right) is int or isinstance(right, sympy().Expr)):
            return bool(left == right) == (relation == "==")
        unlike = _Unlike(relation == "!=")
        unlike.condition = partial(sympy().Rel, left, right, relation)
        return unlike

    return compare


def _operator(name: str) -> Callable[..., Any]:
    def method(self: Any, *others: Any) -> Any:
        result = getattr(_plain(self), name)(*map(_plain, others))
        if not isinstance(result, sympy().Expr):
            return result
        symbols = Symbols()  # to which 2 * H // 2 is H
        return comparable(sympy().sympify(symbols.leave(symbols.enter(result))))

    return method


class _Comparable:
    """Has the class and the attributes of a SymPy expression, and is converted to it by SymPy."""

    def __getattribute__(self, name: str) -> Any:
        if name in ("__class__", "__reduce_ex__", "_sympy_"):
            return object.__getattribute__(self, name)
        return None if name == "__sympy__" else getattr(_plain(self), name)

    def _sympy_(self) -> Any:
        return _plain(self)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return sympy().sympify, (_plain(self),)

    def __hash__(self) -> int:
        return hash(_plain(self))

    def __floor__(self) -> Any:
        return direct(math.floor)(self)

    def __ceil__(self) -> Any:
        return direct(math.ceil)(self)

    __eq__, __ne__ = _equality("=="), _equality("!=")


@cache
def _comparable_kind(kind: Any) -> Any:
    """It must be a subclass, for Python to ask it first in `Symbol("H") == dim`."""
    binary = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")
    names = ["__neg__", *(f"__{side}{name}__" for name in binary for side in ("", "r"))]
    members = {name: _operator(name) for name in names}
    members["__new__"] = lambda _, *args, **named: kind(*args, **named)
    return type(kind)(kind.__name__, (_Comparable, kind), members)


def _plain(value: Any) -> Any:
    return object.__getattribute__(value, "_plain") if isinstance(value, _Comparable) else value


def comparable(expression: Any) -> Any:
    """Return an equal SymPy expression, whose equalities a rule can state."""
    if isinstance(expression, _Comparable) or not expression.free_symbols:
        return expression
    dim = object.__new__(_comparable_kind(expression.__class__))
    dim._plain = expression
    return dim


def direct(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Return a function of dims that also takes SymPy's, and assumes what it cannot decide."""

    @wraps(function)
    def call(*values: Any, **named: Any) -> Any:
        if is_collecting():
            return function(*values, **named)
        symbols = Symbols()
        enter = partial(mapped, partial(_enter, symbols))
        values, named = enter(values), {name: enter(value) for name, value in named.items()}
        with collecting_constraints() if symbols.originals else nullcontext():
            result = function(*values, **named)
        return mapped(partial(_leave, symbols), result) if symbols.originals else result

    call.__module__ = "opreg.shapes"
    return call


def _enter(symbols: Symbols, value: Any) -> Any:
    if isinstance(value, Iterator):
        return map(partial(_enter, symbols), value)
    value = value.condition() if isinstance(value, _Unlike) else value
    return symbols.enter(value) if hasattr(type(value), "free_symbols") else value


def _leave(symbols: Symbols, value: Any) -> Any:
    if isinstance(value, Symbolic):
        return comparable(symbols.leave(value))
    return symbols.leave(value) if isinstance(value, Undecided) else value
