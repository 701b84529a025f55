"""A program, planned and ready to be repeated."""

from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from opreg.backends.key import ABSENT
from opreg.base.workspace import allocate, copied
from opreg.dtypes import BY_NAME, Array, DType
from opreg.errors import OpError, about, reword
from opreg.program.call import data_of, is_fixed
from opreg.program.memory import place_buffers
from opreg.program.rewriting import Draft
from opreg.shapes.scalars import Scalar, scalars_among
from opreg.shapes.templates import Resizable, later
from opreg.spec.tracer import Value


def picker(places: Sequence[int]) -> Callable[[Sequence[Any]], tuple[Any, ...]]:
    """Return a function that gives the items at these places, as a tuple."""
    if len(places) == 1:
        (place,) = places
        return lambda items: (items[place],)
    return itemgetter(*places) if places else lambda _: ()


class Step(NamedTuple):
    """One call of a program: what its errors open with, its place among the plans, its slots."""

    subject: str
    plan: int
    inputs: list[int]
    outputs: list[int]


class Executable(Resizable):
    """Plans that pass arrays through numbered slots. A run changes nothing in it.

    Calls that are alike share a plan, and intermediates that are alike and in one place a slot. So
    what a template has to fill in does not grow with the number of a network's layers.
    """

    def __init__(self, draft: Draft, keys: Mapping[Value, Any] = {}) -> None:
        """A run finds a placeholder or a variable by its key, or else by its name.

        The key of each of `scalars` is its place counted from the end.
        """
        calls, offsets, self._arena_bytes = place_buffers(draft)
        made = {y for call in draft.calls for y in call.outputs}
        slots: dict[Any, int] = {None: 0}
        values: dict[int, Value] = {}
        scalars: list[Scalar] = []

        def slot_of(x: Any) -> int:
            if x is None:
                return 0
            if (scalar := x.origin.scalar if isinstance(x, Value) else x) is not None:
                scalars.append(scalar)
                return slots.setdefault(scalar.number, len(slots))
            key = (repr((offsets[x], x.shape)), x.dtype) if x in offsets else x
            slot = slots.setdefault(key if x.origin.sizes is None else x.origin.key, len(slots))
            values[slot] = x
            return slot

        self.plans: Any = []
        self.steps: list[Step] = []
        numbers: dict[Any, int] = {}
        for call in calls:
            if (number := numbers.setdefault(call.plan_key(), len(numbers))) == len(self.plans):
                with about(call.subject):
                    self.plans.append(call.plan())
            inputs = [*map(slot_of, (*call.inputs, *getattr(self.plans[number], "scalars", ())))]
            self.steps.append(Step(call.subject, number, inputs, [*map(slot_of, call.outputs)]))
        self._wired = [(s.subject, s.plan, picker(s.inputs), picker(s.outputs)) for s in self.steps]
        results = [*map(slot_of, draft.results)]
        self._fixed: list[Any] = [ABSENT] * len(slots)
        self._sources: list[tuple[int, Any]] = []
        # A result has no offset: it gets memory of its own.
        self._made: list[tuple[int, Any, DType, int | None]] = []
        for slot, x in values.items():
            if x in made:
                self._made.append((slot, x.shape, x.dtype, offsets.get(x)))
            elif is_fixed(x):
                self._fixed[slot] = data_of(x)
            elif x.origin.sizes is not None:
                self._fixed[slot] = later(np.array, x.origin.sizes.tolist(), x.dtype)
            elif x.origin.spec:  # it was fused away, and is read only for its shape
                self._fixed[slot] = later(np.broadcast_to, np.zeros((), x.dtype), x.shape)
            else:
                self._sources.append((slot, keys.get(x, x.origin.name)))
        self.scalars = scalars_among(scalars)
        self._sources += [
            (slots[x.number], at) for at, x in enumerate(self.scalars, -len(self.scalars))
        ]
        # A result is copied if it is a feed, is stored, or is asked for again.
        first = {slot: index for index, slot in reversed([*enumerate(results)])}
        self._results = [
            (slot, value.dtype if not value.origin.spec or first[slot] < index else None)
            for index, (slot, value) in enumerate(zip(results, draft.results, strict=True))
        ]

    def run(self, values: Any) -> list[Array]:
        """Return the results, given the values of the placeholders and variables."""
        slots, arena = self._fixed.copy(), allocate((self._arena_bytes,), BY_NAME["uint8"])
        for slot, name in self._sources:
            slots[slot] = values[name]
        for slot, shape, dtype, offset in self._made:
            slots[slot] = (
                allocate(shape, dtype)
                if offset is None
                else np.ndarray(shape, dtype, arena, offset)
            )
        plans = self.plans
        try:
            for subject, number, inputs, outputs in self._wired:  # noqa: B007
                plans[number].run_into(inputs(slots), outputs(slots))
        except OpError as error:
            reword(error, subject)
            raise
        return [slots[i] if copy is None else copied(slots[i], copy) for i, copy in self._results]

    def record(self, tape: Any, values: Any, outputs: Sequence[Any]) -> None:
        """Add what `run` does to a tape, given the places of the values and of the results."""
        slots = [*map(tape.fixed, self._fixed)]
        arena = tape.room((self._arena_bytes,), BY_NAME["uint8"])
        results = [*zip(self._results, outputs, strict=True)]
        given = {slot: y for (slot, copy), y in results if copy is None}
        for slot, name in self._sources:
            slots[slot] = values[name]
        for slot, shape, dtype, offset in self._made:
            slots[slot] = (
                given.get(slot) or tape.room(shape, dtype)
                if offset is None
                else arena._replace(offset=arena.offset + offset, shape=shape, dtype=dtype)
            )
        for _, number, inputs, made in self._wired:
            self.plans[number].record(tape, inputs(slots), made(slots))
        for (slot, copy), y in results:
            if copy is not None:
                tape.copy(slots[slot], y, copy)

    def lone_step(self, count: int) -> tuple[tuple[Array, ...], list[int], list[int]] | None:
        """If one step makes all the results and no more, return how it is wired.

        That is its constants; for each input its place among a run's `count` values and then those
        constants; and for each result its place among the outputs.
        """
        results = [slot for slot, copy in self._results if copy is None]
        if len(self.steps) != 1 or not len(results) == len(self._results) == len(self._made):
            return None
        (step,), keys = self.steps, dict(self._sources)
        fixed = [slot for slot in step.inputs if slot not in keys]
        operands = [
            keys[slot] % count if slot in keys else count + fixed.index(slot)
            for slot in step.inputs
        ]
        return (
            (*(self._fixed[slot] for slot in fixed),),
            operands,
            [*map(step.outputs.index, results)],
        )
