"""Decides orderings that SymPy leaves open, such as `N // 2 <= N`, by bounding their terms."""

from functools import lru_cache
from typing import Any

import sympy

_BOUNDED = (sympy.Max, sympy.Min, sympy.floor, sympy.ceiling, sympy.Mod)
# Each Max or Min doubles the work.
_MOST_TERMS = 6


def decide(difference: Any, relation: str) -> bool | None:
    """Return whether `difference relation 0` always holds or never does, if either is shown."""
    if not 0 < len(difference.atoms(*_BOUNDED)) <= _MOST_TERMS or not difference.is_integer:
        return None
    if relation in ("==", "!="):
        differs = _is_not_negative(difference - 1) or _is_not_negative(-difference - 1)
        return relation == "!=" if differs else None
    slack = (difference if ">" in relation else -difference) - int("=" not in relation)
    return True if _is_not_negative(slack) else False if _is_not_negative(-slack - 1) else None


def extreme(a: Any, b: Any, sign: int) -> Any:
    """Return the larger of two expressions, or for a sign of -1 the smaller, in few terms."""
    kind = sympy.Max if sign > 0 else sympy.Min
    kept: list[Any] = []
    for new in (*_candidates(a, kind), *_candidates(b, kind)):
        if not any(decide(sympy.expand(sign * (old - new)), ">=") for old in kept):
            kept = [old for old in kept if not decide(sympy.expand(sign * (new - old)), ">=")]
            kept.append(new)
    return kind(*kept)


def _candidates(value: Any, kind: Any) -> list[Any]:
    """`Max(0, N - 1) - 1` is the larger of -1 and N - 2."""
    value = sympy.sympify(value)
    inner = [term for term in sympy.Add.make_args(value) if isinstance(term, kind)]
    return [value - inner[0] + part for part in inner[0].args] if len(inner) == 1 else [value]


def _is_not_negative(whole: Any) -> bool:
    return _is_positive(whole + 1)


@lru_cache(maxsize=4096)
def _is_positive(value: Any) -> bool:
    value = sympy.expand(value)
    for term in sympy.Add.make_args(value):
        factor, part = term.as_coeff_Mul()
        if isinstance(part, _BOUNDED):
            needs, bounds = _bounds(part, below=bool(factor > 0))
            if needs(_is_positive(value - term + factor * bound) for bound in bounds):
                return True
            break
    return bool(value.is_positive)


def _bounds(part: Any, below: bool) -> tuple[Any, Any]:
    """Return what can stand for it from below or above, and whether `any` or `all` must serve."""
    if isinstance(part, sympy.Max | sympy.Min):
        return any if isinstance(part, sympy.Max) == below else all, part.args
    first = part.args[0]
    if isinstance(part, sympy.Mod):
        divisor = part.args[1]
        if not (divisor.is_positive and part.is_integer):
            return any, []
        return any, [0] if below else [divisor - 1, *[first] * bool(first.is_nonnegative)]
    above, divisor = sympy.fraction(sympy.together(first))
    lost = 1 - 1 / divisor if divisor.is_Integer and above.is_integer else 1
    if isinstance(part, sympy.floor):
        return any, [first - lost if below else first]
    return any, [first if below else first + lost]
