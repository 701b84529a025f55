"""Looks for sizes at which a claim fails, since SymPy can prove little about floors."""

import math
import operator
from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from random import Random
from typing import Any

from opreg.shapes.symbolic import sympy

_LIMITS = [2**bits for bits in (2, 4, 7, 12, 20, 40)]
_STARTS, _MOVES_PER_GOAL = 4, 5

_Point = dict[Any, int]

# By the name of SymPy's class. Its own evaluation is a hundred times slower.
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "Add": lambda *terms: sum(terms),
    "Mul": lambda *factors: math.prod(factors),
    "Pow": lambda base, power: Fraction(base) ** power if abs(power) < 99 else float(base) ** power,
    "And": lambda *conditions: all(conditions),
    "Or": lambda *conditions: any(conditions),
    "Not": operator.not_,
    "Mod": operator.mod,
    "Max": max,
    "Min": min,
    "floor": math.floor,
    "ceiling": math.ceil,
    "Equality": operator.eq,
    "Unequality": operator.ne,
    "GreaterThan": operator.ge,
    "StrictGreaterThan": operator.gt,
    "LessThan": operator.le,
    "StrictLessThan": operator.lt,
}


def counterexample(premises: Sequence[Any], claim: Any) -> str | None:
    """Return sizes at which the premises hold and the claim does not, as text, if any are found.

    From random sizes, it keeps changing one so as to meet a goal that is not met.
    """
    premises = [part for premise in premises for part in sympy().And.make_args(premise)]
    if isinstance(claim, sympy().And):
        return next(filter(None, (counterexample(premises, part) for part in claim.args)), None)
    if claim == sympy().true or claim in premises:
        return None
    goals, random = [*((premise, True) for premise in premises), (claim, False)], Random(0)
    symbols = sorted(sympy().Tuple(*premises, claim).free_symbols, key=str)

    def unmet(point: _Point) -> list[Any]:
        return [goal for goal, wanted in goals if _defined(goal, point) is not wanted]

    for limit in _LIMITS * _STARTS:
        point = {symbol: random.randrange(limit) for symbol in symbols}
        for _ in range(_MOVES_PER_GOAL * len(goals)):
            if not (missed := unmet(point)):
                return ", ".join(f"{name} = {size}" for name, size in point.items()) or "any size"
            goal = random.choice(missed)
            if own := [symbol for symbol in symbols if symbol in goal.free_symbols]:
                symbol = random.choice(own)
                moves = [point | {symbol: size} for size in _sizes(goal, symbol, point, random)]
                point = min(moves, key=lambda move: (goal in (left := unmet(move)), len(left)))
    return None


def _sizes(goal: Any, symbol: Any, point: _Point, random: Random) -> list[int]:
    """Return sizes near those at which a goal may change: its numbers, divisors and roots."""
    marks = {0, point[symbol]}
    for part in sympy().preorder_traversal(goal):
        with suppress(ArithmeticError):
            if part.is_Relational:
                marks.add(_root(part, symbol, point))
            elif isinstance(part, sympy().Expr) and (size := abs(int(_value(part, point)))):
                marks |= {size, size * random.randint(2, 9), point[symbol] // size * size}
    sizes = sorted({max(mark + step, 0) for mark in marks for step in (-1, 0, 1)})
    return random.sample(sizes, min(len(sizes), 32))


def _root(relation: Any, symbol: Any, point: _Point) -> int:
    def is_above(size: int) -> bool:
        at = point | {symbol: size}
        return bool(_value(relation.lhs, at) > _value(relation.rhs, at))

    in_the_end = is_above(_LIMITS[-1])
    return bisect_left(range(_LIMITS[-1]), True, 1, key=lambda n: is_above(n) == in_the_end)


def _defined(expression: Any, point: _Point) -> Any:
    with suppress(ArithmeticError):
        return _value(expression, point)
    return None


def _value(expression: Any, point: _Point) -> Any:
    if expression.is_Symbol:
        return point[expression]
    if isinstance(expression, sympy().Rational):
        return expression.p if expression.q == 1 else Fraction(expression.p, expression.q)
    if expression.is_Float:
        return float(expression)
    if expression.is_Piecewise:
        return next(_value(value, point) for value, when in expression.args if _value(when, point))
    if not expression.args and not isinstance(expression, sympy().Expr):
        return bool(expression)
    if function := _FUNCTIONS.get(type(expression).__name__):
        return function(*(_value(part, point) for part in expression.args))
    found = expression.subs(point)
    return float(found) if isinstance(found, sympy().Expr) else bool(found)
