"""Checks a shape function against the spec's examples, and with symbols against without."""

from collections.abc import Sequence
from typing import Any

from opreg.errors import CheckError, OpError
from opreg.shapes.symbolic import UnknownSizeError, sympy
from opreg.shapes.tensor_type import TensorType
from opreg.spec.binding import input_name
from opreg.spec.inference import Inferred, infer_call
from opreg.spec.model import OpSpec
from opreg.spec.resolution import REFUSALS
from opreg.testing.call import Call
from opreg.testing.compare import Failure
from opreg.testing.shapes import assert_infers, assert_refuses


def check_examples(spec: OpSpec) -> None:
    """Raise a Failure for the first example that inference does not bear out."""
    for index, example in enumerate(spec.examples):
        try:
            if example.error is None:
                assert_infers(spec, example.inputs, example.outputs, **example.arguments)
            else:
                assert_refuses(spec, example.inputs, example.error, **example.arguments)
        except CheckError as error:
            raise Failure("examples", f"examples[{index}]: {error}") from None


def check_symbolic(call: Call) -> bool:
    """Raise a Failure unless inference on symbols agrees with that on these and nearby sizes."""
    spec = call.spec
    types: Any = []
    sizes: dict[Any, int] = {}
    for index, array in enumerate(call.inputs):
        name = input_name(spec, index).replace("[", "").replace("]", "_")
        symbols = [] if array is None else [sympy().Symbol(f"{name}{i}") for i in range(array.ndim)]
        sizes.update(zip(symbols, array.shape if symbols else (), strict=True))
        types.append(None if array is None else TensorType(symbols, array.dtype))
    try:
        symbolic, sizes = _on_symbols(call, types, sizes)
    except OpError as error:
        raise Failure(
            "symbolic shapes", f"sizes are accepted, but symbols are not: {error}"
        ) from None
    types = symbolic._call[1]
    for point in (sizes, *(sizes | {symbol: size + 1} for symbol, size in sizes.items())):
        concrete = _at(types, point)
        expected, found = _on_sizes(call, concrete), _evaluate(symbolic, point)
        # Symbols give one rank, and so must refuse the sizes that would give another.
        if not found and expected and [*map(len, expected)] != [len(y.shape) for y in symbolic]:
            continue
        if found != expected:
            raise Failure(
                "symbolic shapes",
                f"for {', '.join(str(t) for t in concrete if t)}, symbols give"
                f" {found or 'a refusal'}, but sizes give {expected or 'a refusal'}",
            )
    return True


def _at(types: Sequence[Any], point: dict[Any, int]) -> list[Any]:
    return [t and TensorType((point.get(dim, dim) for dim in t.shape), t.dtype) for t in types]


def _on_sizes(call: Call, types: Sequence[Any]) -> Sequence[tuple[Any, ...]] | None:
    try:
        return _evaluate(infer_call(call.spec, types, call.arguments), {})
    except REFUSALS:
        return None


def _on_symbols(
    call: Call, types: Sequence[Any], sizes: dict[Any, int]
) -> tuple[Inferred, dict[Any, int]]:
    """Return what is inferred, and the symbols' sizes. Those that decide a rank are put in."""
    try:
        return infer_call(call.spec, types, call.arguments), sizes
    except UnknownSizeError as error:
        names = {symbol.name for symbol in error.symbols}
        if not (needed := {s: size for s, size in sizes.items() if s.name in names}):
            raise
    left = {symbol: size for symbol, size in sizes.items() if symbol not in needed}
    return _on_symbols(call, _at(types, needed), left)


def _evaluate(symbolic: Inferred, point: dict[Any, int]) -> Sequence[tuple[Any, ...]] | None:
    values = {symbol: sympy().Integer(size) for symbol, size in point.items()}
    if not all(constraint.xreplace(values) for constraint in symbolic.constraints):
        return None

    def size(dim: Any) -> Any:
        value = dim if isinstance(dim, int) else dim.xreplace(values)
        return "?" if getattr(value, "free_symbols", None) else value  # the kernel finds it

    return [tuple(map(size, y.shape)) for y in symbolic]
