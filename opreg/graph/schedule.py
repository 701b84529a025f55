"""What it takes to compute some of a graph's nodes, and the programs made for that so far."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from hashlib import sha256
from typing import Any

from opreg.call_key import layout
from opreg.dtypes import Array
from opreg.errors import ArgumentError, ShapeError, about
from opreg.float_mode import in_standard_mode
from opreg.graph.node import Node, Operation, ancestors, as_value, type_text
from opreg.graph.passes import prepare
from opreg.graph.passes.constants import Folded
from opreg.graph.program import Program
from opreg.graph.trace import Trace
from opreg.graph.tracer import Tracer
from opreg.registry import Registry

MAX_REMEMBERED = 64


def remember(cache: dict[Any, Any], key: Any, value: Any) -> None:
    """Add to a bounded cache. Evicting by hash, as if at random, keeps most of a long cycle."""
    keys = list(cache)
    if len(keys) >= MAX_REMEMBERED:
        cache.pop(keys[hash(key) % len(keys)], None)
    cache[key] = value


class Schedule:
    """A program is kept for each set of feed layouts, and of the values that decide arguments."""

    def __init__(
        self, results: Sequence[Node], registry: Registry | None, folded: Folded | None
    ) -> None:
        """Without a place for folded constants, the programs are not optimised."""
        self._results, self._registry, self._folded = results, registry, folded
        self._operations = ancestors(results)
        self._placeholders = self._sources(self._operations, "placeholder")
        self._variables = self._sources(self._operations, "variable")
        deciders = (node for operation in self._operations for node in operation.deciders())
        deciding = ancestors(deciders, stop_at="shape")
        self._deciding = self._sources(deciding, "placeholder") + self._sources(
            deciding, "variable"
        )
        self._deciding_operations = set(deciding)
        self._programs: dict[tuple[Any, ...], Program] = {}

    @staticmethod
    def _sources(operations: Sequence[Operation], kind: str) -> list[Node]:
        return [operation.outputs[0] for operation in operations if operation.kind == kind]

    def run(self, feeds: Mapping[Node, Any]) -> list[Array]:
        """Return the results."""
        if missing := [node.name for node in self._placeholders if node not in feeds]:
            raise ArgumentError(f"these placeholders are needed but not fed: {', '.join(missing)}")
        values = {node: node.value for node in self._variables}
        for node in self._placeholders:
            with about(node.name):
                values[node] = as_value(feeds[node], node.dtype)
        key = (
            *(layout(values[node]) for node in self._placeholders),
            *(sha256(values[node].tobytes()).digest() for node in self._deciding),
        )
        program = self._programs.get(key)
        if program is None:
            program = in_standard_mode(self._plan, values)
            remember(self._programs, key, program)
        return program.run(values)

    def _plan(self, values: Mapping[Node, Array]) -> Program:
        check_shapes({node: values[node].shape for node in self._placeholders})
        with closing(Trace()) as trace:
            tracer = Tracer(trace, self._registry, self._deciding_operations)
            tracer.trace(self._operations, values, self._results)
            if self._folded is not None:
                prepare(trace, self._folded)
            return Program(trace)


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
