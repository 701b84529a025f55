"""Assertions about an op's shape function alone."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from opreg.base.files import checked_path
from opreg.errors import (
    ArgumentError,
    ArgumentTypeError,
    CheckError,
    OpError,
    SpecError,
    brief,
    did_you_mean,
)
from opreg.shapes.symbolic import sympy
from opreg.shapes.tensor_type import TensorType, parse_tensor_type, split_tensor_type
from opreg.shapes.text import read
from opreg.spec.argument_symbols import in_range
from opreg.spec.built_ins import is_built_in
from opreg.spec.inference import Inferred, bind_types, infer_call
from opreg.spec.loader import read_spec, spec_files
from opreg.spec.model import OpSpec
from opreg.spec.registry import Registry, chosen
from opreg.spec.vocabulary import Vocabulary
from opreg.testing.counterexample import counterexample


def assert_infers(
    name: str | os.PathLike[str] | OpSpec,
    inputs: Iterable[Any],
    outputs: Iterable[TensorType | str],
    /,
    *,
    registry: Registry | None = None,
    constraints: Any = None,
    **arguments: Any,
) -> Inferred:
    """Assert that the op infers these outputs, and return what it inferred.

    The op is a name, a spec or a spec's path. A type may be text. Dims need only be equal in value,
    and `constraints`, if they are given, in what they allow together.

    >>> types = assert_infers(
    ...     "space_to_depth", ["float32[N, 3, H, 8]"], ["float32[N, 12, H // 2, 4]"],
    ...     constraints=["H % 2 == 0"], block_size=2, data_format="NCHW",
    ... )
    """
    __tracebackhide__ = True
    given, expected = _as_types(inputs), [outputs] if isinstance(outputs, str) else list(outputs)
    spec = _as_spec(name, registry)
    if constraints is not None and "constraints" in spec.arguments:
        arguments["constraints"], constraints = constraints, None
    try:
        spec, operands, bound = bind_types(spec, given, registry=registry, **arguments)
        inferred = infer_call(spec, operands, bound)
    except OpError as error:
        raise CheckError(
            f"expected {_show(expected)}, but the call was refused: {error}"
        ) from error
    subject, ranges = f"{spec.name} of {_show(given)}", [*map(_by_name, in_range(spec, bound)[0])]
    pairs = zip(inferred, expected, strict=True)
    if len(inferred) != len(expected) or not all(_matches(*pair, ranges) for pair in pairs):
        raise CheckError(f"{subject}: expected {_show(expected)}, but inferred {_show(inferred)}")
    if constraints is not None:
        is_list = isinstance(constraints, Iterable) and not isinstance(constraints, str)
        wanted = [*map(_as_condition, constraints if is_list else [constraints])]
        found = [*map(_by_name, inferred.constraints)]
        if lines := [*_differences(wanted, found, ranges)]:
            summary = f"{subject}: expected the constraints {wanted}, but inferred {found}"
            raise CheckError("\n  ".join([summary, *lines]))
    return inferred


def assert_refuses(
    name: str | os.PathLike[str] | OpSpec,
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
    given, spec = _as_types(inputs), _as_spec(name, registry)
    for key in arguments.keys() - {"iargs", "targs", "bargs", *spec.arguments}:
        raise CheckError(f"{spec.name} has no argument {key!r}{did_you_mean(key, spec.arguments)}")
    try:
        inferred = infer_call(*bind_types(spec, given, registry=registry, **arguments))
    except SpecError:
        raise
    except OpError as error:
        if words not in str(error):
            raise CheckError(f"expected a refusal that says {words!r}, but got: {error}") from error
        return error
    raise CheckError(
        f"{spec.name} of {_show(given)}: expected a refusal, but inferred {_show(inferred)}"
    )


def _as_spec(op: Any, registry: Registry | None) -> OpSpec:
    """Return the op without registering it."""
    is_no_name = isinstance(op, str) and op not in chosen(registry)
    if isinstance(op, os.PathLike) or (is_no_name and (op.endswith(".toml") or os.sep in op)):
        file, *others = spec_files(checked_path(op))
        if others:
            raise ArgumentError(f"{op} has several specs; give the path of one, such as {file}")
        op = read_spec(file)
    spec = op if isinstance(op, OpSpec) else chosen(registry)[op]
    if spec.body and not spec.body.home and not is_built_in(spec):
        # A body keeps what its names meant, which only registering it may settle.
        spec = spec.replace(body=spec.body.function or spec.body.entries)
        assert spec.body
        spec.body.home = Vocabulary.of(registry)
    return spec


def _as_types(inputs: Iterable[Any]) -> list[Any]:
    return [parse_tensor_type(given) if isinstance(given, str) else given for given in inputs]


def _as_condition(given: Any) -> Any:
    condition = read(given) if isinstance(given, str) else given
    kinds = sympy().Rel, sympy().logic.boolalg.BooleanFunction
    if not isinstance(condition, kinds) and not (
        isinstance(given, str) and type(condition) is bool
    ):
        raise ArgumentTypeError(
            f'a constraint is text such as "H % 2 == 0", or a SymPy condition, not {brief(given)}'
        )
    return _by_name(condition)


def _by_name(value: Any) -> Any:
    """Return it in plain symbols, so that those of one name are the same."""
    expression = sympy().sympify(value, strict=True)
    return expression.xreplace({s: sympy().Symbol(s.name) for s in expression.free_symbols})


def _show(types: Iterable[Any]) -> str:
    return ", ".join(map(str, types))


def _matches(inferred: TensorType, expected: TensorType | str, ranges: Sequence[Any]) -> bool:
    if isinstance(expected, TensorType):
        dtype, wanted = expected.dtype, expected.shape
    elif isinstance(expected, str):
        dtype, dims = split_tensor_type(expected)
        wanted = read(dims, as_list=True)
    else:
        raise ArgumentTypeError(f"an expected output is a TensorType or text, not {expected!r:.80}")
    if (inferred.dtype, inferred.rank) != (dtype, len(wanted)):
        return False
    return all(
        not isinstance(found, int)
        if dim is None
        else found == dim or not counterexample(ranges, sympy().Eq(_by_name(found), _by_name(dim)))
        for found, dim in zip(inferred.shape, wanted, strict=True)
    )


def _differences(wanted: list[Any], found: list[Any], ranges: list[Any]) -> Iterator[str]:
    for condition in wanted:
        if sizes := counterexample(found, condition):
            yield f"{condition} is expected but not required: the op accepts {sizes}"
    for condition in found:
        if sizes := counterexample([*ranges, *wanted], condition):
            yield f"{condition} is required but not expected: the op refuses {sizes}"
