"""PyTorch's tensors as NumPy's arrays and back, in ways that leave them free to be resized."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch

from opreg.dtypes import Array, DType, as_dtype
from opreg.errors import ArgumentTypeError, OutOfMemoryError
from opreg.interop.forms import Form
from opreg.spec.operands import refuse_device

_SYMBOLS = torch.SymInt | torch.SymFloat
_CPU = torch.device("cpu")


def name_of(dtype: torch.dtype) -> str:
    """Return NumPy's name for a dtype."""
    return str(dtype).removeprefix("torch.")


@cache
def _ours(dtype: torch.dtype) -> DType:
    return as_dtype(name_of(dtype))


@cache
def torch_dtype(dtype: DType) -> torch.dtype:
    """Return PyTorch's dtype for one of ours."""
    return getattr(torch, dtype.name)  # type: ignore[no-any-return]


def dtype_of(x: torch.Tensor) -> DType:
    """Return a tensor's dtype."""
    return _ours(x.dtype)


def stand_in(x: Any) -> DType | int | float | None:
    """Return a tensor's dtype, a plain number for a symbolic one, and None for anything else."""
    if isinstance(x, _SYMBOLS):
        return 1 if isinstance(x, torch.SymInt) else 1.0
    return dtype_of(x) if isinstance(x, torch.Tensor) else None


class _Lent:
    """Hands over a tensor without the checks of its own `__dlpack__`, which outlast a small op."""

    __slots__ = ("_tensor",)

    def __init__(self, tensor: torch.Tensor) -> None:
        self._tensor = tensor

    def __dlpack__(self, **_: Any) -> Any:
        return torch._C._to_dlpack_versioned(self._tensor)


def to_numpy(x: torch.Tensor) -> Array:
    """Return a view of a tensor's memory."""
    if not x.is_cpu:
        refuse_device(x.device)
    if x.layout is not torch.strided:
        raise ArgumentTypeError(f"cannot use a tensor of layout {x.layout}")
    if x.dtype is torch.bfloat16:
        return to_numpy(x.view(torch.int16)).view(_ours(x.dtype))
    return np.from_dlpack(_Lent(x))


def run(form: Form, operands: Sequence[torch.Tensor]) -> list[torch.Tensor]:
    """Return a form's outputs in tensors that own their memory."""
    plan, inputs = form.planned([*map(to_numpy, operands)])
    types: Any = plan.output_types().values()
    found = None if all(type(n) is int for y in types for n in y.shape) else plan.run(inputs)
    try:
        outputs = [
            torch.empty(y.shape, dtype=torch_dtype(y.dtype), device=_CPU) for y in found or types
        ]
    except RuntimeError as error:
        raise OutOfMemoryError(f"{form.spec.name}: {error}") from None
    arrays = tuple(map(to_numpy, outputs))
    if found:
        for array, y in zip(arrays, found, strict=True):
            np.copyto(array, y)
    else:
        plan.run_into(inputs, arrays)
    return outputs


def of_symbol(device: Any, x: Any) -> torch.Tensor:
    """Return a symbolic number as a tensor."""
    # A float stays symbolic through a product, but not through `scalar_tensor`.
    exact = torch.int64 if isinstance(x, torch.SymInt) else torch.float64
    return torch.ones((), dtype=exact, device=device).mul(x)


def as_tensor(device: Any, x: Any, array: Array) -> torch.Tensor:
    """Return a copy of the array, or a symbolic number in its dtype, in a way that is traced."""
    dtype = torch_dtype(as_dtype(array.dtype))
    if isinstance(x, _SYMBOLS):
        return of_symbol(device, x).to(dtype)
    values = array.astype(float) if array.dtype.kind == "V" else array
    return torch.tensor(values.tolist(), dtype=dtype, device=device).reshape(array.shape)
