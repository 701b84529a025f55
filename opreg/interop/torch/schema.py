"""An op's PyTorch schema, and its arguments and tensors on either side of it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from opreg.dtypes import Array, DType, as_dtype
from opreg.errors import ArgumentTypeError
from opreg.spec.arguments import NO_AXES, Argument
from opreg.spec.binding import parameters
from opreg.spec.model import OpSpec
from opreg.spec.operands import as_array, refuse_device

_TYPES = {
    **dict.fromkeys(("int", "axis"), "int"),
    **dict.fromkeys(("ints", "pairs"), "SymInt[]"),
    "pair": "SymInt[2]",
    "axes": "int[]",
    "real": "Scalar",
    "reals": "float[]",
    "text": "str",
    "flag": "bool",
    "enum": "str",
    "dtype": "ScalarType",
}


def schema(spec: OpSpec) -> str:
    """Return the schema, less the name. Whatever may be left out is None by default."""
    declared = {
        given.name: ("Tensor[]" if given.variadic else "Tensor", not given.optional)
        for given in spec.inputs
    }
    declared |= {name: (_TYPES[a.kind], a.required) for name, a in spec.arguments.items()}
    forms = ((name, *declared[name]) for name in parameters(spec))
    listed = (f"{kind} {n}" if required else f"{kind}? {n}=None" for n, kind, required in forms)
    return f"({', '.join(listed)}) -> {'Tensor[]' if gives_list(spec) else 'Tensor'}"


def gives_list(spec: OpSpec) -> bool:
    """Return whether the operator returns a list. It has the saved outputs too, for autograd."""
    return len(spec.outputs) > 1 or spec.gives_tuple


def encode(argument: Argument, value: Any) -> Any:
    """Return a value, once checked, as the schema takes it. A size in a list may be symbolic."""
    value = _number(value)
    if argument.kind in ("pair", "ints", "pairs") and has_symbols(value):
        pairs = (x if isinstance(x, Sequence) else (x, x) for x in value)
        return [n for pair in pairs for n in pair] if argument.kind == "pairs" else list(value)
    if isinstance(value, list | tuple):
        value = [*map(_number, value)]
    plain = argument.accept(_name_of(value) if isinstance(value, torch.dtype) else value)
    if plain is None:
        return None
    match argument.kind:
        case "dtype":
            return getattr(torch, plain)
        case "axes" if plain == NO_AXES:
            return []
        case "ints" | "pairs" | "reals" if isinstance(plain, int | float):
            return [plain]
        case "pairs":
            return [n for pair in plain for n in pair]
    return list(plain) if isinstance(plain, tuple) else plain


def _number(x: Any) -> Any:
    return (
        int(x) if isinstance(x, torch.SymInt) else float(x) if isinstance(x, torch.SymFloat) else x
    )


def decode(argument: Argument, value: Any) -> Any:
    """Undo `encode`. As in PyTorch, a list of one stands for as many as are needed."""
    if isinstance(value, torch.dtype):
        return _name_of(value)
    if not isinstance(value, (list, tuple)):
        return value
    if argument.kind == "axes" and not value:
        return NO_AXES
    if argument.length and len(value) == 1 and not has_symbols(value):
        return value[0]
    return tuple(zip(value[::2], value[1::2], strict=False) if argument.kind == "pairs" else value)


def has_symbols(value: Any, depth: int = 2) -> bool:
    """Return whether there is a symbolic size in a list, or in a list of pairs."""
    if isinstance(value, list | tuple):
        return depth > 0 and any(has_symbols(item, depth - 1) for item in value)
    return isinstance(value, torch.SymInt)


def _name_of(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def stand_in(x: Any) -> DType | int | float | None:
    """Return a tensor's dtype, a plain number for a symbolic one, and None for anything else."""
    if isinstance(x, torch.SymInt | torch.SymFloat):
        return 1 if isinstance(x, torch.SymInt) else 1.0
    return as_dtype(_name_of(x.dtype)) if isinstance(x, torch.Tensor) else None


def to_numpy(x: torch.Tensor) -> Array:
    """Return a view of a tensor's memory."""
    if not x.is_cpu:
        refuse_device(x.device)
    if x.dtype is torch.bfloat16:
        return as_array(x.detach())
    try:
        return x.numpy(force=True)
    except TypeError as error:
        raise ArgumentTypeError(f"cannot use this tensor: {error}") from error


def from_numpy(array: Array) -> torch.Tensor:
    """Return a tensor on an array's memory."""
    if array.dtype.kind == "V":
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def as_tensor(device: Any, x: Any, array: Array) -> torch.Tensor:
    """Return a copy of the array, or a symbolic number in its dtype, in a way that is traced."""
    dtype = getattr(torch, as_dtype(array.dtype).name)
    if isinstance(x, torch.SymInt | torch.SymFloat):
        # A float stays symbolic through a product, but not through `scalar_tensor`.
        exact = torch.int64 if isinstance(x, torch.SymInt) else torch.float64
        return torch.ones((), dtype=exact, device=device).mul(x).to(dtype)
    values = array.astype(float) if array.dtype.kind == "V" else array
    return torch.tensor(values.tolist(), dtype=dtype, device=device).reshape(array.shape)
