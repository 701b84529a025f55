"""What a back end is: a way to turn a checked call of one kind of kernel into a plan."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from opreg.backends.chain import Chain
from opreg.base.workspace import allocate
from opreg.dtypes import Array
from opreg.errors import (
    ArgumentError,
    ArgumentTypeError,
    DTypeError,
    KernelError,
    ShapeError,
    about,
)
from opreg.shapes.dims import show_shape
from opreg.shapes.scalars import Scalar
from opreg.shapes.templates import Resizable
from opreg.shapes.tensor_type import Tensor
from opreg.spec.kernel import Kernel
from opreg.spec.resolution import Resolved

Arrays = tuple[Array, ...]


class NeedsPythonError(Exception):
    """A plan cannot be run by C alone."""


class Plan(ABC, Resizable):
    """A checked call, ready to run on any arrays that have the same layout.

    Inputs come as a tuple with ABSENT for those left out, and then a value for each of `scalars`.
    Absent outputs have no place.
    """

    scalars: tuple[Scalar, ...] = ()
    # Whether it has all that it needs of the sizes in attributes where a template finds them.
    can_resize = False
    _named: dict[str, Tensor] | None = None

    def __init__(self, resolved: Resolved) -> None:
        self.resolved = resolved

    @abstractmethod
    def run(self, inputs: Arrays) -> Arrays:
        """Return the outputs in fresh arrays."""

    def run_into(self, inputs: Arrays, outputs: Arrays) -> Arrays:
        """Write the outputs to the arrays given, whatever their layout, and return those.

        Any that is None is allocated, and so are the saved ones if they are left off.
        """
        types, results = self.output_types(), None
        if self.resolved.found:
            results = self.run(inputs)
            types = {n: Tensor(y.shape, y.dtype) for n, y in zip(types, results, strict=True)}
        with about(self.resolved.spec.name):
            given = self._checked(outputs, types)
        if results is None and any(y is None for y in given):
            pairs = zip(given, types.values(), strict=True)
            whole = tuple(allocate(t.shape, t.dtype) if y is None else y for y, t in pairs)
            return self.run_into(inputs, whole)
        for at, result in enumerate(results or self.run(inputs)):
            if given[at] is None:
                given[at] = result
            else:
                np.copyto(given[at], result)
        return tuple(given)

    def record(self, tape: Any, inputs: Sequence[Any], outputs: Sequence[Any]) -> None:
        """Add its calls to a `Tape`, given the places of row-major inputs and of every output."""
        raise NeedsPythonError

    def arrays_among(self, inputs: Arrays) -> Arrays:
        """Return a run's inputs without the values of the scalars."""
        return inputs[: len(inputs) - len(self.scalars)]

    def output_types(self) -> dict[str, Tensor]:
        """Return the type of each output that this call has, by name."""
        return self._named or self.resolved.named

    def varying(self) -> dict[str, Any]:
        """Return the attributes that depend on sizes."""
        if not self.can_resize:
            return {}
        self._named = self.output_types()
        return super().varying()

    def _checked(self, outputs: Sequence[Any], types: dict[str, Tensor]) -> list[Any]:
        shown = [*types][self.resolved.spec.shown]
        if len(outputs) not in (len(shown), len(types)):
            raise ArgumentTypeError(f"give all of the outputs, {', '.join(shown)}, or none of them")
        earlier: list[Array] = []
        for name, output in zip(types, outputs, strict=False):
            if output is not None:
                _check_output(f"output {name}", output, types[name])
                if any(np.shares_memory(output, other) for other in earlier):
                    raise ArgumentError(f"output {name} overlaps another output")
                earlier.append(output)
        return [*outputs, *[None] * (len(types) - len(outputs))]

    def _hold_to_spec(self, results: Arrays, maker: str) -> None:
        """Refuse results that were made with no regard for the inferred types."""
        resolved, sizes = self.resolved, self.resolved.sizes_in(results)
        returned = [Tensor(y.shape, y.dtype) for y in results]
        inferred = resolved.sized(sizes)
        with about(resolved.spec.name):
            if inferred.found or returned != [*inferred.named.values()]:
                raise KernelError(
                    f"the {maker} returned {', '.join(map(str, returned))}, but the spec infers"
                    f" {', '.join(map(str, inferred.named.values()))}"
                )
            for found in resolved.found:
                found.check(sizes[found.dim.expression])


class Backend(NamedTuple):
    """Whether it runs a kernel; and the plan for a call of one, on arrays laid out like these.

    One that has `plan_chain` also says which calls of its kernels it `fuses` with others.
    """

    runs: Callable[[Kernel], bool]
    plan: Callable[[Resolved, Kernel, Arrays], Plan]
    plan_chain: Callable[[Resolved, Chain, Arrays], Plan] | None = None
    fuses: Callable[[Resolved, Kernel], bool] = lambda resolved, kernel: False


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
