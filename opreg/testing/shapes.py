"""Assertions about an op's shape function alone."""

from collections.abc import Iterable
from random import Random
from typing import Any

from opreg.errors import ArgumentTypeError, CheckError, OpError, ShapeError, SpecError, did_you_mean
from opreg.shapes.functions import FUNCTIONS
from opreg.shapes.symbolic import Symbols, sympy
from opreg.shapes.tensor_type import TensorType, expected_dims, parse_tensor_type, split_tensor_type
from opreg.spec.inference import Inferred, infer
from opreg.spec.registry import Registry, chosen


def assert_infers(
    name: str,
    inputs: Iterable[Any],
    outputs: Iterable[TensorType | str],
    /,
    *,
    registry: Registry | None = None,
    **arguments: Any,
) -> Inferred:
    """Assert that the op infers these outputs, and return what it inferred.

    A type may be text. An output's dims may be expressions, which need only be equal in value.

    >>> types = assert_infers(
    ...     "space_to_depth", ["float32[N, 3, H, 8]"], ["float32[N, 12, H // 2, 4]"],
    ...     block_size=2, data_format="NCHW",
    ... )
    >>> types.constraints
    (Eq(Mod(H, 2), 0),)
    """
    __tracebackhide__ = True
    given, expected = _as_types(inputs), [outputs] if isinstance(outputs, str) else list(outputs)
    try:
        inferred = infer(name, given, registry=registry, **arguments)
    except OpError as error:
        raise CheckError(
            f"expected {_show(expected)}, but the call was refused: {error}"
        ) from error
    if len(inferred) != len(expected) or not all(map(_matches, inferred, expected)):
        raise CheckError(
            f"{name} of {_show(given)}: expected {_show(expected)}, but inferred {_show(inferred)}"
        )
    return inferred


def assert_refuses(
    name: str,
    inputs: Iterable[Any],
    words: str = "",
    /,
    *,
    registry: Registry | None = None,
    **arguments: Any,
) -> OpError:
    """Assert that inference refuses the call with these words in its message, and return the error.

    >>> error = assert_refuses("add", ["float32[2]", "float32[3]"], "do not broadcast")
    """
    __tracebackhide__ = True
    # A misspelt op, type or argument, or a broken rule, must not pass for a refusal.
    given, spec = _as_types(inputs), chosen(registry)[name]
    for key in arguments.keys() - {"iargs", "targs", "bargs", *spec.arguments}:
        raise CheckError(f"{spec.name} has no argument {key!r}{did_you_mean(key, spec.arguments)}")
    try:
        inferred = infer(spec.name, given, registry=registry, **arguments)
    except SpecError:
        raise
    except OpError as error:
        if words not in str(error):
            raise CheckError(f"expected a refusal that says {words!r}, but got: {error}") from error
        return error
    raise CheckError(
        f"{name} of {_show(given)}: expected a refusal, but inferred {_show(inferred)}"
    )


def _as_types(inputs: Iterable[Any]) -> list[Any]:
    return [parse_tensor_type(given) if isinstance(given, str) else given for given in inputs]


def _show(types: Iterable[Any]) -> str:
    return ", ".join(map(str, types))


def _matches(inferred: TensorType, expected: TensorType | str) -> bool:
    symbols = Symbols()
    if isinstance(expected, TensorType):
        dtype, wanted = expected.dtype, tuple(map(symbols.enter, expected.shape))
    elif isinstance(expected, str):
        dtype, dims = split_tensor_type(expected)
        shape = expected_dims(dims)
        scope = {name: symbols.enter(sympy().Symbol(name)) for name in shape.names}
        if unknown := set(shape.functions) - {"min", "max"}:
            raise ShapeError(f"an expected dim may use // % min and max, but not {unknown.pop()}")
        wanted = shape.evaluate(scope, FUNCTIONS)
    else:
        raise ArgumentTypeError(f"an expected output is a TensorType or text, not {expected!r:.80}")
    found = tuple(map(symbols.enter, inferred.shape))
    return inferred.dtype == dtype and len(found) == len(wanted) and all(map(_same, found, wanted))


def _same(found: Any, wanted: Any) -> bool:
    """SymPy cannot equate two spellings of one floor, so those are compared at many sizes."""
    if wanted is None:
        return not isinstance(found, int)
    difference = found - wanted
    if isinstance(difference, int):
        return difference == 0
    names, random = sorted(difference.expression.free_symbols, key=str), Random(0)
    limits = [2**bits for bits in (2, 4, 7, 12, 20, 40) for _ in range(20)]
    points = (
        {name: sympy().Integer(random.randrange(limit)) for name in names} for limit in limits
    )
    return all(difference.expression.xreplace(point) == 0 for point in points)
