"""A trace, planned and ready to be repeated."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from opreg.call_key import ABSENT
from opreg.dtypes import BY_NAME, Array
from opreg.errors import OpError, about, reword
from opreg.graph.node import Node
from opreg.graph.passes.buffers import place_buffers
from opreg.graph.trace import Trace, Value
from opreg.runtime.plan import Plan
from opreg.workspace import allocate, copied


class Step(NamedTuple):
    """One op of a program, named for its node."""

    name: str
    plan: Plan
    inputs: list[int]
    outputs: list[int]


class Program:
    """Plans that pass arrays through numbered slots. A run changes nothing in it."""

    def __init__(self, trace: Trace) -> None:
        calls, offsets, self._arena_bytes = place_buffers(trace)
        slots: dict[Value | None, int] = {None: 0}

        def slots_of(values: Any) -> list[int]:
            return [slots.setdefault(value, len(slots)) for value in values]

        self.steps = []
        for call in calls:
            with about(f"node {call.name}"):
                plan = call.plan()
            self.steps.append(Step(call.name, plan, slots_of(call.inputs), slots_of(call.outputs)))
        results = slots_of(trace.results)
        values = [(slot, value) for value, slot in slots.items() if value]
        self._fixed: list[Any] = [
            ABSENT,
            *(value.data() if value.key else None for _, value in values),
        ]
        self._sources = [(slot, value.source) for slot, value in values if value.source is not None]
        # A result has no offset: it gets memory of its own.
        self._made = [(slot, v.shape, v.dtype, offsets.get(v)) for slot, v in values if v.call]
        # A result is copied if it is a feed, is stored, or is asked for again.
        first = {slot: index for index, slot in reversed([*enumerate(results)])}
        self._results = [
            (slot, not value.call or first[slot] < index)
            for index, (slot, value) in enumerate(zip(results, trace.results, strict=True))
        ]

    def run(self, values: Mapping[Node, Array]) -> list[Array]:
        """Return the results, given the values of the placeholders and variables."""
        slots, arena = self._fixed.copy(), allocate((self._arena_bytes,), BY_NAME["uint8"])
        for slot, node in self._sources:
            slots[slot] = values[node]
        for slot, shape, dtype, offset in self._made:
            slots[slot] = (
                allocate(shape, dtype)
                if offset is None
                else np.ndarray(shape, dtype, arena, offset)
            )
        try:
            for name, plan, inputs, outputs in self.steps:  # noqa: B007
                plan.run_into(tuple([slots[i] for i in inputs]), tuple([slots[i] for i in outputs]))
        except OpError as error:
            reword(error, f"node {name}")
            raise
        return [copied(slots[i], slots[i].dtype) if copy else slots[i] for i, copy in self._results]
