"""Plans that end in a C kernel."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from itertools import starmap
from typing import Any

import numpy as np
from numpy import empty

from opreg.backends.cpu.fields import elem_of, pack
from opreg.backends.cpu.library import kernel_function
from opreg.backends.cpu.native import native
from opreg.backends.interface import Arrays, Backend, Plan
from opreg.backends.key import ABSENT
from opreg.base.workspace import allocate, converted, copied, open_workspaces
from opreg.dtypes import CODES, Array, DType, arithmetic, is_bfloat16
from opreg.errors import DataError
from opreg.shapes.tensor_type import Tensor
from opreg.spec.binding import input_at
from opreg.spec.kernel import Kernel
from opreg.spec.resolution import Resolved

_open_workspaces = open_workspaces.get


def _plan(resolved: Resolved, kernel: Kernel, inputs: Arrays) -> Plan:
    """Return a plan that copies only those inputs that the kernel cannot take as they are."""
    copies = {}
    for index, array in enumerate(inputs):
        if array is not ABSENT and not input_at(resolved.spec, index).shape_only:
            declared = resolved.converted_dtype(index)
            dtype = _kernel_dtype(kernel, declared)
            if not array.dtype == declared == dtype or not _layout_fits(kernel, array):
                copies[index] = declared, dtype
    widens = any(o and _kernel_dtype(kernel, o.dtype) != o.dtype for o in resolved.outputs)
    layouts = tuple(None if index in copies else array for index, array in enumerate(inputs))
    plan = KernelPlan(resolved, kernel, layouts)
    return StagedPlan(plan, copies, widens) if copies or widens else plan


CPU = Backend(lambda kernel: not (kernel.python or kernel.is_element), _plan)


def _kernel_dtype(kernel: Kernel, dtype: DType) -> DType:
    as_it_is = kernel.by_width or (kernel.converts and not is_bfloat16(dtype))
    return dtype if as_it_is else arithmetic(dtype)


def _layout_fits(kernel: Kernel, array: Array) -> bool:
    if array.flags.c_contiguous:
        return True
    return kernel.strided and all(step % array.itemsize == 0 for step in array.strides)


class NativePlan(Plan):
    """Allocates outputs of these shapes and dtypes, and makes one C call."""

    def __init__(self, resolved: Resolved, types: list[tuple[tuple[int, ...], DType]]) -> None:
        super().__init__(resolved)
        self._types = types
        self._only_type = types[0] if len(types) == 1 else None
        self._realigned: dict[tuple[bool, ...], Plan] = {}
        self._owned: list[Any] = []

    def _prepare(
        self,
        function: Any,
        inputs: list[dict[str, Any]],
        outputs: list[dict[str, Any]],
        integers: Any,
        reals: Sequence[float] = (),
        in_place: bool = False,
    ) -> None:
        call = {
            "inputs": self._new("opreg_tensor[]", inputs),
            "outputs": self._new("opreg_tensor[]", outputs),
            "input_count": len(inputs),
            "output_count": len(outputs),
            "integers": integers,
            "reals": self._new("double[]", reals),
        }
        foreign = max((dtype.num for _, dtype in self._types if is_bfloat16(dtype)), default=-1)
        self._plan = self._new("opreg_plan *", (function, call, in_place, id(np.ndarray), foreign))
        self._launch = native().lib.opreg_launch

    @abstractmethod
    def _replanned(self, inputs: Arrays) -> Plan:
        """Return a plan for the same call on other layouts."""

    def run(self, inputs: Arrays) -> Arrays:
        """Return the outputs in fresh arrays."""
        outputs: Arrays
        if _open_workspaces():
            outputs = tuple(starmap(allocate, self._types))
        elif self._only_type:
            shape, dtype = self._only_type
            outputs = (empty(shape, dtype),)
        else:
            outputs = tuple(starmap(empty, self._types))
        status = self._launch(self._plan, id(inputs), id(outputs))
        if not status:
            return outputs
        self._raise_unless_unfit(status)
        # Only an unaligned input is unfit here; alignment is not part of a plan's key.
        unaligned = tuple([x is not ABSENT and x.ctypes.data % x.itemsize != 0 for x in inputs])
        copies = tuple(
            [copied(x, x.dtype) if bad else x for x, bad in zip(inputs, unaligned, strict=True)]
        )
        if unaligned not in self._realigned:
            self._realigned[unaligned] = self._replanned(copies)
        return self._realigned[unaligned].run(copies)

    def run_into(self, inputs: Arrays, outputs: Arrays) -> Arrays:
        """Let the kernel write to the arrays given if it safely can, and copy to them otherwise."""
        status = self._launch(self._plan, id(inputs), id(outputs))
        if not status:
            return outputs
        self._raise_unless_unfit(status)
        return super().run_into(inputs, outputs)

    def _raise_unless_unfit(self, status: int) -> None:
        name, lib = self.resolved.spec.name, native().lib
        if status == lib.OPREG_NO_MEMORY:
            raise MemoryError(f"{name}: the kernel could not allocate its scratch memory")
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
        self._owned.append(native().ffi.new(c_type, items))
        return self._owned[-1]


class KernelPlan(NativePlan):
    """Calls a whole kernel. None in `inputs` stands for a row-major copy."""

    def __init__(
        self, resolved: Resolved, kernel: Kernel, inputs: tuple[Array | None, ...]
    ) -> None:
        outputs = [y and Tensor(y.shape, _kernel_dtype(kernel, y.dtype)) for y in resolved.outputs]
        super().__init__(resolved, [(y.shape, y.dtype) for y in outputs if y])
        self._kernel = kernel
        integers, reals = pack(resolved.scope, kernel)
        self._prepare(
            kernel_function(resolved.spec, kernel, elem_of(resolved, kernel)),
            [self._describe_input(index, array) for index, array in enumerate(inputs)],
            [self._describe(y) if y else {} for y in outputs],
            self._new("int64_t[]", integers),
            reals,
            resolved.spec.in_place,
        )

    def _replanned(self, inputs: Arrays) -> Plan:
        return KernelPlan(self.resolved, self._kernel, inputs)

    def _describe_input(self, index: int, array: Array | None) -> dict[str, Any]:
        if (x := self.resolved.inputs[index]) is None:
            return {}
        tensor = Tensor(x.shape, _kernel_dtype(self._kernel, self.resolved.converted_dtype(index)))
        if input_at(self.resolved.spec, index).shape_only:
            return self._describe(tensor) | {"dtype": 0}
        return self._describe(tensor, array)


class StagedPlan(Plan):
    """Copies some inputs for a plan, and rounds to 16 bits the outputs that it made wider.

    Each copy has the dtype that the spec converts it to, and then the one that the kernel takes.
    """

    def __init__(
        self, inner: Plan, copies: dict[int, tuple[DType, DType]], widens: bool = False
    ) -> None:
        super().__init__(inner.resolved)
        self._inner, self._steps, self._widens = inner, copies, widens

    def output_types(self) -> dict[str, Tensor]:
        """Return the type of each output that this call has, by name."""
        return self._inner.output_types()

    def run(self, inputs: Arrays) -> Arrays:
        """Return the outputs in fresh arrays."""
        outputs = self._inner.run(self._stage(inputs))
        if not self._widens:
            return outputs
        wanted = self.output_types().values()
        return tuple(converted(array, t.dtype) for array, t in zip(outputs, wanted, strict=True))

    def run_into(self, inputs: Arrays, outputs: Arrays) -> Arrays:
        """Write the outputs to the arrays given, and return those."""
        if self._widens:
            return super().run_into(inputs, outputs)
        return self._inner.run_into(self._stage(inputs), outputs)

    def _stage(self, inputs: Arrays) -> Arrays:
        staged = list(inputs)
        for index, (declared, final) in self._steps.items():
            # Two steps, so that an operand of a float16 op is rounded before it is widened.
            staged[index] = converted(converted(inputs[index], declared), final)
        return tuple(staged)
