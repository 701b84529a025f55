"""Arguments that are symbols: `block_size="B"` in inference, or `x.shape[0]` in a body."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from opreg.errors import about
from opreg.shapes.dims import require
from opreg.shapes.scalars import Scalar
from opreg.shapes.sizes import Size
from opreg.shapes.symbolic import Symbols, is_size
from opreg.shapes.text import is_whole, read
from opreg.spec.arguments import Argument
from opreg.spec.binding import Arguments, bind
from opreg.spec.model import OpSpec

# An axis decides ranks, and so must be known.
_INTEGERS = ("int", "pair", "ints", "pairs")
_NUMBERS = (*_INTEGERS, "real", "reals")


class _TakingSymbols(Argument, defer_build=True):
    def _integer(self, value: Any) -> Any:
        with about(self.name):
            dim = read(value) if isinstance(value, str) else value
        if not hasattr(type(dim), "free_symbols") or not is_whole(dim):
            return super()._integer(value)
        return dim if dim.free_symbols else super()._integer(int(dim))


class _TakingSizes(Argument, defer_build=True):
    def _integer(self, value: Any) -> Any:
        return value if _is_symbolic(value) else super()._integer(value)

    def _real(self, value: Any) -> Any:
        return value if _is_symbolic(value) else super()._real(value)


def bind_with_symbols(
    spec: OpSpec, inputs: Sequence[Any], named: Mapping[str, Any]
) -> tuple[tuple[Any, ...], Arguments]:
    """Bind a call, in whose integer arguments text becomes a SymPy expression."""
    names = [n for n, a in spec.arguments.items() if n in named and a.kind in _INTEGERS]
    return _bind(spec, inputs, named, names, _TakingSymbols)


def bind_with_sizes(
    spec: OpSpec, inputs: Sequence[Any], named: Mapping[str, Any]
) -> tuple[tuple[Any, ...], Arguments]:
    """Bind a call in a body. What its ranges ask of symbolic sizes constrains the body's op."""
    numbers = (n for n, a in spec.arguments.items() if a.kind in _NUMBERS)
    names = [name for name in numbers if [*symbolic_items(named.get(name))]]
    inputs, arguments = _bind(spec, inputs, named, names, _TakingSizes)
    for name in names:
        for _, condition, problem in _ranges(spec.arguments[name], arguments[name]):
            require(condition, problem)
    return inputs, arguments


def symbolic_items(value: Any, depth: int = 3) -> Iterator[Any]:
    """Yield what is symbolic in a dim, or in lists of them that are nested so deep."""
    if isinstance(value, tuple | list) and depth:
        yield from (dim for item in value for dim in symbolic_items(item, depth - 1))
    elif _is_symbolic(value):
        yield value


def in_range(spec: OpSpec, arguments: Arguments) -> tuple[list[Any], set[str]]:
    """Return what the arguments' ranges ask of their symbols, and the names that cannot be 0."""
    conditions, positive = [], set()
    for name, argument in spec.arguments.items():
        for dim, condition, _ in _ranges(argument, arguments[name]):
            conditions.append(condition)
            if dim.is_Symbol and (argument.min or 0) > 0:
                positive.add(dim.name)
    return [c for c in dict.fromkeys(conditions) if Symbols().enter(c) is not True], positive


def _bind(
    spec: OpSpec,
    inputs: Sequence[Any],
    named: Mapping[str, Any],
    names: Sequence[str],
    taking: type[Argument],
) -> tuple[tuple[Any, ...], Arguments]:
    inputs, arguments = bind(spec, inputs, named, unchecked=names)
    for name in names:
        declared = spec.arguments[name]
        argument = taking.model_construct(declared.model_fields_set, **dict(declared))
        arguments[name] = argument.accept(named[name])
    return inputs, arguments


def _ranges(argument: Argument, value: Any) -> Iterator[tuple[Any, Any, str]]:
    """Yield each symbolic dim with a condition on it, and the refusal if that is false."""
    name, least, most = argument.name, argument.min, argument.max
    for dim in symbolic_items(value):
        if least is not None:
            yield dim, dim >= least, f"{name} must be at least {least}, but it is {dim}"
        if most is not None:
            yield dim, dim <= most, f"{name} must be at most {most}, but it is {dim}"


def _is_symbolic(value: Any) -> bool:
    """A stand-in has a value, which every argument can check."""
    return is_size(value) and type(value) not in (Scalar, Size)
