"""One concrete call of an op, which prints as Python that repeats it."""

import re
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from opreg.base.locking import cached_property
from opreg.calls.functions import make_function
from opreg.dtypes import Array, is_bfloat16
from opreg.spec.binding import name_inputs
from opreg.spec.inference import resolve_call
from opreg.spec.model import OpSpec
from opreg.spec.resolution import Resolved
from opreg.testing.data import counting, counting_source


@dataclass(frozen=True, eq=False, repr=False)
class Call:
    """An op's inputs, with None for one left out, and its arguments by name."""

    spec: OpSpec
    inputs: tuple[Any, ...]
    arguments: dict[str, Any]

    @cached_property
    def _resolved(self) -> Resolved:
        return resolve_call(self.spec, self.inputs, self.arguments)

    def run(self, out: Any = None) -> tuple[Array, ...]:
        """Return the outputs, always as a tuple."""
        named = name_inputs(self.spec, self.inputs) | self.arguments
        results = make_function(self.spec)(**named, out=out)
        return results if isinstance(results, tuple) else (results,)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __repr__(self) -> str:
        lines, parameters = [], []
        for name, given in name_inputs(self.spec, self.inputs).items():
            if given is not None:
                is_list = isinstance(given, tuple)
                source = (
                    f"[{', '.join(map(array_source, given))}]" if is_list else array_source(given)
                )
                lines.append(f"{name} = {source}")
                parameters.append(f"{name}={name}")
        parameters += [f"{n}={_literal(v)}" for n, v in self.arguments.items() if v is not None]
        return "\n".join([*lines, f"opreg.ops.{self.spec.name}({', '.join(parameters)})"])


def _literal(value: Any) -> str:
    text = repr(value)
    return text if isinstance(value, str) else re.sub(r"\b(nan|inf)\b", r"np.\1", text)


def array_source(array: Array) -> str:
    """Return Python that makes the array."""
    if is_bfloat16(array.dtype):  # NumPy knows the name only once ml_dtypes is imported
        return f'opreg.ops.cast({array_source(array.astype("float32"))}, "bfloat16")'
    if not array.size:
        return f'np.zeros({array.shape}, "{array.dtype}")'
    if array.size > 8 and np.array_equal(array, counting(array.shape, array.dtype)):
        return counting_source(array.shape, array.dtype)
    return f'np.array({_literal(array.tolist())}, "{array.dtype}")'
