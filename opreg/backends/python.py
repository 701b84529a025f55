"""The back end for kernels that are Python functions."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from opreg.backends.interface import Arrays, Backend, Plan
from opreg.backends.key import ABSENT
from opreg.base.float_mode import in_standard_mode
from opreg.base.workspace import converted, copied
from opreg.dtypes import Array
from opreg.errors import DataError, KernelError, OpError, SpecError, did_you_mean
from opreg.shapes.tensor_type import Tensor
from opreg.spec.binding import name_inputs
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
    function: Callable[..., Any], resolved: Resolved, operands: Sequence[Array | None]
) -> tuple[Any, ...]:
    """Return what a kernel or twin gives. Its parameters name inputs, arguments, dims and lets."""
    values = {**resolved.scope, **name_inputs(resolved.spec, operands)}
    rule = PythonRule(function)
    for name in rule.names:
        if name not in values:
            hint = did_you_mean(name, values)
            raise SpecError(
                f"{resolved.spec.name}: {rule} asks for the unknown name {name!r}{hint}"
            )
    results = rule.call(values, everything=True)
    return results if isinstance(results, tuple) else (results,)


class PythonPlan(Plan):
    """Calls the function on read-only inputs, and holds its results to the spec."""

    is_contained = False

    def __init__(self, resolved: Resolved, kernel: Kernel, inputs: Arrays) -> None:
        super().__init__(resolved)
        assert kernel.python
        self._function = function_in(kernel.python, resolved.spec.name)

    def run(self, inputs: Arrays) -> Arrays:
        """Return the outputs in fresh arrays."""
        name, types = self.resolved.spec.name, self.output_types()
        operands = python_operands(self.resolved, inputs)
        try:
            results = in_standard_mode(call_by_name, self._function, self.resolved, operands)
            outputs = tuple(np.asarray(result) for result in results)
        except (OpError, MemoryError):
            raise
        except Exception as error:
            raise DataError(f"{name}: the kernel raised {type(error).__name__}: {error}") from error
        returned = [Tensor(output.shape, output.dtype) for output in outputs]
        if returned != list(types.values()):
            raise KernelError(
                f"{name}: the kernel returned {', '.join(map(str, returned))}, but the spec infers"
                f" {', '.join(map(str, types.values()))}"
            )
        return tuple(copied(output, output.dtype) for output in outputs)


PYTHON = Backend(lambda kernel: bool(kernel.python), PythonPlan)
