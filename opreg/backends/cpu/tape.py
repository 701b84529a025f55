"""Writes down the C calls of a plan, so that C can repeat them on other memory without Python."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from opreg.backends.cpu.native import native
from opreg.backends.cpu.walks import plan_copy
from opreg.backends.key import ABSENT, Layout
from opreg.base.workspace import ALIGNMENT
from opreg.dtypes import Array, DType
from opreg.spec.resolution import Resolved

# A place's base is an operand's number, or else one of these.
_ANYWHERE, _SCRATCH = -2, -1


class Place(NamedTuple):
    """Where a row-major tensor will be."""

    base: int
    offset: int
    shape: tuple[int, ...]
    dtype: DType


class Tape:
    """The calls so far, and all that they refer to. `resolved` is the call that they amount to."""

    def __init__(self, resolved: Resolved) -> None:
        self.scratch_bytes = 0
        self._resolved = resolved
        self._launches: list[Any] = []
        self._owned: list[Any] = []

    def room(self, shape: tuple[int, ...], dtype: DType) -> Place:
        """Return a place in the scratch memory."""
        place = Place(_SCRATCH, self.scratch_bytes, shape, dtype)
        self.scratch_bytes += -(-math.prod(shape) * dtype.itemsize // ALIGNMENT) * ALIGNMENT
        return place

    def fixed(self, array: Array) -> Any:
        """Return the place of a constant."""
        if array is ABSENT:
            return array
        self._owned.append(array)
        return Place(_ANYWHERE, array.ctypes.data, array.shape, array.dtype)

    def copy(self, x: Place, y: Place, *dtypes: DType) -> None:
        """Add a copy that goes through these dtypes."""
        plan_copy(self._resolved, Layout(x.shape, x.dtype), *dtypes).record(self, [x], [y])

    def launch(self, plan: Any, struct: Any, places: Sequence[Any]) -> None:
        """Add a call of a plan's `opreg_plan`, with a place for each input and then each output."""
        names = dict.fromkeys((self._resolved.spec.name, plan.resolved.spec.name))
        pairs = [(_ANYWHERE, 0) if x is ABSENT else x[:2] for x in places]
        subject = self._new("char[]", ": ".join(names).encode())
        self._launches.append((struct, subject, self._new("opreg_place[]", pairs)))
        self._owned.append(plan)

    def finished(self) -> Any:
        """Return the `opreg_tape`, which lasts as long as this does."""
        launches = self._new("opreg_launch_at[]", self._launches)
        return self._new("opreg_tape *", (len(self._launches), launches))

    def _new(self, c_type: str, items: Any) -> Any:
        self._owned.append(native().ffi.new(c_type, items))
        return self._owned[-1]
