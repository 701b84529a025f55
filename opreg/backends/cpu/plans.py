"""Plans that end in a C kernel."""

import math
import struct
from collections.abc import Container, Sequence
from itertools import starmap
from typing import Any

import numpy as np
from numpy import empty

from opreg.backends.cpu.fields import Patch, elem_of, pack
from opreg.backends.cpu.library import kernel_function
from opreg.backends.cpu.native import native
from opreg.backends.interface import Arrays, Backend, Plan
from opreg.backends.key import ABSENT
from opreg.base.workspace import allocate, converted, copied, open_workspaces, realigned
from opreg.dtypes import CODES, INT64_MAX, Array, DType, arithmetic, is_bfloat16
from opreg.errors import DataError, KernelError, OutOfMemoryError, SpecError, about
from opreg.shapes.scalars import scalars_among
from opreg.shapes.templates import later
from opreg.shapes.tensor_type import Tensor
from opreg.spec.binding import input_at
from opreg.spec.found import symbols_in, with_sizes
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
    plan = (FindingPlan if resolved.found else KernelPlan)(resolved, kernel, layouts)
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


class StagedPlan(Plan):
    """Copies some inputs for a plan, and rounds to 16 bits the outputs that it made wider.

    Each copy has the dtype that the spec converts it to, and then the one that the kernel takes.
    """

    def __init__(
        self, inner: Plan, copies: dict[int, tuple[DType, DType]], widens: bool = False
    ) -> None:
        super().__init__(inner.resolved)
        self._inner, self._steps, self._widens = inner, copies, widens
        self.scalars, self.can_resize = inner.scalars, inner.can_resize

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
