"""Saves a graph as one archive, with an array for each variable and constant."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import StrictInt, StrictStr

from opreg.base.archive import reading, write_archive
from opreg.errors import FormatError, about
from opreg.graph.assembly import Assembly, check_size
from opreg.graph.entries import Entry, Replay, array_of, entry_of
from opreg.graph.node import Node
from opreg.spec.model import OpSpec
from opreg.spec.validation import Model
from opreg.spec.vocabulary import Vocabulary

FORMAT = 1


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
    arrays = ((call.index, x) for call in operations if (x := array_of(call)) is not None)
    write_archive(path, "graph", index, arrays)


def load(assembly: Assembly, path: Path) -> list[Node]:
    """Add a saved graph's operations to an empty assembly, and return its outputs."""
    with reading(path, "graph", FORMAT) as archive:
        check_size(len(archive.index["operations"]))
        index = _Index(**archive.index)
        specs, replay = _find_ops(Vocabulary.of(assembly.registry), index), Replay(assembly)
        for number, entry in enumerate(index.operations):
            with about(f"operations[{number}]"):
                array = archive.array(number) if entry.kind in ("variable", "constant") else None
                replay.add(entry, specs.get((entry.op, entry.built_in)), array)
        return [assembly.find(name) for name in index.outputs]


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
