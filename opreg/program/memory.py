"""Places a program's intermediates in one arena, where those never alive together may overlap."""

from bisect import bisect_left, insort
from typing import Any, NamedTuple

from opreg.base.workspace import ALIGNMENT
from opreg.program.call import Call
from opreg.program.rewriting import Draft
from opreg.shapes.sizes import derived, likely
from opreg.spec.tracer import Value


class Placement(NamedTuple):
    """The calls that have to run, each intermediate's offset, and the arena's size."""

    calls: list[Call]
    offsets: dict[Value, int]
    size: int


def place_buffers(draft: Draft) -> Placement:
    """Return the placement. A reshaped intermediate shares its buffer, and takes no call."""
    results, calls = set(draft.results), []
    owners: dict[Value, Value] = {}
    lives: dict[Value, list[int]] = {}
    for time, call in enumerate(draft.calls):
        for x in call.data_reads():
            if x in owners:
                lives[owners[x]][1] = time
        if call.is_view() and call.inputs[0] in owners and call.outputs[0] not in results:
            owners[call.outputs[0]] = owners[call.reads()[0]]
            continue
        calls.append(call)
        for y in set(call.outputs) - results:
            owners[y], lives[y] = y, [time, time]
    starts, size = _stretched(_place(lives))
    return Placement(calls, {value: starts[owner] for value, owner in owners.items()}, size)


def _bytes_of(value: Value) -> int:
    return derived(max, 1, -(-value.size * value.dtype.itemsize // ALIGNMENT)) * ALIGNMENT  # type: ignore[no-any-return]


def _place(lives: dict[Value, list[int]]) -> dict[Value, int]:
    """Going through the run, put each buffer in the smallest gap that holds it."""
    events = [(first, False, value) for value, (first, _) in lives.items()]
    events += [(last, True, value) for value, (_, last) in lives.items()]
    starts: dict[Value, int] = {}
    gaps = _Gaps()
    for _, dies, value in sorted(events, key=lambda event: event[:2]):
        length = likely(_bytes_of(value))
        if dies:
            gaps.give(starts[value], starts[value] + length)
        else:
            starts[value] = gaps.take(length)
    return starts


def _stretched(starts: dict[Value, int]) -> tuple[dict[Value, int], int]:
    """Return offsets and a size that hold for any sizes: what lay below a buffer stays below it."""
    ending: dict[int, dict[str, tuple[int, int]]] = {start: {} for start in (0, *starts.values())}
    for value, start in starts.items():
        length = _bytes_of(value)
        ending.setdefault(start + likely(length), {})[repr((start, length))] = start, length
    moved: dict[Any, Any] = {}
    top = 0
    for address in sorted(ending):
        ends = (moved[start] + length for start, length in ending[address].values())
        moved[address] = top = derived(max, top, top, *ends)
    return {value: moved[start] for value, start in starts.items()}, top


class _Gaps:
    """The free stretches of an endless arena."""

    def __init__(self) -> None:
        self._by_length: list[tuple[int, int]] = []
        self._ends: dict[int, int] = {}
        self._starts: dict[int, int] = {}
        self.give(0, 2**128)

    def give(self, start: int, end: int) -> None:
        if start in self._starts:
            start, _ = self._remove(self._starts[start])
        if end in self._ends:
            _, end = self._remove(end)
        self._ends[start], self._starts[end] = end, start
        insort(self._by_length, (end - start, start))

    def take(self, length: int) -> int:
        start, end = self._remove(self._by_length[bisect_left(self._by_length, (length, 0))][1])
        if start + length < end:
            self.give(start + length, end)
        return start

    def _remove(self, start: int) -> tuple[int, int]:
        end = self._ends.pop(start)
        del self._starts[end], self._by_length[bisect_left(self._by_length, (end - start, start))]
        return start, end
