"""Turns what callers pass as inputs into NumPy arrays, without a copy where none is needed."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from opreg.dtypes import Array, DType, as_dtype, fit
from opreg.errors import ArgumentTypeError, DTypeError, about
from opreg.shapes.tensor_type import TensorType
from opreg.spec.binding import input_at, input_name
from opreg.spec.model import OpSpec

_SCALARS = (bool, int, float)


def as_operands(spec: OpSpec, inputs: Sequence[Any]) -> tuple[Any, ...]:
    """Return the inputs as arrays. None, for one left out, and a TensorType stay as they are."""
    operands = list(inputs)
    scalars = []
    for index, value in enumerate(inputs):
        if type(value) in _SCALARS:
            scalars.append(index)
        elif type(value) not in (np.ndarray, TensorType) and value is not None:
            with about(_label(spec, index)):
                operands[index] = as_array(value)
    for index in scalars:
        with about(_label(spec, index)):
            dtype = _shared_dtype(spec, operands, index)
            value = inputs[index]
            operands[index] = as_array(value) if dtype is None else _as_scalar(value, dtype)
    return tuple(operands)


def _label(spec: OpSpec, index: int) -> str:
    declared = index < len(spec.inputs) or spec.inputs[-1].variadic
    return input_name(spec, index) if declared else f"input {index}"


def as_array(value: Any) -> Array:
    """Return the value as NumPy would, except that a masked array is refused."""
    _refuse_masked(value)
    try:
        # DLPack comes first: `__array__` would silently copy from another device.
        if hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray):
            return np.from_dlpack(value)
        return np.asarray(value)
    except (TypeError, ValueError, RuntimeError, BufferError) as error:
        raise ArgumentTypeError(f"cannot use this {type(value).__name__}: {error}") from error


def _refuse_masked(value: Any, depth: int = 0) -> None:
    if "numpy.ma" not in sys.modules:
        return
    if isinstance(value, np.ma.MaskedArray):
        raise ArgumentTypeError("a masked array would lose its mask; fill it, or pass its .data")
    if isinstance(value, list | tuple) and depth < 8:
        for item in value:
            if type(item) not in _SCALARS:
                _refuse_masked(item, depth + 1)


def _shared_dtype(spec: OpSpec, operands: Sequence[Any], index: int) -> DType | None:
    """Return the dtype of an array that the spec ties to this input, if there is one."""

    def variable(at: int) -> object:
        return input_at(spec, at).convert or input_at(spec, at).type

    if (
        variable(index) not in spec.types
        or not spec.inputs[-1].variadic
        and index >= len(spec.inputs)
    ):
        return None
    for at, other in enumerate(operands):
        if variable(at) == variable(index) and isinstance(other, np.ndarray | TensorType):
            return as_dtype(other.dtype)
    return None


def _as_scalar(value: float, dtype: DType) -> Array:
    # By kind and not by value, so that 2.0 and 2.5 meet the same fate.
    kinds = {bool: "biuf", int: "iuf", float: "f"}[type(value)]
    if dtype.kind not in kinds:
        raise DTypeError(f"the {type(value).__name__} {value!r} does not fit in {dtype}")
    return fit(value, dtype)
