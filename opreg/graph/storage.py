"""Saves a graph as one file: an uncompressed zip of `graph.json` and a `.npy` for each array.

Only what was declared is saved. Loading adds the operations again, and so checks all of them again.
"""

import json
import math
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from pydantic import StrictBool, StrictInt, StrictStr

from opreg.dtypes import Array, bfloat16
from opreg.errors import FormatError, OpError, about
from opreg.files import write_atomically
from opreg.graph.assembly import Assembly, check_size
from opreg.graph.differentiation import deferred
from opreg.graph.node import Kind, Node, Operation
from opreg.registry import find_for_rule
from opreg.shapes.tensor_type import TensorType
from opreg.spec.validation import Model

FORMAT = 1
_INDEX = "graph.json"


class _Entry(Model):
    """One operation. Nodes are given by name."""

    kind: Kind
    name: StrictStr
    backward: StrictBool = False
    shape: tuple[StrictInt | StrictStr, ...] | None = None
    dtype: StrictStr | None = None
    op: StrictStr = ""
    inputs: tuple[StrictStr | None, ...] = ()
    arguments: dict[str, Any] = {}
    deciders: dict[str, StrictStr] = {}
    forward: StrictStr = ""
    declared: StrictStr = ""


class _Index(Model):
    format: StrictInt
    operations: tuple[_Entry, ...]
    outputs: tuple[StrictStr, ...]


def save(assembly: Assembly, outputs: Sequence[Node], path: Path) -> None:
    """Write the file whole, or leave what was there."""
    operations = list(assembly.operations)
    index = {
        "format": FORMAT,
        "operations": [*map(_entry, operations)],
        "outputs": [y.name for y in outputs],
    }

    def write(file: BinaryIO) -> None:
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(zipfile.ZipInfo(_INDEX), json.dumps(index, indent=1))
            for operation in operations:
                if (array := operation.value) is not None:
                    with archive.open(f"{operation.index}.npy", "w", force_zip64=True) as member:
                        np.save(member, array)

    write_atomically({path: write})


def _entry(operation: Operation) -> dict[str, Any]:
    node, forward = operation.outputs[0], operation.forward
    entry: dict[str, Any] = {"kind": operation.kind, "name": node.name}
    if operation.kind == "placeholder":
        dims = None if node.shape is None else [_dim(dim) for dim in node.shape]
        entry |= {"shape": dims, "dtype": node.dtype.name}
    if forward and forward.spec:
        entry |= {
            "forward": forward.outputs[0].name,
            "declared": forward.spec.inputs[operation.declared].name,
        }
    arguments = operation.arguments.items()
    optional = {
        "backward": operation.backward,
        "op": operation.spec and operation.spec.name,
        "inputs": [None if given is None else given.name for given in operation.inputs],
        "arguments": {name: value for name, value in arguments if not isinstance(value, Node)},
        "deciders": {name: value.name for name, value in arguments if isinstance(value, Node)},
    }
    return entry | {key: value for key, value in optional.items() if value}


def _dim(dim: Any) -> int | str:
    return dim if isinstance(dim, int) else str(dim.name)


def load(assembly: Assembly, path: Path) -> list[Node]:
    """Add a saved graph's operations to an empty assembly, and return its outputs."""
    with about(str(path)):
        try:
            with zipfile.ZipFile(path) as archive:
                index = _read_index(archive, path.stat().st_size)
                _check_ops_exist(assembly, index)
                # An unknown's made-up name may mean another dim in this process.
                unknowns: Any = defaultdict(lambda: TensorType([None], "bool").shape[0])
                for number, entry in enumerate(index.operations):
                    with about(f"operations[{number}]"):
                        assembly.differentiating = entry.backward
                        _add(
                            assembly,
                            entry,
                            unknowns,
                            partial(_read_array, archive, f"{number}.npy"),
                        )
                assembly.differentiating = False
                return [assembly.find(name) for name in index.outputs]
        except (OpError, MemoryError):
            raise
        except OSError as error:
            raise FormatError(f"cannot read the file: {error.strerror or error}") from None
        except Exception as error:
            # zipfile, json and NumPy each have several errors for a damaged file.
            raise FormatError(
                f"not a whole saved graph: {type(error).__name__}: {error}"
            ) from error


def with_inputs(assembly: Assembly, shapes: Mapping[Node, Sequence[Any]]) -> Assembly:
    """Return a copy whose placeholders have these shapes, with every op inferred again."""
    copy = Assembly(assembly.registry)
    for operation in assembly.operations:
        node = operation.outputs[0]
        if operation.kind == "placeholder":
            copy.placeholder(node.name, shapes.get(node, node.shape), node.dtype)
        else:
            _add(copy, _Entry(**_entry(operation)), {}, partial(getattr, node, "value"))
    return copy


def _read_index(archive: zipfile.ZipFile, file_size: int) -> _Index:
    if sum(member.file_size for member in archive.infolist()) > file_size:
        raise FormatError("its members are compressed or overlap; a saved graph's never are")
    fields = json.loads(archive.read(_INDEX))
    if fields["format"] != FORMAT:
        raise FormatError(f"this opreg reads graph format {FORMAT}, not {fields['format']!r:.80}")
    check_size(len(fields["operations"]))
    return _Index(**fields)


def _check_ops_exist(assembly: Assembly, index: _Index) -> None:
    missing = []
    for op in dict.fromkeys(entry.op for entry in index.operations if entry.kind == "op"):
        try:
            find_for_rule(op, assembly.registry)
        except KeyError:
            missing.append(op)
    if missing:
        raise FormatError(
            f"it uses ops that are not registered: {', '.join(missing)}; load them first"
        )


def _read_array(archive: zipfile.ZipFile, name: str) -> Array:
    with archive.open(name) as member:
        np.lib.format.read_magic(member)
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        if math.prod(shape) * dtype.itemsize != archive.getinfo(name).file_size - member.tell():
            raise FormatError(f"{name} does not hold the {dtype}{list(shape)} that it declares")
        member.seek(0)
        array = np.lib.format.read_array(member, allow_pickle=False)
    # NumPy saves bfloat16 as two bytes of no type.
    return array.view(bfloat16()) if array.dtype == "V2" else array


def _add(
    assembly: Assembly, entry: _Entry, unknowns: dict[Any, Any], read_array: Callable[[], Array]
) -> None:
    inputs: list[Any] = [None if name is None else assembly.find(name) for name in entry.inputs]
    match entry.kind:
        case "placeholder":
            dims = [unknowns[d] if re.fullmatch(r"_\d+", str(d)) else d for d in entry.shape or ()]
            assembly.placeholder(
                entry.name, None if entry.shape is None else dims, str(entry.dtype)
            )
        case "variable" | "constant":
            assembly.stored(entry.kind, read_array(), entry.name)
        case "identity":
            assembly.identity(inputs[0], entry.name)
        case "shape":
            assembly.shape_of(inputs[0], entry.name)
        case "op":
            deciders = {name: assembly.find(node) for name, node in entry.deciders.items()}
            spec = find_for_rule(entry.op, assembly.registry)
            assembly.call(spec, inputs, entry.arguments | deciders, entry.name)
        case "gradient":
            forward = assembly.find(entry.forward)._operation
            names = [given.name for given in forward.spec.inputs] if forward.spec else []
            if len(inputs) != len(forward.outputs) or None in inputs:
                raise FormatError(f"it must have a gradient for each output of {entry.forward}")
            deferred(assembly, forward, names.index(entry.declared), inputs, entry.name)
