"""Conditions on dims, which are true, false or not yet known. Unknown is never false."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeAlias

from opreg.dtypes import INT64_MAX
from opreg.errors import ShapeError, brief
from opreg.shapes.symbolic import Symbolic, Undecided, UnknownSizeError, extreme, is_size, sympy

Dim: TypeAlias = int | Symbolic
Shape: TypeAlias = tuple[Dim, ...]
Pairs: TypeAlias = tuple[tuple[Dim, Dim], ...]
Condition: TypeAlias = bool | Undecided


class Constraints:
    """The requirements that a call's rules could not decide, less those that follow from others."""

    def __init__(self) -> None:
        self.open: list[Undecided] = []
        self._known: set[Any] = set()

    def add(self, condition: Undecided, *, follows: bool) -> None:
        """Note a condition that must hold."""
        if not follows and condition.normal_form not in self._known:
            self.open.append(condition)
        self._known.add(condition.normal_form)


_constraints: ContextVar[Constraints] = ContextVar("constraints")


@contextmanager
def collecting_constraints() -> Iterator[Constraints]:
    """Gather the requirements that the block could not decide."""
    token = _constraints.set(Constraints())
    try:
        yield _constraints.get()
    finally:
        _constraints.reset(token)


def is_collecting() -> bool:
    """Return whether there is a call whose constraints are being gathered."""
    return _constraints.get(None) is not None


def follows(condition: Condition) -> None:
    """Record that what was required so far implies the condition, so that it is not listed too."""
    if isinstance(condition, Undecided):
        _constraints.get().add(condition, follows=True)


def require(condition: Condition, message: str) -> None:
    """Refuse the call if the condition is false; if it is undecided, keep it as a constraint.

    >>> require(7 % 2 == 0, "the height must be even")
    Traceback (most recent call last):
    opreg.errors.ShapeError: the height must be even
    """
    if isinstance(condition, Undecided):
        _constraints.get().add(condition, follows=False)
    elif not condition:
        raise ShapeError(message)


def all_of(conditions: Iterable[Any]) -> Condition:
    """Return `all(conditions)`, which may be undecided.

    >>> all_of([2 > 1, 2 > 3])
    False
    """
    result: Condition = True
    for condition in conditions:
        if isinstance(condition, Undecided):
            result = condition & result
        elif not condition:
            return False
    return result


def any_of(conditions: Iterable[Any]) -> Condition:
    """Return `any(conditions)`, which may be undecided.

    >>> any_of([2 > 1, 2 > 3])
    True
    """
    return negate(all_of(map(negate, conditions)))


def negate(condition: Any) -> Condition:
    """Return `not condition`, which may be undecided."""
    return ~condition if isinstance(condition, Undecided) else not condition


def equal(left: Any, right: Any) -> Condition:
    """Return `left == right` for dims, shapes and argument values; it may be undecided."""
    if isinstance(left, tuple) and isinstance(right, tuple):
        return len(left) == len(right) and all_of(map(equal, left, right))
    return left == right  # type: ignore[no-any-return]


def choose(condition: Condition, if_true: Dim, if_false: Dim) -> Dim:
    """Return `if_true if condition else if_false`, even if the condition is undecided.

    >>> choose(3 == 1, 5, 3)
    3
    """
    if isinstance(condition, Undecided):
        return condition.choose(if_true, if_false)  # type: ignore[no-any-return]
    return if_true if condition else if_false


def known(dim: Any) -> int:
    """Return a dim that decides a rank or a count, and so cannot be left a symbol.

    >>> known(3)
    3
    """
    if isinstance(dim, Symbolic):
        error = UnknownSizeError(f"a rank or a count follows from {dim}, which is not yet known")
        error.symbols = frozenset(dim.expression.free_symbols)
        raise error
    return operator.index(dim)


def is_symbolic(dim: Any) -> bool:
    """Return whether a dim is a symbol: ours, or PyTorch's, which compares by adding a guard."""
    return isinstance(dim, Symbolic) or _are_pytorchs(dim)


def _are_pytorchs(*dims: Any) -> bool:
    return any(hasattr(dim, "__sym_max__") for dim in dims)


def _own_extreme(a: Any, b: Any, method: str) -> Dim:
    found: Dim = getattr(a, method)(b) if hasattr(a, method) else getattr(b, method)(a)
    return found


def _extreme(a: Any, b: Any, sign: int) -> Dim:
    a_wins, b_wins = (a >= b, b >= a)[::sign]
    if not isinstance(a_wins, Undecided):
        return choose(a_wins, a, b)
    found: Dim = b if b_wins is True else extreme(a, b, sign)
    return found


def maximum(a: Dim, b: Dim) -> Dim:
    """Return the larger dim.

    >>> maximum(-1, 0)
    0
    """
    return _own_extreme(a, b, "__sym_max__") if _are_pytorchs(a, b) else _extreme(a, b, 1)


def minimum(a: Dim, b: Dim) -> Dim:
    """Return the smaller dim.

    >>> minimum(4, 9)
    4
    """
    return _own_extreme(a, b, "__sym_min__") if _are_pytorchs(a, b) else _extreme(a, b, -1)


def floor(x: float | Symbolic) -> Dim:
    """Return a real rounded down, as a dim.

    >>> floor(5 * 1.5)
    7
    """
    return _rounded(math.floor, x)


def ceil(x: float | Symbolic) -> Dim:
    """Return a real rounded up, as a dim.

    >>> ceil(5 * 1.5)
    8
    """
    return _rounded(math.ceil, x)


def _rounded(to_integer: Callable[[Any], Dim], x: Any) -> Dim:
    if isinstance(x, Symbolic):
        fits = not x.expression.has(sympy().nan, sympy().oo, -sympy().oo, sympy().zoo)
    else:
        fits = is_size(x) or abs(x) <= INT64_MAX
    if not fits:
        raise ShapeError(f"only a finite number within int64 can be rounded, not {brief(x)}")
    return to_integer(x)


def show_shape(shape: Sequence[Any]) -> str:
    """Return a shape as messages write it: `[N, 3]`."""
    return f"[{', '.join(brief(dim) if type(dim) is int else str(dim) for dim in shape)}]"
