"""What it takes to compute some of a graph's nodes, and the programs made for that so far."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from hashlib import sha256
from typing import Any

from opreg.backends.key import layout
from opreg.base.float_mode import in_standard_mode
from opreg.dtypes import Array
from opreg.errors import ArgumentError, ShapeError, about
from opreg.graph.assembly import Assembly
from opreg.graph.lowering import Lowering
from opreg.graph.node import Node, as_value, type_text
from opreg.program.call import Call, ancestors
from opreg.program.executable import Executable
from opreg.program.passes import apply_passes
from opreg.program.passes.folding import Folded
from opreg.program.rewriting import Draft
from opreg.spec.vocabulary import Vocabulary

MAX_REMEMBERED = 64


def remember(cache: dict[Any, Any], key: Any, value: Any) -> None:
    """Add to a bounded cache. Evicting by hash, as if at random, keeps most of a long cycle."""
    keys = list(cache)
    if len(keys) >= MAX_REMEMBERED:
        cache.pop(keys[hash(key) % len(keys)], None)
    cache[key] = value


class Schedule:
    """A program is kept for each set of feed layouts, and of the values that decide arguments."""

    def __init__(self, results: Sequence[Node], assembly: Assembly, folded: Folded | None) -> None:
        """Without a place for folded constants, the programs are not optimised."""
        self._results, self._folded = results, folded
        self._names = Vocabulary.of(assembly.registry), assembly.vocabularies
        self._calls = ancestors(results)
        self._placeholders = self._sources(self._calls, "placeholder")
        self._variables = self._sources(self._calls, "variable")
        deciders = (node for call in self._calls for node in call.deciders())
        deciding = ancestors(deciders, stop_at="shape")
        self._deciding = self._sources(deciding, "placeholder") + self._sources(
            deciding, "variable"
        )
        self._deciding_calls = set(deciding)
        self._programs: dict[tuple[Any, ...], Executable] = {}

    @staticmethod
    def _sources(calls: Sequence[Call], kind: str) -> list[Any]:
        return [call.outputs[0] for call in calls if call.kind == kind]

    def run(self, feeds: Mapping[Node, Any]) -> list[Array]:
        """Return the results."""
        if missing := [node.name for node in self._placeholders if node not in feeds]:
            raise ArgumentError(f"these placeholders are needed but not fed: {', '.join(missing)}")
        values = {node.name: node.value for node in self._variables}
        for node in self._placeholders:
            with about(node.name):
                values[node.name] = as_value(feeds[node], node.dtype)
        key = (
            *(layout(values[node.name]) for node in self._placeholders),
            *(sha256(values[node.name].tobytes()).digest() for node in self._deciding),
        )
        program = self._programs.get(key)
        if program is None:
            program = in_standard_mode(self._plan, values)
            remember(self._programs, key, program)
        return program.run(values)

    def _plan(self, values: Mapping[str, Array]) -> Executable:
        check_shapes({node: values[node.name].shape for node in self._placeholders})
        with closing(Draft(*self._names)) as draft:
            Lowering(draft, self._deciding_calls).lower(self._calls, values, self._results)
            if self._folded is not None:
                apply_passes(draft, self._folded)
            return Executable(draft)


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
