"""Saves a graph as one file: an uncompressed zip of `graph.json` and a `.npy` for each array."""

import json
import math
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
from pydantic import StrictInt, StrictStr

from opreg.base.files import write_atomically
from opreg.dtypes import Array, bfloat16
from opreg.errors import FormatError, OpError, about, brief
from opreg.graph.assembly import Assembly, check_size
from opreg.graph.entries import Entry, Replay, array_of, entry_of
from opreg.graph.node import Node
from opreg.spec.model import OpSpec
from opreg.spec.validation import Model
from opreg.spec.vocabulary import Vocabulary

FORMAT = 1
_INDEX = "graph.json"


class _Index(Model):
    format: StrictInt
    operations: tuple[Entry, ...]
    outputs: tuple[StrictStr, ...]


def save(assembly: Assembly, outputs: Sequence[Node], path: Path) -> None:
    """Write the file whole, or leave what was there."""
    operations = list(assembly.calls)
    index = {
        "format": FORMAT,
        "operations": [*map(entry_of, operations)],
        "outputs": [y.name for y in outputs],
    }

    def write(file: BinaryIO) -> None:
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(zipfile.ZipInfo(_INDEX), json.dumps(index, indent=1))
            for operation in operations:
                if (array := array_of(operation)) is not None:
                    with archive.open(f"{operation.index}.npy", "w", force_zip64=True) as member:
                        np.save(member, array)

    write_atomically({path: write})


def load(assembly: Assembly, path: Path) -> list[Node]:
    """Add a saved graph's operations to an empty assembly, and return its outputs."""
    with about(str(path)):
        try:
            with zipfile.ZipFile(path) as archive:
                index = _read_index(archive, path.stat().st_size)
                specs = _find_ops(Vocabulary.of(assembly.registry), index)
                replay = Replay(assembly)
                for number, entry in enumerate(index.operations):
                    with about(f"operations[{number}]"):
                        is_stored = entry.kind in ("variable", "constant")
                        array = _read_array(archive, f"{number}.npy") if is_stored else None
                        replay.add(entry, specs.get((entry.op, entry.built_in)), array)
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


def _read_index(archive: zipfile.ZipFile, file_size: int) -> _Index:
    if sum(member.file_size for member in archive.infolist()) > file_size:
        raise FormatError("its members are compressed or overlap; a saved graph's never are")
    fields = json.loads(archive.read(_INDEX))
    if fields["format"] != FORMAT:
        raise FormatError(f"this opreg reads graph format {FORMAT}, not {brief(fields['format'])}")
    check_size(len(fields["operations"]))
    return _Index(**fields)


def _find_ops(vocabulary: Vocabulary, index: _Index) -> dict[tuple[str, bool | None], OpSpec]:
    specs, missing = {}, []
    for op in dict.fromkeys((e.op, e.built_in) for e in index.operations if e.kind == "op"):
        try:
            specs[op] = vocabulary.stored(*op)
        except KeyError:
            missing.append(op[0])
    if missing:
        raise FormatError(
            f"it uses ops that are not registered: {', '.join(missing)}; load them first"
        )
    return specs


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
