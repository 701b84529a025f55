"""What every plan that ends in a call of C does."""

import math
import struct
from collections.abc import Container, Sequence
from itertools import starmap
from typing import Any

import numpy as np
from numpy import empty

from opreg.backends.cpu.fields import Patch
from opreg.backends.cpu.native import native
from opreg.backends.interface import Arrays, NeedsPythonError, Plan
from opreg.base.workspace import allocate, open_workspaces, realigned
from opreg.dtypes import CODES, Array, DType, is_bfloat16
from opreg.errors import DataError, OutOfMemoryError
from opreg.shapes.scalars import scalars_among
from opreg.shapes.templates import later
from opreg.shapes.tensor_type import Tensor
from opreg.spec.resolution import Resolved

_open_workspaces = open_workspaces.get


class NativePlan(Plan):
    """Allocates outputs of these shapes and dtypes, and makes one C call."""

    can_resize = True

    def __init__(self, resolved: Resolved, types: list[tuple[tuple[int, ...], DType]]) -> None:
        super().__init__(resolved)
        self._types = types
        self._only_type = types[0] if len(types) == 1 else None
        self._owned: list[Any] = []

    def _prepare(
        self,
        function: Any,
        inputs: list[dict[str, Any]],
        outputs: list[dict[str, Any]],
        integers: Sequence[Any],
        reals: Sequence[Any],
        in_place: Container[tuple[int, int]],
        always_runs: bool = False,
    ) -> None:
        """`in_place` has the position of an output and of an input for each that it may be."""
        ffi, values = native().ffi, [*integers, *reals]
        patches = {at: value for at, value in enumerate(values) if type(value) is Patch}
        self.scalars = scalars_among([patch.scalar for patch in patches.values()])
        numbers = [scalar.number for scalar in self.scalars]
        known = [0 if at in patches else value for at, value in enumerate(values)]
        words = self._new(
            "int64_t[]", later(_words, known[: len(integers)], known[len(integers) :])
        )
        pairs = [(y, x) in in_place for y in range(len(outputs)) for x in range(len(inputs))]
        call = {
            "inputs": self._new("opreg_tensor[]", inputs),
            "outputs": self._new("opreg_tensor[]", outputs),
            "input_count": len(inputs),
            "output_count": len(outputs),
            "integers": words,
            "reals": later(_doubles, words, len(integers)),
        }
        listed = [(numbers.index(x.number), at, CODES[dtype]) for at, (x, dtype) in patches.items()]
        foreign = max((dtype.num for _, dtype in self._types if is_bfloat16(dtype)), default=-1)
        plan = [function, call, len(values), len(listed), self._new("opreg_patch[]", listed)]
        plan.append(self._new("bool[]", pairs) if any(pairs) else ffi.NULL)
        plan += [always_runs, id(np.ndarray), foreign]
        self._plan = self._new("opreg_plan *", plan)
        self._launch = native().lib.opreg_launch

    def run(self, inputs: Arrays) -> Arrays:
        """Return the outputs in fresh arrays."""
        outputs: Arrays
        try:
            if _open_workspaces():
                outputs = tuple(starmap(allocate, self._types))
            elif self._only_type:
                shape, dtype = self._only_type
                outputs = (empty(shape, dtype),)
            else:
                outputs = tuple(starmap(empty, self._types))
        except MemoryError as error:
            raise OutOfMemoryError(f"{self.resolved.spec.name}: {error}") from None
        status = self._launch(self._plan, id(inputs), id(outputs))
        return self._run_realigned(status, inputs) if status else outputs

    def _run_realigned(self, status: int, inputs: Arrays) -> Arrays:
        """Only an unaligned input is unfit for `run`; alignment is not part of a plan's key."""
        self._raise_unless_unfit(status)
        return self.run(tuple([realigned(x) if isinstance(x, np.ndarray) else x for x in inputs]))

    def run_into(self, inputs: Arrays, outputs: Arrays) -> Arrays:
        """Let the kernel write to the arrays given if it safely can, and copy to them otherwise."""
        status = self._launch(self._plan, id(inputs), id(outputs))
        if not status:
            return outputs
        self._raise_unless_unfit(status)
        return self._run_into_unfit(inputs, outputs)

    def record(self, tape: Any, inputs: Sequence[Any], outputs: Sequence[Any]) -> None:
        """Add its call to a tape."""
        if self.scalars or self.resolved.found:
            raise NeedsPythonError
        tape.launch(self, self._plan, [*inputs, *outputs])

    def made(self) -> list[tuple[tuple[int, ...], DType]]:
        """Return the shape and dtype of each output that it writes."""
        return self._types

    def _run_into_unfit(self, inputs: Arrays, outputs: Arrays) -> Arrays:
        return super().run_into(inputs, outputs)

    def _raise_unless_unfit(self, status: int) -> None:
        name, lib = self.resolved.spec.name, native().lib
        if status == lib.OPREG_NO_MEMORY:
            more = ", or an output" * bool(self.resolved.found)
            raise OutOfMemoryError(
                f"{name}: the kernel could not allocate its scratch memory{more}"
            )
        if status != lib.OPREG_UNFIT:
            message = native().ffi.string(lib.opreg_last_error()).decode(errors="replace")
            raise DataError(f"{name}: {message}")

    def _describe(self, tensor: Tensor, array: Array | None = None) -> dict[str, Any]:
        """Return an `opreg_tensor` with the strides of an array, or else row-major ones."""
        shape = tensor.shape
        if array is None or array.flags.c_contiguous:
            strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        else:
            strides = [step // array.itemsize for step in array.strides]
        return {
            "shape": self._new("int64_t[]", shape),
            "strides": self._new("int64_t[]", strides),
            "size": tensor.size,
            "rank": tensor.rank,
            "dtype": CODES[tensor.dtype],
            "device": native().lib.OPREG_CPU,
        }

    def _new(self, c_type: str, items: Any) -> Any:
        self._owned.append(later(native().ffi.new, c_type, items))
        return self._owned[-1]


def _words(integers: list[int], reals: list[float]) -> list[int]:
    return [*integers, *memoryview(struct.pack(f"{len(reals)}d", *reals)).cast("q")]


def _doubles(words: Any, first: int) -> Any:
    return native().ffi.cast("double *", words + first)
