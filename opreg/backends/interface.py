"""What a back end is: a way to turn a checked call of one kind of kernel into a plan."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from opreg.dtypes import Array
from opreg.errors import ArgumentError, ArgumentTypeError, DTypeError, ShapeError, about
from opreg.shapes.dims import show_shape
from opreg.shapes.tensor_type import Tensor
from opreg.spec.kernel import Kernel
from opreg.spec.resolution import Resolved

Arrays = tuple[Array, ...]


class Plan(ABC):
    """A checked call, ready to run on any arrays that have the same layout.

    Inputs come as a tuple with ABSENT for those left out; absent outputs have no place.
    """

    # Whether the kernel has no effects, and is shown no data of a `shape_only` input.
    is_contained = True

    def __init__(self, resolved: Resolved) -> None:
        self.resolved = resolved

    @abstractmethod
    def run(self, inputs: Arrays) -> Arrays:
        """Return the outputs in fresh arrays."""

    def run_into(self, inputs: Arrays, outputs: Arrays) -> Arrays:
        """Write the outputs to the arrays given, whatever their layout, and return those."""
        with about(self.resolved.spec.name):
            self._check_outputs(outputs)
        for output, result in zip(outputs, self.run(inputs), strict=True):
            np.copyto(output, result)
        return outputs

    def output_types(self) -> dict[str, Tensor]:
        """Return the type of each output that this call has, by name."""
        declared = zip(self.resolved.spec.outputs, self.resolved.outputs, strict=True)
        return {output.name: tensor for output, tensor in declared if tensor}

    def _check_outputs(self, outputs: Sequence[Any]) -> None:
        types = self.output_types()
        if len(outputs) != len(types):
            raise ArgumentTypeError(f"give all of the outputs, {', '.join(types)}, or none of them")
        for index, (name, output) in enumerate(zip(types, outputs, strict=True)):
            _check_output(f"output {name}", output, types[name])
            if any(np.shares_memory(output, other) for other in outputs[:index]):
                raise ArgumentError(f"output {name} overlaps another output")


class Backend(NamedTuple):
    """Whether it runs a kernel; and the plan for a call of one, on arrays laid out like these."""

    runs: Callable[[Kernel], bool]
    plan: Callable[[Resolved, Kernel, Arrays], Plan]


def _check_output(name: str, output: Any, wanted: Tensor) -> None:
    if not isinstance(output, np.ndarray) or isinstance(output, np.ma.MaskedArray):
        raise ArgumentTypeError(f"{name} must be a NumPy array, not a {type(output).__name__}")
    if output.shape != wanted.shape:
        raise ShapeError(
            f"{name} must have shape {show_shape(wanted.shape)}, but it has {list(output.shape)}"
        )
    if output.dtype.newbyteorder("=") != wanted.dtype:
        raise DTypeError(f"{name} must be {wanted.dtype}, but it is {output.dtype}")
    if not output.flags.writeable:
        raise ArgumentError(f"{name} is read-only")
    reach = output.itemsize
    for step, size in sorted(zip(map(abs, output.strides), output.shape, strict=True)):
        if output.size and size > 1 and step < reach:
            raise ArgumentError(f"{name} is broadcast, or its elements overlap in some other way")
        reach += step * (size - 1)
