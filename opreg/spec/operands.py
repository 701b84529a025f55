"""Turns what callers pass as inputs into NumPy arrays, without a copy where none is needed."""

import sys
import weakref
from collections import deque
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NoReturn

import numpy as np

from opreg.base.float_mode import in_standard_mode
from opreg.dtypes import Array, DType, as_dtype, fit, is_float, kind_of
from opreg.errors import ArgumentError, ArgumentTypeError, DTypeError, OpError, brief, reword
from opreg.shapes.tensor_type import TensorType
from opreg.spec.binding import input_at, input_name
from opreg.spec.model import OpSpec

# The kinds of dtype that each Python number may take.
NUMBER_KINDS = {bool: "biuf", int: "iuf", float: "f"}
# DLPack's codes: the CPU, and memory that is pinned or managed for a GPU.
_HOST_MEMORY, _DEVICES = (
    (1, 3, 11, 13),
    {2: "cuda", 4: "opencl", 7: "vulkan", 8: "metal", 10: "rocm"},
)
_READY = {np.ndarray, TensorType, type(None)}
# By the id of an array.
_owners: dict[int, Any] = {}


def as_operands(spec: OpSpec, inputs: Sequence[Any]) -> tuple[Any, ...]:
    """Return the inputs as arrays. None, for one left out, and a TensorType stay as they are."""
    operands = list(inputs)
    scalars = []
    try:
        for index, value in enumerate(inputs):
            if type(value) in NUMBER_KINDS:
                scalars.append(index)
            elif type(value) not in _READY:
                operands[index] = as_array(value)
        for index in scalars:
            operands[index] = _as_scalar(spec, operands, index)
    except OpError as error:
        reword(error, _label(spec, index))
        raise
    return tuple(operands)


def beside_tensors(
    spec: OpSpec, inputs: Sequence[Any], stand_ins: Sequence[DType | int | float | None]
) -> list[Array | None]:
    """Return an array for each input that is not a tensor of the caller's own kind, or else None.

    The stand-in for such a tensor is its dtype, which a Python number takes as it would an array's.
    That for a traced number is a Python one.
    """
    pairs = zip(inputs, stand_ins, strict=True)
    given = [np.empty(0, s) if isinstance(s, np.dtype) else x if s is None else s for x, s in pairs]
    arrays = zip(as_operands(spec, given), stand_ins, strict=True)
    return [None if isinstance(s, np.dtype) else array for array, s in arrays]


def _label(spec: OpSpec, index: int) -> str:
    declared = index < len(spec.inputs) or spec.is_variadic
    return input_name(spec, index) if declared else f"input {index}"


def as_array(value: Any) -> Array:
    """Return the value as NumPy would, unless that would be other numbers than it stands for."""
    if type(value) is np.ndarray:
        return value
    try:
        _refuse_misread(value)
        # DLPack comes first: `__array__` would silently copy from another device.
        if len(devices := getattr(getattr(value, "sharding", None), "device_set", ())) > 1:
            for platform in {device.platform for device in devices} - {"cpu"}:
                refuse_device(platform)
        elif hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray):
            _check_device(value)
            return _from_dlpack(value)
        return np.asarray(value)
    except OpError:
        raise
    except (TypeError, ValueError, RuntimeError, BufferError) as error:
        raise ArgumentTypeError(f"cannot use this {type(value).__name__}: {error}") from error


def _from_dlpack(value: Any) -> Array:
    is_bfloat16 = "bfloat16" in str(getattr(value, "dtype", ""))
    if not _is_torch(value):
        return np.asarray(value) if is_bfloat16 else np.from_dlpack(value)
    if value.is_neg() or value._is_zerotensor():
        # DLPack would drop these flags. An array that owns its data is never written in place.
        return _from_dlpack(value.clone()).copy()
    if is_bfloat16:
        # NumPy does not read this through DLPack, and PyTorch offers it no other way.
        return np.from_dlpack(value.view(sys.modules["torch"].int16)).view(as_dtype("bfloat16"))
    return np.from_dlpack(value)


def _is_torch(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def note_owner(array: Array, given: Any) -> None:
    """Remember whose memory an array is, if that is a tensor which counts the writes to it."""
    if _is_torch(given):
        _owners[id(array)] = given
        weakref.finalize(array, _owners.pop, id(array), None)


def tell_owners(arrays: Sequence[Any]) -> None:
    """Let PyTorch know that these are written to, so that it refuses a stale gradient."""
    for array in arrays if _owners else ():
        if id(array) in _owners:
            sys.modules["torch"].autograd.graph.increment_version(_owners[id(array)])


def refuse_device(device: object) -> NoReturn:
    """Raise the error for a tensor that is not in the CPU's memory."""
    raise ArgumentError(f"there is no kernel for the device {device}; move the tensor to the CPU")


def _check_device(value: Any) -> None:
    try:
        kind = int(value.__dlpack_device__()[0])
    except AttributeError:
        return
    except ValueError:
        kind = 0  # a device that DLPack has no code for
    if kind not in _HOST_MEMORY:
        refuse_device(
            getattr(value, "device", None) or _DEVICES.get(kind, f"of DLPack type {kind}")
        )


def _refuse_misread(value: Any, depth: int = 0) -> None:
    """Refuse what NumPy would take without complaint, but as other numbers than it stands for."""
    if "numpy.ma" in sys.modules and isinstance(value, np.ma.MaskedArray):
        raise ArgumentTypeError("a masked array would lose its mask; fill it, or pass its .data")
    if _is_torch(value) and value.is_cpu and not _holds_its_elements(value):
        raise ArgumentTypeError(
            f"this {type(value).__name__} has no memory that holds its elements;"
            " pass a plain, dense tensor"
        )
    suspects = "numpy.ma" in sys.modules or "torch" in sys.modules
    if suspects and isinstance(value, list | tuple | deque) and depth < 8:
        for item in value:
            if type(item) not in NUMBER_KINDS:
                _refuse_misread(item, depth + 1)


def _holds_its_elements(tensor: Any) -> bool:
    """It may be a wrapper such as a DTensor, or be traced, or have had its storage taken away."""
    torch = sys.modules["torch"]
    wraps = type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__
    if wraps or tensor.layout != torch.strided:
        return False
    if tensor._is_zerotensor() or not tensor.numel():
        return True
    spans = ((size - 1) * step for size, step in zip(tensor.shape, tensor.stride(), strict=True))
    end = (tensor.storage_offset() + sum(spans) + 1) * tensor.element_size()
    # Without storage, the address is the offset alone.
    has_storage = tensor.data_ptr() > tensor.storage_offset() * tensor.element_size()
    return bool(has_storage and end <= tensor.untyped_storage().nbytes())


def _as_scalar(spec: OpSpec, operands: Sequence[Any], index: int) -> Array:
    """Return a Python number in the dtype of an array that the spec ties it to, if there is one."""
    value = operands[index]
    for at in _tied_inputs(spec, index, len(operands)):
        if type(operands[at]) in (np.ndarray, TensorType):
            try:
                dtype = as_dtype(operands[at].dtype)
            except DTypeError:
                break  # the array is at fault, and inference will name it
            # By kind and not by value, so that 2.0 and 2.5 meet the same fate.
            if input_at(spec, at).type is None and (type(value) is bool or not is_float(dtype)):
                continue  # in a body it takes a float's dtype, and is otherwise as NumPy has it
            if kind_of(dtype) not in NUMBER_KINDS[type(value)]:
                raise DTypeError(
                    f"the {type(value).__name__} {brief(value)} does not fit in {dtype}"
                )
            return in_standard_mode(fit, value, dtype)
    return as_array(value)


@lru_cache(maxsize=1024)
def _tied_inputs(spec: OpSpec, index: int, count: int) -> list[int]:
    places = range(count if spec.is_variadic else min(count, len(spec.inputs)))
    variables = [input_at(spec, at).convert or input_at(spec, at).type for at in places]
    if index not in places or variables[index] not in (*spec.types, None):
        return []
    return [at for at in places if variables[at] == variables[index]]
