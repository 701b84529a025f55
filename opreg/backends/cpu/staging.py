"""Copies for a plan the inputs that it cannot take as they are, and rounds its outputs."""

from collections.abc import Mapping, Sequence
from itertools import starmap
from typing import Any, Protocol

from opreg.backends.cpu.plans import NativePlan
from opreg.backends.interface import Arrays, Plan
from opreg.base.workspace import converted
from opreg.dtypes import DType
from opreg.shapes.tensor_type import Tensor


class Copier(Protocol):
    """What makes a row-major copy of one array, such as a plan."""

    def run(self, inputs: Arrays) -> Arrays:
        """Return the copy."""

    def record(self, tape: Any, inputs: Sequence[Any], outputs: Sequence[Any]) -> None:
        """Add the copying to a tape."""

    def made(self) -> list[tuple[Any, DType]]:
        """Return the copy's dtype, as the last part of the only item."""


class ByNumPy:
    """Converts to each of some dtypes in turn. That takes no planning, and any byte order."""

    def __init__(self, *dtypes: DType) -> None:
        self._dtypes = dtypes

    def run(self, inputs: Arrays) -> Arrays:
        """Return the copy."""
        (x,) = inputs
        for dtype in self._dtypes:
            x = converted(x, dtype)
        return (x,)

    def record(self, tape: Any, inputs: Sequence[Any], outputs: Sequence[Any]) -> None:
        """Add the copying to a tape, where C does it."""
        tape.copy(*inputs, *outputs, *self._dtypes)

    def made(self) -> list[tuple[Any, DType]]:
        """Return the copy's dtype. Its shape is the input's."""
        return [(None, self._dtypes[-1])]


class StagedPlan(Plan):
    """Has a copier for some of the inputs; and, if any output is made wider, one for each."""

    def __init__(
        self, inner: NativePlan, before: Mapping[int, Copier], after: Sequence[Copier] = ()
    ) -> None:
        super().__init__(inner.resolved)
        self._inner, self._before, self._after = inner, before, after
        self.scalars, self.can_resize = inner.scalars, inner.can_resize

    def output_types(self) -> dict[str, Tensor]:
        """Return the type of each output that this call has, by name."""
        return self._inner.output_types()

    def run(self, inputs: Arrays) -> Arrays:
        """Return the outputs in fresh arrays."""
        outputs = self._inner.run(self._stage(inputs))
        if not self._after:
            return outputs
        return tuple([each.run((y,))[0] for each, y in zip(self._after, outputs, strict=True)])

    def run_into(self, inputs: Arrays, outputs: Arrays) -> Arrays:
        """Write the outputs to the arrays given, and return those."""
        if self._after:
            return super().run_into(inputs, outputs)
        return self._inner.run_into(self._stage(inputs), outputs)

    def record(self, tape: Any, inputs: Sequence[Any], outputs: Sequence[Any]) -> None:
        """Add its calls to a tape."""
        staged = list(inputs)
        for index, copier in self._before.items():
            staged[index] = tape.room(inputs[index].shape, copier.made()[0][1])
            copier.record(tape, [inputs[index]], [staged[index]])
        wide = [*starmap(tape.room, self._inner.made())] if self._after else outputs
        self._inner.record(tape, staged, wide)
        for copier, x, y in zip(self._after, wide, outputs, strict=False):
            copier.record(tape, [x], [y])

    def _stage(self, inputs: Arrays) -> Arrays:
        staged = list(inputs)
        for index, copier in self._before.items():
            (staged[index],) = copier.run((inputs[index],))
        return tuple(staged)
