"""An op's PyTorch schema, and its arguments on either side of it."""

from collections.abc import Sequence
from typing import Any

import torch

from opreg.interop.torch.tensors import name_of
from opreg.shapes.symbolic import Symbolic
from opreg.spec.arguments import NO_AXES, Argument
from opreg.spec.binding import parameters
from opreg.spec.model import OpSpec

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


def plain(argument: Argument | None, value: Any) -> Any:
    """Return a value as opreg takes it. Only a size in a list of them stays symbolic."""
    if not isinstance(value, list | tuple):
        return name_of(value) if isinstance(value, torch.dtype) else number(value)
    if argument and argument.kind in ("pair", "ints", "pairs") and has_symbols(value):
        pairs = (tuple(x) if isinstance(x, Sequence) else (x, x) for x in value)
        return tuple(pairs if argument.kind == "pairs" else value)
    return [*map(number, value)]


def number(x: Any) -> Any:
    """Return a symbolic number's value, which the compiler then takes to be fixed."""
    return (
        int(x) if isinstance(x, torch.SymInt) else float(x) if isinstance(x, torch.SymFloat) else x
    )


def decode(argument: Argument, value: Any) -> Any:
    """Undo the schema's form. As in PyTorch, a list of one stands for as many as are needed."""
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
    return isinstance(value, torch.SymInt | Symbolic)
