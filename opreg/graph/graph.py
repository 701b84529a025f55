"""The graph as its users see it."""

import os
from collections.abc import Iterable, Mapping
from contextvars import copy_context
from copy import deepcopy
from typing import Any, Self, TypeAlias

from numpy.typing import ArrayLike, DTypeLike

from opreg.base.files import checked_path
from opreg.base.float_mode import in_standard_mode
from opreg.base.workspace import Workspace, open_workspaces
from opreg.dtypes import Array
from opreg.errors import ArgumentError, ArgumentTypeError, brief
from opreg.graph import display, entries
from opreg.graph.assembly import Assembly
from opreg.graph.differentiation import differentiate
from opreg.graph.node import Node
from opreg.graph.schedule import Schedule
from opreg.graph.stage import remember
from opreg.program.call import SOURCES
from opreg.program.passes.folding import Folded
from opreg.spec.registry import Registry, chosen
from opreg.spec.tracer import Ops

Nodes: TypeAlias = Node | str | Iterable[Node | str]


class Graph:
    """Ops on named tensors, checked as they are added, to be differentiated, run and saved.

    `graph.ops` has the functions of `opreg.ops`, less `out=`. Their inputs are nodes or values, and
    an argument such as `axes` or `shape` may be a node too. Threads may run a graph at once.

    >>> graph = Graph()
    >>> x = graph.placeholder("x", ("N", 2), "float64")
    >>> w = graph.variable("w", [1.0, -1.0])
    >>> loss = graph.output("loss", graph.ops.reduce_sum((x * w) ** 2))
    >>> graph.run({"x": [[1, 2]]})
    {'loss': array(5.)}
    >>> graph.run({"x": [[1, 2]]}, graph.gradients(loss).values())
    {'w-grad': array([ 2., -8.])}
    """

    def __init__(self, *, registry: Registry | None = None) -> None:
        self._begin(Assembly(registry), [])

    def _begin(self, assembly: Assembly, marked: list[Node]) -> None:
        self._assembly, self._marked = assembly, marked
        self._unread: tuple[int, tuple[Any, ...]] = (0, ())
        self._schedules: dict[tuple[Any, ...], Schedule] = {}
        self._folded: Folded = {}
        self._copies: dict[tuple[Any, ...], Graph] = {}
        self.ops = Ops(assembly, assembly.registered, chosen(assembly.registry))
        self.workspace = Workspace()

    def placeholder(
        self, name: str, shape: Iterable[Any] | None, dtype: DTypeLike = "float32"
    ) -> Node:
        """Add an input. A dim is a size, a name, or None; a shape of None allows any rank."""
        return self._assembly.placeholder(name, shape, dtype)

    def variable(self, name: str, value: ArrayLike) -> Node:
        """Add a float tensor to be trained, with a copy of this value."""
        return self._assembly.variable(value, name)

    def constant(self, value: ArrayLike, name: str | None = None, feedable: bool = False) -> Node:
        """Add a fixed tensor, with a copy of this value. If `feedable`, a feed may replace it."""
        node = self._assembly.constant(value, name)
        return self._assembly.make_feedable(node, node.shape) if feedable else node

    def make_variable(self, constant: Node | str) -> Node:
        """Turn a constant into a variable, so that it can be trained, and return it."""
        if (node := self[constant]).origin.kind != "variable":
            self._assembly.make_variable(node)
            self._schedules, self._folded = {}, {}
        return node

    def shape_of(self, node: Node | str) -> Node:
        """Add an int64 vector that holds a node's shape in each run."""
        return self._assembly.shape_of(self[node])

    def output(self, name: str, node: Node | str) -> Node:
        """Have `run` return a node under this name, and return the node that has the name."""
        with self._assembly.transaction():
            found = self[node]
            named = found if found.name == name else self._assembly.identity(found, name)
        self._marked.append(named)
        return named

    def __getitem__(self, name: Node | str) -> Node:
        return self._assembly.find(name)

    def __contains__(self, name: Any) -> bool:
        return self._assembly.get(name) is not None

    __iter__ = None

    @property
    def inputs(self) -> dict[str, Node]:
        """The placeholders, by name."""
        return self._of_kind("placeholder")

    @property
    def variables(self) -> dict[str, Node]:
        """The variables, by name."""
        return self._of_kind("variable")

    @property
    def constants(self) -> dict[str, Node]:
        """The constants, by name."""
        return self._of_kind("constant")

    @property
    def outputs(self) -> dict[str, Node]:
        """What `run` returns by default: those given to `output`, or else those nothing reads."""
        count, unread = self._unread
        if not self._marked and count != len(self._assembly.calls):
            operations = list(self._assembly.calls)
            forward = [op for op in operations if not op.backward and op.kind not in SOURCES]
            read = {node for operation in forward for node in operation.needs()}
            shown = (op.outputs[op.spec.shown] if op.spec else op.outputs for op in forward)
            unread = tuple(node for nodes in shown for node in nodes if node not in read)
            self._unread = len(operations), unread
        return {node.name: node for node in self._marked or unread}

    def gradients(self, loss: Nodes, inputs: Nodes | None = None) -> dict[str, Node]:
        """Add the gradient of the sum of all the loss's elements, and return its nodes.

        They are keyed by the names of the `inputs`, by default the variables. One that the loss
        does not depend on is left out.
        """
        wanted = self._nodes(self.variables if inputs is None else inputs)
        if not wanted:
            raise ArgumentError(
                "there is nothing to differentiate by: name the inputs, or add variables"
            )
        losses, sources = [*self._nodes(loss).values()], [*dict.fromkeys(wanted.values())]
        return in_standard_mode(differentiate, self._assembly, losses, sources)

    def run(
        self,
        feeds: Mapping[Any, ArrayLike] | None = None,
        outputs: Nodes | None = None,
        *,
        optimize: bool = True,
    ) -> dict[str, Array]:
        """Compute the outputs, and no more than they need. Feeds are keyed by name or by node.

        Each impure op runs as well, if all that it needs is fed. Without `optimize`, each op runs
        as it was added, and gives the bits of `opreg.ops`.
        """
        wanted = self.outputs if outputs is None else self._nodes(outputs)
        if not wanted:
            raise ArgumentError("there are no outputs to compute")
        if not isinstance(feeds, Mapping | None):
            raise ArgumentTypeError(f"feeds must map placeholders to values, not be {brief(feeds)}")
        fed = {self[key]: value for key, value in (feeds or {}).items()}
        if len(fed) < len(feeds or {}):
            raise ArgumentError("a placeholder is fed twice, under two spellings")
        if others := [node for node in fed if node.origin.kind != "placeholder"]:
            return self._run_a_copy(fed, others, wanted, optimize)
        results, impure = tuple(wanted.values()), self._assembly.effects.copy().items()
        effects = tuple([call for call, needs in impure if needs <= fed.keys()])
        schedule = self._schedules.get((optimize, results, effects))
        if schedule is None:
            folded = self._folded if optimize else None
            schedule = Schedule(results, effects, self._assembly, folded)
            remember(self._schedules, (optimize, results, effects), schedule)
        # In a context of its own, the workspace is closed even by a Ctrl-C at the worst moment.
        context = copy_context()
        context.run(open_workspaces.set, open_workspaces.get() or (self.workspace,))
        return dict(zip(wanted, context.run(schedule.run, fed), strict=True))

    def _run_a_copy(
        self, fed: dict[Node, Any], constants: list[Node], wanted: dict[str, Node], optimize: bool
    ) -> dict[str, Array]:
        """Run a copy that has placeholders for the fed constants, and for the variables."""
        for node in constants:
            if node.origin.kind != "constant" or not node.origin.is_feedable:
                raise ArgumentError(f"{node.name} is fed, but it is not a placeholder")
        fed = {node: node.value for node in self.variables.values()} | fed
        shapes = {node: node.shape for node in fed} | {x: x.origin.feed_shape for x in constants}
        key = len(self._assembly.calls), frozenset(shapes)
        if (copy := self._copies.get(key)) is None:
            copy = Graph()
            copy._begin(entries.with_inputs(self._assembly, shapes), [])
            remember(self._copies, key, copy)
        return copy.run({x.name: value for x, value in fed.items()}, wanted, optimize=optimize)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the graph and its variables' values to one file, whole or not at all."""
        # Imported late, to keep zipfile and its models out of `import opreg`.
        from opreg.graph import storage

        storage.save(self._assembly, self._marked, checked_path(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, registry: Registry | None = None) -> Self:
        """Return a saved graph. The file holds no code, so its ops must already be registered."""
        from opreg.graph import storage

        graph = cls(registry=registry)
        graph._marked = storage.load(graph._assembly, checked_path(path))
        return graph

    def draw(self, path: str | os.PathLike[str]) -> None:
        """Write a diagram: a .dot file, or with Graphviz installed a .svg, .png or .pdf."""
        display.draw(self._assembly.calls, checked_path(path))

    def __getstate__(self) -> dict[str, Any]:
        return {"_assembly": self._assembly, "_marked": self._marked}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._begin(state["_assembly"], state["_marked"])

    def __copy__(self) -> Self:
        registry = self._assembly.registry
        return deepcopy(self, {id(registry): registry})

    def __str__(self) -> str:
        return display.table(self._assembly.calls)

    def __repr__(self) -> str:
        return f"<Graph of {len(self._assembly.nodes)} nodes>"

    def _of_kind(self, kind: str) -> dict[str, Node]:
        return {call.name: self[call.name] for call in self._assembly.calls if call.kind == kind}

    def _nodes(self, given: Nodes) -> dict[str, Node]:
        several: Any = (
            [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
        )
        found = [(item, self[item]) for item in several]
        return {item if isinstance(item, str) else node.name: node for item, node in found}
