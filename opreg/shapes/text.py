"""Reads dims and conditions that are written in symbols, in Python's spelling or in SymPy's."""

import operator
from functools import reduce
from typing import Any

from opreg.errors import OpError, ShapeError, brief, did_you_mean
from opreg.shapes.dims import ceil, floor, maximum, minimum
from opreg.shapes.expression import Expression
from opreg.shapes.interpreter import Functions
from opreg.shapes.symbolic import Symbolic, Symbols, Undecided, mapped, sympy

_FUNCTIONS: Functions = {
    **dict.fromkeys(("max", "Max"), lambda *dims: reduce(maximum, dims)),
    **dict.fromkeys(("min", "Min"), lambda *dims: reduce(minimum, dims)),
    **{"floor": floor, "ceil": ceil, "ceiling": ceil},
    **{"Mod": operator.mod, "Eq": operator.eq, "Ne": operator.ne},
}


def read(text: str, as_list: bool = False) -> Any:
    """Return the value of the text, in which any name is a size and `?` is None.

    >>> read("2 * H // 2, ?, H % 2 == 0", as_list=True)
    (H, None, Eq(Mod(H, 2), 0))
    """
    symbols, source = Symbols(), f"[{text}]" if as_list else text
    try:
        expression = Expression(source.replace("?", "None"), on_tensors=True)
        for name in set(expression.functions) - _FUNCTIONS.keys():
            raise ShapeError(f"unknown function {name!r}{did_you_mean(name, _FUNCTIONS)}")
        scope = {name: symbols.enter(sympy().Symbol(name)) for name in expression.names}
        value = expression.evaluate(scope, _FUNCTIONS)
    except (OpError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise ShapeError(f"cannot read {brief(text)}: {error}") from None
    return mapped(lambda x: symbols.leave(x) if isinstance(x, Symbolic | Undecided) else x, value)


def read_dims(text: str) -> tuple[Any, ...]:
    """Return the dims between the commas."""
    dims = read(text, as_list=True)
    if type(dims) is not tuple or not all(dim is None or is_whole(dim) for dim in dims):
        raise ShapeError(f"a dim must be an integer, but these are {brief(text)}; divide with //")
    return dims


def is_whole(value: Any) -> bool:
    """Return whether it is an int, or a SymPy expression that is one for any sizes above 0."""
    if not isinstance(value, sympy().Expr):
        return type(value) is int
    dim = Symbols({symbol.name for symbol in value.free_symbols}).enter(value)
    return isinstance(dim, int) or bool(dim.expression.is_integer)
