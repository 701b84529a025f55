"""Stand-ins for sizes that differ from call to call, so that one plan serves many shapes.

A `Size` is a polynomial in the numbers of a call. It is used within a `Trial`, which has one set of
those: a comparison comes out as it does for them, and is recorded as a check for all later ones.
Whatever needs the int itself gets it, and the check is then that it stays the same.
"""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable, Sequence
from contextvars import ContextVar, copy_context
from hashlib import blake2b
from types import FrameType
from typing import Any, TypeAlias, TypeVar

from opreg.base.paths import specs_folder

# A coefficient for each product of atoms.
_Terms: TypeAlias = dict[tuple["Atom", ...], int]
_Result = TypeVar("_Result")
# Where the built-in ops' rules are.
_OURS = f"{specs_folder()}/"
_RELATIONS = {"==": operator.eq, "<": operator.lt}


class Atom(str):
    """The Python name of one of the numbers; or of a function of sizes that is no polynomial."""

    function: Callable[..., int] | None = None
    operands: tuple[Any, ...] = ()


class Trial:
    """The numbers that sizes have for now, and what has been assumed of them."""

    def __init__(self, numbers: Sequence[int]) -> None:
        self.numbers = numbers
        # Each check as Python, with the sizes that it reads.
        self.checks: dict[str, tuple[Any, Any]] = {}
        # For results whose making has added checks, and so cannot be kept for longer.
        self.memory: dict[Any, Any] = {}
        self._values = {f"s[{at}]": number for at, number in enumerate(numbers)}

    def value(self, size: Any) -> int:
        """Return what a size or an int is."""
        if type(size) is not Size:
            return size  # type: ignore[no-any-return]
        return sum(n * math.prod(map(self._atom, atoms)) for atoms, n in size.terms.items())

    def _atom(self, atom: Atom) -> int:
        if atom not in self._values and atom.function:
            self._values[atom] = atom.function(*map(self.value, atom.operands))
        return self._values[atom]

    def check(self, left: Any, relation: str, right: Any) -> bool:
        """Return whether the relation holds, and have all later numbers agree."""
        holds = bool(_RELATIONS[relation](self.value(left), self.value(right)))
        self.checks[f"{'not ' * (not holds)}{left!r} {relation} {right!r}"] = left, right
        return holds


trial: ContextVar[Any] = ContextVar("trial", default=None)


def outside_any_trial(make: Callable[[], _Result]) -> _Result:
    """Make something that has no sizes, and may be kept for others to use."""
    if trial.get() is None:
        return make()
    context = copy_context()
    context.run(trial.set, None)
    return context.run(make)


def number(at: int) -> Size:
    """Return the size that is one of a call's numbers."""
    return Size({(Atom(f"s[{at}]"),): 1})


def _terms(x: Any) -> _Terms:
    return x.terms if type(x) is Size else {(): int(x)}


def _is_whole(x: Any) -> bool:
    return type(x) in (Size, int, bool)


def _settled(terms: _Terms) -> Any:
    terms = {atoms: n for atoms, n in terms.items() if n}
    return Size(terms) if any(terms) else terms.get((), 0)


def _add(a: Any, b: Any, sign: int = 1) -> Any:
    terms = dict(_terms(a))
    for atoms, n in _terms(b).items():
        terms[atoms] = terms.get(atoms, 0) + sign * n
    return _settled(terms)


def _multiply(a: Any, b: Any) -> Any:
    terms: _Terms = {}
    for left, m in _terms(a).items():
        for right, n in _terms(b).items():
            atoms = tuple(sorted(left + right))
            terms[atoms] = terms.get(atoms, 0) + m * n
    return _settled(terms)


def _exact_quotient(a: Any, b: Any) -> Any:
    """Return a / b if the polynomials divide, or else None."""
    if not b:
        raise ZeroDivisionError("integer division or modulo by zero")
    quotient, (atoms, n) = 0, _leading(b)
    while type(a) is Size or a:
        own, m = _leading(a)
        rest = list(own)
        for atom in atoms:
            if atom not in rest:
                return None
            rest.remove(atom)
        if m % n:
            return None
        part = _settled({tuple(rest): m // n})
        quotient, a = quotient + part, a - part * b
    return quotient


def _leading(x: Any) -> tuple[tuple[Atom, ...], int]:
    return max(_terms(x).items(), key=lambda term: (len(term[0]), term[0]))


def _divide(a: Any, b: Any) -> Any:
    quotient = _exact_quotient(a, b)
    return derived(operator.floordiv, a, b) if quotient is None else quotient


def _remainder(a: Any, b: Any) -> Any:
    return derived(operator.mod, a, b) if _exact_quotient(a, b) is None else 0


def _power(a: Any, b: Any) -> Any:
    return math.prod([a] * b) if 0 <= (b := int(b)) <= 8 else int(a) ** b


def _compare(a: Any, relation: str, b: Any) -> bool:
    if type(difference := _add(a, b, -1)) is int:
        return bool(_RELATIONS[relation](difference, 0))
    return trial.get().check(a, relation, b)  # type: ignore[no-any-return]


def derived(function: Callable[..., int], *operands: Any) -> Any:
    """Return a function of ints and sizes, such as `max`, with no check on how it comes out."""
    if Size not in map(type, operands):
        return function(*operands)
    if function in (min, max, math.gcd) and len(distinct := {repr(x): x for x in operands}) == 1:
        return distinct.popitem()[1]
    atom = Atom(
        f"{function.__name__}_{blake2b(repr(operands).encode(), digest_size=8).hexdigest()}"
    )
    atom.function, atom.operands = function, operands
    return Size({(atom,): 1})


def whole(value: Any) -> Any:
    """Return any integer as an int, but a size as it is."""
    return value if type(value) is Size else int(operator.index(value))


def likely(size: Any) -> int:
    """Return a size as it is now, with no check: for a choice that is right either way."""
    return trial.get().value(size) if type(size) is Size else size  # type: ignore[no-any-return]


def has_sizes(value: Any) -> bool:
    """Return whether it is a size, or has one among its items."""
    if type(value) in (tuple, list):
        return any(map(has_sizes, value))
    return type(value) is Size


def as_ints(value: Any) -> Any:
    """Return the same with an int for each size."""
    if type(value) in (tuple, list):
        return type(value)(map(as_ints, value))
    return int(value) if type(value) is Size else value


def _operator(
    name: str, on_sizes: Callable[[Any, Any], Any] | None = None
) -> tuple[Callable[[Size, Any], Any], ...]:
    def apply(other: Any, a: Any, b: Any) -> Any:
        if on_sizes and _is_whole(other):
            return on_sizes(a, b)
        if hasattr(other, "_tracer"):  # a traced value, whose own operator takes it from here
            return NotImplemented
        return getattr(operator, name)(as_ints(a), as_ints(b))

    return lambda own, other: apply(other, own, other), lambda own, other: apply(other, other, own)


def _comparison(name: str, on_sizes: Callable[[Any, Any], bool]) -> Callable[[Size, Any], Any]:
    def compare(own: Size, other: Any) -> Any:
        if type(other) is float and not abs(other) % 1 > 0:
            other = int(other) if math.isfinite(other) else other
            if type(other) is float:
                return getattr(operator, name)(0, other)
        if _is_whole(other) or isinstance(other, float) or hasattr(type(other), "__index__"):
            return _operator(name, on_sizes)[0](own, other)
        return NotImplemented

    return compare


def _asker() -> FrameType:
    return sys._getframe(2)


def _is_ours(frame: FrameType) -> bool:
    return frame.f_code.co_filename.startswith(_OURS) or frame.f_globals.get(
        "__name__", ""
    ).startswith("opreg.")


class Size:
    """It passes for an int, and its `repr` is the Python that works it out.

    A user's code may not make a key, a text or an array of one, which could outlast the trial or
    tell it from an int. That ends the trial, and each call is then planned for its own sizes.
    """

    __slots__ = ("_text", "terms")

    def __init__(self, terms: _Terms) -> None:
        self.terms, self._text = terms, ""

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return int

    def __repr__(self) -> str:
        # A rule's messages are made even if they are not raised.
        if not _asker().f_globals.get("__name__", "").startswith("opreg"):
            raise NotImplementedError
        if not self._text:
            products = ("*".join([str(n), *atoms]) for atoms, n in sorted(self.terms.items()))
            self._text = f"({' + '.join(products)})"
        return self._text

    def __index__(self) -> int:
        trial.get().check(self, "==", value := likely(self))
        return value

    def __getattr__(self, name: str) -> Any:
        if name == "__array__" and not _is_ours(_asker()):
            raise NotImplementedError
        getattr(0, name)
        return getattr(int(self), name)

    def __float__(self) -> float:
        return float(int(self))

    def __hash__(self) -> int:
        if not _is_ours(_asker()):
            raise NotImplementedError
        return hash(int(self))

    def __bool__(self) -> bool:
        return not _compare(self, "==", 0)

    def __neg__(self) -> Any:
        return -1 * self

    def __abs__(self) -> Any:
        return -self if self < 0 else self

    def __floor__(self) -> Size:
        return self

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Any, Any]:
        return other // self, other % self

    __int__ = __index__
    __ceil__ = __pos__ = __floor__
    __add__, __radd__ = _operator("add", _add)
    __sub__, __rsub__ = _operator("sub", lambda a, b: _add(a, b, -1))
    __mul__, __rmul__ = _operator("mul", _multiply)
    __floordiv__, __rfloordiv__ = _operator("floordiv", _divide)
    __mod__, __rmod__ = _operator("mod", _remainder)
    __pow__, __rpow__ = _operator("pow", _power)
    __truediv__, __rtruediv__ = _operator("truediv")
    __eq__ = _comparison("eq", lambda a, b: _compare(a, "==", b))
    __ne__ = _comparison("ne", lambda a, b: not _compare(a, "==", b))
    __lt__ = _comparison("lt", lambda a, b: _compare(a, "<", b))
    __gt__ = _comparison("gt", lambda a, b: _compare(b, "<", a))
    __le__ = _comparison("le", lambda a, b: not _compare(b, "<", a))
    __ge__ = _comparison("ge", lambda a, b: not _compare(a, "<", b))
