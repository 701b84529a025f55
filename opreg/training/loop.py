"""The training loop."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from opreg.base.workspace import converted
from opreg.errors import ArgumentError, ArgumentTypeError, NonFiniteError, about, brief
from opreg.graph import Graph, Node
from opreg.spec.arguments import Argument
from opreg.training.updaters import Updater

_EPOCHS = Argument(name="epochs", min=0)

# By the loss and the variables, so that a later run adds no nodes, and finds its plans.
_gradients: WeakKeyDictionary[Graph, dict[Any, dict[str, Node]]] = WeakKeyDictionary()


def fit(
    graph: Graph,
    loss: Node | str,
    batches: Iterable[Mapping[Any, ArrayLike]],
    updater: Updater,
    epochs: int = 1,
    *,
    step: Node | str | None = None,
    assign: Mapping[Any, Node | str] | None = None,
) -> list[float]:
    """Take a step for each batch of feeds, and return each step's loss, from before its update.

    The variables that the loss depends on are changed in place. `step` is a placeholder to be fed
    the step's number, and `assign` gives variables that are not trained, but take a node's value.
    An error or a Ctrl-C leaves the variables and the updater after a whole step.

    >>> from opreg.training import Sgd
    >>> graph = Graph()
    >>> w = graph.variable("w", 0.0)
    >>> fit(graph, (w - 4) ** 2, [{}], Sgd(0.25), epochs=3), w.value
    ([16.0, 4.0, 1.0], array(3.5))
    """
    with about("fit"):
        epochs = _EPOCHS.accept(epochs)
        _check_kinds(graph, batches, updater, epochs, assign)
        trainer = _Trainer(graph, graph[loss], updater, step, assign or {})
    losses: list[float] = []
    total = epochs * len(batches) if isinstance(batches, Sized) else None
    # With `disable=None` it shows only on a terminal.
    with _Bar(total=total, unit="step", disable=None) as bar:
        for epoch in range(epochs):
            count = len(losses)
            for feeds in batches:
                with about(f"fit: step {updater.steps}"):
                    losses.append(trainer.take_step(feeds))
                bar.set_postfix_str(f"loss {losses[-1]:.4g}", refresh=False)
                bar.update()
            if losses and len(losses) == count:
                raise ArgumentError(f"fit: batches has nothing left after {epoch} epoch(s)")
    return losses


class _Bar(tqdm):  # type: ignore[type-arg]
    monitor_interval = 0  # or it would leave a thread running


def _check_kinds(graph: Any, batches: Any, updater: Any, epochs: int, assign: Any) -> None:
    if not isinstance(graph, Graph):
        raise ArgumentTypeError(f"graph must be a Graph, not {brief(graph)}")
    if not isinstance(updater, Updater):
        raise ArgumentTypeError(f"updater must be one such as Adam(0.001), not {brief(updater)}")
    if isinstance(batches, Mapping) or not isinstance(batches, Iterable):
        raise ArgumentTypeError("batches must be an iterable of feeds, such as [feeds]")
    if epochs > 1 and isinstance(batches, Iterator):
        raise ArgumentError("batches is an iterator, which serves one epoch alone; give a list")
    if not isinstance(assign, Mapping | None):
        raise ArgumentTypeError(f"assign must map variables to nodes, not be {brief(assign)}")


class _Trainer:
    def __init__(
        self, graph: Graph, loss: Node, updater: Updater, step: Any, assign: Mapping[Any, Any]
    ) -> None:
        self._graph, self._loss, self._updater = graph, loss, updater
        self._step, self._variables = None if step is None else graph[step], graph.variables
        self._assigned = {graph[target].name: graph[source] for target, source in assign.items()}
        for name in self._assigned.keys() - self._variables.keys():
            raise ArgumentError(f"{name} is to be assigned, but it is not a variable")
        trained = tuple(name for name in self._variables if name not in self._assigned)
        known = _gradients.setdefault(graph, {})
        if trained and (loss.name, trained) not in known:
            known[loss.name, trained] = graph.gradients(loss, trained)
        self._gradients = known.get((loss.name, trained), {})
        if not self._gradients:
            raise ArgumentError(f"{loss.name} depends on no variable; see Graph.make_variable")
        self._wanted = [loss, *self._gradients.values(), *self._assigned.values()]

    def take_step(self, feeds: Any) -> float:
        """Return the loss, having worked out all of the step before any of it is written."""
        updater, variables = self._updater, self._variables
        if self._step is not None and isinstance(feeds, Mapping):
            feeds = {**feeds, self._step: updater.steps}
        results = self._graph.run(feeds, self._wanted)
        if not math.isfinite(loss := float(results[self._loss.name].sum(dtype=float))):
            raise NonFiniteError(f"the loss is {loss}".replace("nan", "NaN"))
        values = {name: node.value for name, node in variables.items()}
        gradients = {name: results[node.name] for name, node in self._gradients.items()}
        trained, state = updater._next(values, gradients)
        changes = {name: converted(x, values[name].dtype) for name, x in trained.items()}
        for name, node in self._assigned.items():
            with about(name):
                changes[name] = variables[name]._accepted(results[node.name])
        for name, new in changes.items():
            # A variable may hold an infinity on purpose, as a mask's bias does.
            if not np.isfinite(new).all() and (~np.isfinite(new) & (new != values[name])).any():
                raise NonFiniteError(f"{name} would become NaN or infinite, at a loss of {loss:g}")

        def write() -> None:
            for name, new in changes.items():
                np.copyto(values[name], new)
            updater._state = state

        _to_the_end(write)
        return loss


def _to_the_end(write: Callable[[], None]) -> None:
    """Call a function that is safe to repeat, again after each Ctrl-C, and then pass that on."""
    try:
        write()
    except (KeyboardInterrupt, SystemExit):
        _to_the_end(write)
        raise
