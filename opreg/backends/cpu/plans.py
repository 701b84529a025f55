"""Plans that end in a C kernel."""

from typing import Any

import numpy as np
from numpy import empty

from opreg.backends.cpu.fields import elem_rule, pack, variant
from opreg.backends.cpu.library import kernel_function
from opreg.backends.cpu.native import native
from opreg.backends.interface import Arrays, Backend, Plan
from opreg.backends.key import ABSENT
from opreg.base.workspace import allocate, converted, copied, open_workspaces
from opreg.dtypes import CODES, Array, DType, arithmetic, as_dtype, is_bfloat16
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
                copies[index] = dtype
    widens = any(o and _kernel_dtype(kernel, o.dtype) != o.dtype for o in resolved.outputs)
    if copies or widens:
        return StagedPlan(resolved, kernel, inputs, copies, widens)
    return NativePlan(resolved, kernel, inputs)


CPU = Backend(lambda kernel: bool(kernel.source or kernel.library), _plan)


def _kernel_dtype(kernel: Kernel, dtype: DType) -> DType:
    as_it_is = kernel.by_width or (kernel.converts and not is_bfloat16(dtype))
    return dtype if as_it_is else arithmetic(dtype)


def _layout_fits(kernel: Kernel, array: Array) -> bool:
    if array.flags.c_contiguous:
        return True
    return kernel.strided and all(step % array.itemsize == 0 for step in array.strides)


class NativePlan(Plan):
    """Allocates the outputs and makes one C call. None in `inputs` stands for a row-major copy."""

    def __init__(
        self, resolved: Resolved, kernel: Kernel, inputs: tuple[Array | None, ...]
    ) -> None:
        super().__init__(resolved)
        spec, ffi = resolved.spec, native().ffi
        self._kernel = kernel
        self._types = [(t.shape, _kernel_dtype(kernel, t.dtype)) for t in resolved.outputs if t]
        self._only_type = self._types[0] if len(self._types) == 1 else None
        self._realigned: dict[tuple[bool, ...], NativePlan] = {}
        self._owned: list[Any] = []
        described = [self._describe_input(index, array) for index, array in enumerate(inputs)]
        outputs = [
            self._describe(t, _kernel_dtype(kernel, t.dtype)) if t else {} for t in resolved.outputs
        ]
        integers, reals = pack(resolved.scope, kernel)
        elem = variant(kernel, as_dtype(resolved.scope.evaluate(elem_rule(spec, kernel))))
        call = {
            "inputs": self._new("opreg_tensor[]", described),
            "outputs": self._new("opreg_tensor[]", outputs),
            "input_count": len(described),
            "output_count": len(outputs),
            "integers": self._new("int64_t[]", integers),
            "reals": self._new("double[]", reals),
        }
        function = kernel_function(spec, kernel, elem)
        foreign = max((dtype.num for _, dtype in self._types if is_bfloat16(dtype)), default=-1)
        self._plan = ffi.new(
            "opreg_plan *", (function, call, spec.in_place, id(np.ndarray), foreign)
        )
        self._launch = native().lib.opreg_launch

    def run(self, inputs: Arrays) -> Arrays:
        """Return the outputs in fresh arrays."""
        outputs: Arrays
        if self._only_type and not _open_workspaces():
            shape, dtype = self._only_type
            outputs = (empty(shape, dtype),)
        else:
            outputs = tuple([allocate(shape, dtype) for shape, dtype in self._types])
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
            self._realigned[unaligned] = NativePlan(self.resolved, self._kernel, copies)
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

    def _describe_input(self, index: int, array: Array | None) -> dict[str, Any]:
        tensor = self.resolved.inputs[index]
        if tensor is None:
            return {}
        dtype = _kernel_dtype(self._kernel, self.resolved.converted_dtype(index))
        if input_at(self.resolved.spec, index).shape_only:
            return self._describe(tensor, dtype) | {"dtype": 0}
        if array is None or array.flags.c_contiguous:
            return self._describe(tensor, dtype)
        return self._describe(tensor, dtype, [step // array.itemsize for step in array.strides])

    def _describe(self, tensor: Tensor, dtype: DType, strides: Any = None) -> dict[str, Any]:
        row_major = [Tensor(tensor.shape[axis + 1 :], dtype).size for axis in range(tensor.rank)]
        return {
            "shape": self._new("int64_t[]", tensor.shape),
            "strides": self._new("int64_t[]", strides or row_major),
            "size": tensor.size,
            "rank": tensor.rank,
            "dtype": CODES[dtype],
            "device": native().lib.OPREG_CPU,
        }

    def _new(self, c_type: str, items: Any) -> Any:
        self._owned.append(native().ffi.new(c_type, items))
        return self._owned[-1]


class StagedPlan(Plan):
    """Copies some inputs for a kernel, and rounds to 16 bits the outputs that it made wider."""

    def __init__(
        self,
        resolved: Resolved,
        kernel: Kernel,
        inputs: Arrays,
        copies: dict[int, DType],
        widens: bool,
    ) -> None:
        super().__init__(resolved)
        self._steps = {i: (resolved.converted_dtype(i), dtype) for i, dtype in copies.items()}
        self._widens = widens
        layouts = tuple(None if index in copies else array for index, array in enumerate(inputs))
        self._inner = NativePlan(resolved, kernel, layouts)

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
