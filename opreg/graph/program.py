"""A run of a graph, for one set of feed shapes and deciding values, ready to be repeated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from opreg.dtypes import Array
from opreg.errors import OpError, reword
from opreg.graph.node import Node
from opreg.runtime.plan import Plan
from opreg.workspace import copied


class Step(NamedTuple):
    """One op of a program, named for its node."""

    name: str
    plan: Plan
    inputs: list[int]
    outputs: list[int]
    # The slots that nothing later reads, whose buffers can go to the steps that follow.
    last_uses: list[int]


@dataclass
class Program:
    """Plans that pass arrays through numbered slots. A run changes nothing in it."""

    preset: list[Any]
    sources: dict[Node, int]
    steps: list[Step]
    results: list[int]

    def run(self, values: Mapping[Node, Array]) -> list[Array]:
        """Return the results, given the values of the placeholders and variables."""
        slots = self.preset.copy()
        for node, slot in self.sources.items():
            slots[slot] = values[node]
        try:
            for name, plan, inputs, outputs, last_uses in self.steps:  # noqa: B007
                for slot, array in zip(
                    outputs, plan.run(tuple([slots[i] for i in inputs])), strict=True
                ):
                    slots[slot] = array
                for slot in last_uses:
                    slots[slot] = None
        except OpError as error:
            reword(error, f"node {name}")
            raise
        return self.own_copies([slots[slot] for slot in self.results])

    def own_copies(self, arrays: Sequence[Array]) -> list[Array]:
        """Return the results, copying any that is a feed, is stored, or was asked for twice."""
        borrowed, results = set(self.sources.values()), []
        for slot, array in zip(self.results, arrays, strict=True):
            shared = slot in borrowed or self.preset[slot] is not None
            results.append(copied(array, array.dtype) if shared else array)
            borrowed.add(slot)
        return results


def drop_unused(program: Program) -> None:
    """Drop the steps that were run only for their shapes, and note where each slot is last read."""
    needed, steps = set(program.results), []
    for step in reversed(program.steps):
        if not needed.isdisjoint(step.outputs):
            step.last_uses.extend({*step.inputs, *step.outputs} - needed)
            needed.update(step.inputs)
            steps.append(step)
    program.steps = steps[::-1]
    program.preset = [
        array if slot in needed else None for slot, array in enumerate(program.preset)
    ]
