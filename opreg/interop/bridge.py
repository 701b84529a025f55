"""What the bridges to other array libraries share: a signature, and the binding of a call."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from inspect import Signature
from typing import Any

import numpy as np

from opreg.dtypes import Array, DType
from opreg.errors import about
from opreg.operands import as_operands
from opreg.registry import Registry
from opreg.signature import bind_parameters, docstring, signature
from opreg.spec.binding import Arguments, accept_arguments, check_input_count, input_name
from opreg.spec.model import OpSpec


class Bridged:
    """What a bridge's `op` returns. It has the op's name, doc and signature, less `out`."""

    def __init__(
        self,
        function: Callable[..., Any],
        spec: OpSpec,
        op: Callable[..., Any],
        registry: Registry | None,
    ) -> None:
        *parameters, _ = signature(spec).parameters.values()
        self._function, self._find = function, partial(op, spec.name, registry=registry)
        self.__name__ = self.__qualname__ = spec.name
        self.__doc__ = docstring(spec)
        self.__signature__ = Signature([p.replace(annotation=p.empty) for p in parameters])

    def __call__(self, /, *values: Any, **named: Any) -> Any:
        """Apply the op."""
        return self._function(*values, **named)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._find, ()

    def __deepcopy__(self, memo: Any) -> "Bridged":
        return self

    def __repr__(self) -> str:
        return f"<{self._find.func.__module__} op {self.__name__}>"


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
    stand_in: Callable[[Any], DType | int | float | None],
    convert: Callable[[Any, Array], Any],
) -> list[Any]:
    """Return the inputs as one library's arrays, for which `stand_in` gives a dtype.

    A Python number takes its dtype from one of those, as it would from an array of NumPy's. So does
    a traced number, for which `stand_in` gives a Python one. `convert` gets each input that is not
    such an array, and NumPy's array for it or its stand-in.
    """
    found = []
    for index, x in enumerate(inputs):
        with about(f"{spec.name}: {input_name(spec, index)}"):
            found.append(stand_in(x))
    stand_ins = [
        np.empty(0, s) if isinstance(s, np.dtype) else x if s is None else s
        for x, s in zip(inputs, found, strict=True)
    ]
    with about(spec.name):
        triples = zip(inputs, found, as_operands(spec, stand_ins), strict=True)
    return [x if x is None or isinstance(s, np.dtype) else convert(x, a) for x, s, a in triples]


def as_result(spec: OpSpec, outputs: Sequence[Any]) -> Any:
    """Return the outputs as `opreg.ops` would: a tuple, unless the op never has more than one."""
    return tuple(outputs) if len(spec.outputs) > 1 else outputs[0]
