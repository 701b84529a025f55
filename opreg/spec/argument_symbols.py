"""Integer arguments that inference is given as symbols, such as `block_size="B"`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from opreg.errors import about
from opreg.shapes.symbolic import Symbols, sympy
from opreg.shapes.text import is_whole, read
from opreg.spec.arguments import Argument
from opreg.spec.binding import Arguments, bind
from opreg.spec.model import OpSpec

# An axis decides ranks, and so must be known.
_KINDS = ("int", "pair", "ints", "pairs")


class _TakingSymbols(Argument):
    def _integer(self, value: Any) -> Any:
        with about(self.name):
            dim = read(value) if isinstance(value, str) else value
        if not hasattr(type(dim), "free_symbols") or not is_whole(dim):
            return super()._integer(value)
        return dim if dim.free_symbols else super()._integer(int(dim))


def bind_with_symbols(
    spec: OpSpec, inputs: Sequence[Any], named: Mapping[str, Any]
) -> tuple[tuple[Any, ...], Arguments]:
    """Bind a call, in whose integer arguments text becomes a SymPy expression."""
    integers = [n for n, a in spec.arguments.items() if n in named and a.kind in _KINDS]
    inputs, arguments = bind(spec, inputs, named, unchecked=integers)
    for name in integers:
        taking = _TakingSymbols.model_construct(**dict(spec.arguments[name]))
        arguments[name] = taking.accept(named[name])
    return inputs, arguments


def symbolic_items(value: Any) -> Iterator[Any]:
    """Yield the SymPy expressions in a dim, a list or a list of lists."""
    if isinstance(value, tuple):
        yield from (dim for item in value for dim in symbolic_items(item))
    elif hasattr(type(value), "free_symbols"):
        yield value


def in_range(spec: OpSpec, arguments: Arguments) -> tuple[list[Any], set[str]]:
    """Return what the arguments' ranges ask of their symbols, and the names that cannot be 0."""
    conditions, positive = [], set()
    for name, argument in spec.arguments.items():
        for dim in symbolic_items(arguments[name]):
            conditions += [] if argument.min is None else [sympy().Ge(dim, argument.min)]
            conditions += [] if argument.max is None else [sympy().Le(dim, argument.max)]
            if dim.is_Symbol and (argument.min or 0) > 0:
                positive.add(dim.name)
    return [c for c in dict.fromkeys(conditions) if Symbols().enter(c) is not True], positive
