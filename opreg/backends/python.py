"""The back end for kernels that are Python functions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from opreg.backends.interface import Arrays, Backend, Plan
from opreg.backends.key import ABSENT
from opreg.base.float_mode import in_standard_mode
from opreg.base.workspace import converted, copied
from opreg.dtypes import Array
from opreg.errors import DataError, OpError, SpecError, did_you_mean
from opreg.shapes.scalars import Scalar, scalars_among
from opreg.spec.binding import name_inputs, spread_outputs
from opreg.spec.fields import PythonRule
from opreg.spec.kernel import Kernel
from opreg.spec.python_file import function_in
from opreg.spec.resolution import Resolved


def python_operands(resolved: Resolved, inputs: Arrays) -> list[Array | None]:
    """Return the inputs converted as the spec asks, row-major and read-only; None if left out."""
    operands: list[Array | None] = []
    for index, array in enumerate(inputs):
        view = None if array is ABSENT else converted(array, resolved.converted_dtype(index)).view()
        if view is not None:
            view.flags.writeable = False
        operands.append(view)
    return operands


def call_by_name(
    function: Callable[..., Any],
    resolved: Resolved,
    operands: Sequence[Array | None],
    changed: Mapping[str, Any] = {},
) -> tuple[Any, ...]:
    """Return what a kernel or twin gives. Its parameters name inputs, arguments, dims and lets."""
    values = {**resolved.scope, **name_inputs(resolved.spec, operands), **changed}
    rule = PythonRule(function)
    for name in rule.names:
        if name not in values:
            hint = did_you_mean(name, values)
            raise SpecError(
                f"{resolved.spec.name}: {rule} asks for the unknown name {name!r}{hint}"
            )
    return spread_outputs(resolved.spec, rule.call(values, everything=True))


class PythonPlan(Plan):
    """Calls the function on read-only inputs, and holds its results to the spec."""

    def __init__(self, resolved: Resolved, kernel: Kernel, inputs: Arrays) -> None:
        super().__init__(resolved)
        assert kernel.python
        self._function = function_in(kernel.python, resolved.spec.name)
        self.scalars = scalars_among([*resolved.scope.values()])
        places = {x.number: at for at, x in enumerate(self.scalars, len(resolved.inputs))}
        self._places = {n: places[x.number] for n, x in resolved.scope.items() if type(x) is Scalar}

    def run(self, inputs: Arrays) -> Arrays:
        """Return the outputs in fresh arrays."""
        resolved, name = self.resolved, self.resolved.spec.name
        operands = python_operands(resolved, self.arrays_among(inputs))
        changed = {name: inputs[at] for name, at in self._places.items()}
        try:
            results = in_standard_mode(call_by_name, self._function, resolved, operands, changed)
            outputs = tuple(np.asarray(result) for result in results)
        except (OpError, MemoryError):
            raise
        except Exception as error:
            raise DataError(f"{name}: the kernel raised {type(error).__name__}: {error}") from error
        self._hold_to_spec(outputs, "kernel")
        return tuple(copied(output, output.dtype) for output in outputs)


PYTHON = Backend(lambda kernel: bool(kernel.python), PythonPlan)
