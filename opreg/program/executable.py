"""A program, planned and ready to be repeated."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from opreg.backends.interface import Plan
from opreg.backends.key import ABSENT
from opreg.base.workspace import allocate, copied
from opreg.dtypes import BY_NAME, Array
from opreg.errors import OpError, about, reword
from opreg.program.call import data_of, is_fixed
from opreg.program.memory import place_buffers
from opreg.program.rewriting import Draft
from opreg.program.tracer import Value


class Step(NamedTuple):
    """One op of a program, named for its node."""

    name: str
    plan: Plan
    inputs: list[int]
    outputs: list[int]


class Executable:
    """Plans that pass arrays through numbered slots. A run changes nothing in it."""

    def __init__(self, draft: Draft) -> None:
        calls, offsets, self._arena_bytes = place_buffers(draft)
        slots: dict[Value | None, int] = {None: 0}

        def slots_of(values: Any) -> list[int]:
            return [slots.setdefault(value, len(slots)) for value in values]

        self.steps = []
        for call in calls:
            with about(f"node {call.name}"):
                plan = call.plan()
            self.steps.append(Step(call.name, plan, slots_of(call.inputs), slots_of(call.outputs)))
        results = slots_of(draft.results)
        values = [(slot, value) for value, slot in slots.items() if value is not None]
        self._fixed: list[Any] = [ABSENT, *(data_of(x) if is_fixed(x) else None for _, x in values)]
        self._sources = [
            (slot, x.origin.name) for slot, x in values if not (is_fixed(x) or x.origin.spec)
        ]
        # A result has no offset: it gets memory of its own.
        self._made = [
            (slot, x.shape, x.dtype, offsets.get(x)) for slot, x in values if x.origin.spec
        ]
        # A result is copied if it is a feed, is stored, or is asked for again.
        first = {slot: index for index, slot in reversed([*enumerate(results)])}
        self._results = [
            (slot, not value.origin.spec or first[slot] < index)
            for index, (slot, value) in enumerate(zip(results, draft.results, strict=True))
        ]

    def run(self, values: Mapping[str, Array]) -> list[Array]:
        """Return the results, given the values of the placeholders and variables by name."""
        slots, arena = self._fixed.copy(), allocate((self._arena_bytes,), BY_NAME["uint8"])
        for slot, name in self._sources:
            slots[slot] = values[name]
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
