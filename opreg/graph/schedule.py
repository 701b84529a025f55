"""Computes some of a graph's nodes, in one stage or in several."""

from collections.abc import Mapping, Sequence
from typing import Any

from opreg.dtypes import Array
from opreg.errors import ArgumentError, ShapeError, about
from opreg.graph.alone import run_alone
from opreg.graph.assembly import Assembly
from opreg.graph.node import Node, as_value, type_text
from opreg.graph.stage import Stage
from opreg.program.call import SOURCES, Call, ancestors
from opreg.program.passes.folding import Folded
from opreg.spec.vocabulary import Vocabulary


class Schedule:
    """What it takes to compute some results, and to make some calls for their effects."""

    def __init__(
        self,
        results: Sequence[Node],
        effects: Sequence[Call],
        assembly: Assembly,
        folded: Folded | None,
    ) -> None:
        """Without a place for folded constants, the programs are not optimised."""
        calls = ancestors([*results, *(call.outputs[0] for call in effects)])
        self._names = Vocabulary.of(assembly.registry), assembly.vocabularies
        self._placeholders = _sources(calls, "placeholder")
        self._variables = _sources(calls, "variable")
        work = [call for call in calls if call.kind not in SOURCES]
        self._first = Stage(work, results, self._names, folded)

    def run(self, feeds: Mapping[Node, Any]) -> list[Array]:
        """Return the results."""
        if missing := [node.name for node in self._placeholders if node not in feeds]:
            raise ArgumentError(f"these placeholders are needed but not fed: {', '.join(missing)}")
        values = {node.name: node.value for node in self._variables}
        for node in self._placeholders:
            with about(node.name):
                values[node.name] = as_value(feeds[node], node.dtype)
        planned = self._first.planned(values, self._check)
        while planned.next:
            values.update(zip(planned.names, planned.program.run(values), strict=True))
            run_alone(planned.alone, values, self._names)
            values = {name: values[name] for name in planned.next.needs}
            planned = planned.next.planned(values)
        return planned.program.run(values)

    def _check(self, values: Mapping[str, Array]) -> None:
        check_shapes({node: values[node.name].shape for node in self._placeholders})


def _sources(calls: Sequence[Call], kind: str) -> list[Any]:
    return [call.outputs[0] for call in calls if call.kind == kind]


def check_shapes(fed: Mapping[Node, tuple[Any, ...]]) -> None:
    """Refuse shapes that do not fit their placeholders, or each other."""
    sizes: dict[Any, tuple[Any, Node]] = {}
    for node, shape in fed.items():
        dims = shape if node.shape is None else node.shape
        problem = f"{node.name} is {type_text(node)}, but was fed shape {list(shape)}"
        if len(dims) != len(shape):
            raise ShapeError(problem)
        for dim, size in zip(dims, shape, strict=True):
            if isinstance(dim, int) and dim != size:
                raise ShapeError(problem)
            known, source = sizes.setdefault(dim, (size, node))
            if known != size:
                raise ShapeError(f"{problem}, while {source.name} has {dim} = {known}")
