"""What the bridges to other array libraries share: a signature, and the binding of a call."""

from collections.abc import Callable, Mapping, Sequence
from inspect import Signature
from typing import Any, TypeVar

import numpy as np

from opreg.dtypes import Array, DType
from opreg.errors import about
from opreg.operands import as_operands
from opreg.signature import bind_parameters, docstring, signature
from opreg.spec.binding import Arguments, accept_arguments, check_input_count, input_name
from opreg.spec.model import OpSpec

Function = TypeVar("Function", bound=Callable[..., Any])


def presented(function: Function, spec: OpSpec) -> Function:
    """Return the function with the op's name, doc and signature, less `out` and NumPy's types."""
    *parameters, _ = signature(spec).parameters.values()
    bare = [parameter.replace(annotation=parameter.empty) for parameter in parameters]
    function.__name__ = function.__qualname__ = spec.name
    function.__doc__ = docstring(spec)
    function.__signature__ = Signature(bare)  # type: ignore[attr-defined]
    return function


def bind_call(
    spec: OpSpec, values: Sequence[Any], named: Mapping[str, Any]
) -> tuple[tuple[Any, ...], Arguments]:
    """Return a call's inputs as they were given, and its checked arguments."""
    with about(spec.name):
        inputs, arguments = bind_parameters(spec, values, named)
        return check_input_count(spec, inputs), accept_arguments(spec, arguments)


def as_theirs(
    spec: OpSpec,
    inputs: Sequence[Any],
    dtype_of: Callable[[Any], DType | None],
    from_numpy: Callable[[Array], Any],
) -> list[Any]:
    """Return the inputs as one library's arrays, for which `dtype_of` gives a dtype and not None.

    A Python number takes its dtype from one of those, as it would from an array of NumPy's.
    """
    dtypes = []
    for index, x in enumerate(inputs):
        with about(f"{spec.name}: {input_name(spec, index)}"):
            dtypes.append(dtype_of(x))
    stand_ins = [x if d is None else np.empty(0, d) for x, d in zip(inputs, dtypes, strict=True)]
    with about(spec.name):
        triples = zip(inputs, dtypes, as_operands(spec, stand_ins), strict=True)
    return [x if x is None or dtype is not None else from_numpy(a) for x, dtype, a in triples]


def as_result(spec: OpSpec, outputs: Sequence[Any]) -> Any:
    """Return the outputs as `opreg.ops` would: a tuple, unless the op never has more than one."""
    return tuple(outputs) if len(spec.outputs) > 1 else outputs[0]
