"""Plans that call a whole kernel."""

import math
from itertools import starmap
from typing import Any

import numpy as np

from opreg.backends.cpu.fields import elem_of, pack
from opreg.backends.cpu.library import kernel_function
from opreg.backends.cpu.native import native
from opreg.backends.cpu.plans import NativePlan
from opreg.backends.cpu.staging import ByNumPy, Copier, StagedPlan
from opreg.backends.cpu.walks import plan_copy
from opreg.backends.interface import Arrays, Backend, Plan
from opreg.backends.key import ABSENT, Layout
from opreg.base.workspace import allocate, copied
from opreg.dtypes import INT64_MAX, Array, DType, arithmetic, is_bfloat16
from opreg.errors import KernelError, SpecError, about
from opreg.shapes.tensor_type import Tensor
from opreg.spec.binding import input_at
from opreg.spec.found import symbols_in, with_sizes
from opreg.spec.kernel import Kernel
from opreg.spec.resolution import Resolved

# NumPy copies fewer elements than this about as quickly as a chain does.
_LEAST_FOR_A_CHAIN = 4096


def _plan(resolved: Resolved, kernel: Kernel, inputs: Arrays) -> Plan:
    """Return a plan that copies only those inputs that the kernel cannot take as they are."""
    before = {}
    for index, array in enumerate(inputs):
        if array is not ABSENT and not input_at(resolved.spec, index).shape_only:
            declared = resolved.converted_dtype(index)
            dtype = _kernel_dtype(kernel, declared)
            if not array.dtype == declared == dtype or not _layout_fits(kernel, array):
                # Two steps, so that an operand of a float16 op is rounded before it is widened.
                before[index] = _copier(resolved, array, declared, dtype)
    layouts = tuple(None if index in before else array for index, array in enumerate(inputs))
    plan = (FindingPlan if resolved.found else KernelPlan)(resolved, kernel, layouts)
    made = [(y, _kernel_dtype(kernel, y.dtype)) for y in resolved.outputs if y]
    if all(y.dtype == dtype for y, dtype in made):
        return StagedPlan(plan, before) if before else plan
    after = [
        ByNumPy(y.dtype)
        if resolved.found or y.dtype == dtype
        else _copier(resolved, Layout(y.shape, dtype), y.dtype)
        for y, dtype in made
    ]
    return StagedPlan(plan, before, after)


CPU = Backend(lambda kernel: not (kernel.python or kernel.is_element), _plan)


def _copier(resolved: Resolved, x: Any, *dtypes: DType) -> Copier:
    is_for_numpy = math.prod(x.shape) < _LEAST_FOR_A_CHAIN or not x.dtype.isnative
    return ByNumPy(*dtypes) if is_for_numpy else plan_copy(resolved, x, *dtypes)


def _kernel_dtype(kernel: Kernel, dtype: DType) -> DType:
    converts = kernel.converts == "all" or (kernel.converts and not is_bfloat16(dtype))
    return dtype if kernel.by_width or converts else arithmetic(dtype)


def _layout_fits(kernel: Kernel, array: Array) -> bool:
    if array.flags.c_contiguous:
        return True
    return kernel.strided and all(step % array.itemsize == 0 for step in array.strides)


class KernelPlan(NativePlan):
    """Calls a whole kernel. None in `inputs` stands for a row-major copy."""

    def __init__(
        self, resolved: Resolved, kernel: Kernel, inputs: tuple[Array | None, ...]
    ) -> None:
        outputs = [y and Tensor(y.shape, _kernel_dtype(kernel, y.dtype)) for y in resolved.outputs]
        super().__init__(resolved, [(y.shape, y.dtype) for y in outputs if y and _is_known(y)])
        self._kernel = kernel
        self._prepare(
            kernel_function(resolved.spec, kernel, elem_of(resolved, kernel)),
            [self._describe_input(index, array) for index, array in enumerate(inputs)],
            [self._describe_output(y) if y else {} for y in outputs],
            *pack(resolved.scope, kernel),
            resolved.spec.overwrites.items(),
            bool(resolved.found) or kernel.always_runs or not resolved.spec.pure,
        )

    def _describe_output(self, y: Tensor) -> dict[str, Any]:
        known = Tensor(tuple(0 if symbols_in(dim) else dim for dim in y.shape), y.dtype)
        return self._describe(known) | ({} if _is_known(y) else {"size": -1})

    def _describe_input(self, index: int, array: Array | None) -> dict[str, Any]:
        if (x := self.resolved.inputs[index]) is None:
            return {}
        tensor = Tensor(x.shape, _kernel_dtype(self._kernel, self.resolved.converted_dtype(index)))
        if input_at(self.resolved.spec, index).shape_only:
            return self._describe(tensor) | {"dtype": 0}
        return self._describe(tensor, array)


def _is_known(y: Tensor) -> bool:
    return not any(map(symbols_in, y.shape))


class FindingPlan(KernelPlan):
    """Calls a kernel that asks for some of its outputs once it has found their sizes."""

    can_resize = False

    def __init__(
        self, resolved: Resolved, kernel: Kernel, inputs: tuple[Array | None, ...]
    ) -> None:
        super().__init__(resolved, kernel, inputs)
        names, found = [*resolved.spec.dynamic], {size.name: size for size in resolved.found}
        if found.keys() - names:
            raise SpecError("its body finds a size, so a kernel needs that stated in dynamic")
        self._found = [(names.index(name), size) for name, size in found.items()]
        most = [found[name].most if name in found else None for name in names]
        self._most = self._new("int64_t[]", [INT64_MAX if n is None else n for n in most])
        # Each such output's place among those that are there, its rank and its dtype.
        self._later: list[tuple[int, int, DType]] = []
        self._rooms = []
        for place, (at, y) in enumerate((at, y) for at, y in enumerate(resolved.outputs) if y):
            if axes := [(k, *self._line(dim)) for k, dim in enumerate(y.shape) if symbols_in(dim)]:
                dtype, listed = (
                    _kernel_dtype(kernel, y.dtype),
                    self._new("opreg_found_axis[]", axes),
                )
                self._rooms.append((at, dtype.itemsize, len(axes), listed))
                self._later.append((place, y.rank, dtype))

    def _line(self, dim: Any) -> tuple[int, int, int]:
        """Return which size a dim follows, how many times that it is, and how much more."""
        for index, size in self._found:
            offset, at_one = (with_sizes(dim, {size.dim.expression: n}) for n in (0, 1))
            is_whole = type(offset) is type(at_one) is int
            if is_whole and (dim == (at_one - offset) * size.dim + offset) is True:
                return index, at_one - offset, offset
        raise SpecError("for a C kernel, a dim must be a * K + b, where only K is dynamic")

    def run(self, inputs: Arrays) -> Arrays:
        """Return the outputs in fresh arrays."""
        ffi, lib, name = native().ffi, native().lib, self.resolved.spec.name
        known = tuple(starmap(allocate, self._types))
        sizes, rooms = ffi.new("int64_t[]", len(self._most)), ffi.new("opreg_room[]", self._rooms)
        finding = ffi.new("opreg_finding *", (len(sizes), len(rooms), self._most, sizes, rooms))
        try:
            status = lib.opreg_launch_finding(self._plan, id(inputs), id(known), finding)
            with about(name):
                for index, size in self._found if finding.is_refused else ():
                    size.check(sizes[index])
                if not (status or finding.has_asked):
                    raise KernelError(f"the kernel must call {name}_allocate, if only for a 0")
            if status:
                return self._run_realigned(status, inputs)
            outputs = [*known]
            for room, (place, rank, dtype) in zip(rooms, self._later, strict=True):
                made = np.ndarray([*room.shape[0:rank]], dtype, ffi.buffer(room.data, room.bytes))
                outputs.insert(place, copied(made, dtype))
            return tuple(outputs)
        finally:
            for room in rooms:
                lib.free(room.data)

    def run_into(self, inputs: Arrays, outputs: Arrays) -> Arrays:
        """Copy the outputs to the arrays given, which must have the sizes that are found."""
        return Plan.run_into(self, inputs, outputs)
