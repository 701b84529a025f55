"""What the bridges to other array libraries share: a signature, and the conversion of inputs."""

from collections.abc import Callable, Sequence
from functools import partial
from inspect import Signature
from typing import Any

from opreg.dtypes import Array, DType
from opreg.errors import about
from opreg.spec.binding import input_name
from opreg.spec.model import OpSpec
from opreg.spec.operands import beside_tensors
from opreg.spec.registry import Registry
from opreg.spec.signature import docstring, signature


class Bridged:
    """What a bridge's `op` returns. It has the op's name, doc and signature."""

    def __init__(
        self,
        function: Callable[..., Any],
        spec: OpSpec,
        op: Callable[..., Any],
        registry: Registry | None,
        takes_out: bool = False,
    ) -> None:
        parameters = [*signature(spec).parameters.values()][: None if takes_out else -1]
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


def as_theirs(
    spec: OpSpec,
    inputs: Sequence[Any],
    stand_in: Callable[[Any], DType | int | float | None],
    convert: Callable[[Any, Array], Any],
) -> list[Any]:
    """Return the inputs as one library's arrays, for which `stand_in` gives a dtype.

    `convert` gets each other input, and NumPy's array for it or for its stand-in.
    """
    found = []
    for index, x in enumerate(inputs):
        with about(f"{spec.name}: {input_name(spec, index)}"):
            found.append(stand_in(x))
    with about(spec.name):
        pairs = zip(inputs, beside_tensors(spec, inputs, found), strict=True)
    return [x if array is None else convert(x, array) for x, array in pairs]
