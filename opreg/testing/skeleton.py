"""Draws the ranks of a call's inputs, and which of their dims are the same."""

from functools import cache
from typing import Any

from hypothesis import strategies as st

from opreg.spec.binding import input_at
from opreg.spec.model import OpSpec


class Skeleton:
    """The inputs' shapes, as places in a list of sizes that is drawn later. None stands for 1."""

    def __init__(self, draw: st.DrawFn, spec: OpSpec, count: int, named: dict[str, Any]) -> None:
        self.places = 0
        # The dims that input shapes name: a place, or a tuple of them for a starred name.
        self.dims: dict[str, Any] = {}
        # By position, the inputs whose shape the spec leaves open. They all broadcast to `common`.
        self.free_shapes: dict[int, tuple[int | None, ...]] = {}
        any_open = not all(declared.shape for declared in spec.inputs)
        self.common = self._new(draw(st.integers(0, 5)) if any_open else 0)
        self.first_rank = 0
        run = st.sampled_from([0, 1, 2, 3, 1, 2])
        for index in range(count):
            declared = input_at(spec, index)
            by_case = declared.shape if isinstance(declared.shape, dict) else None
            case = named[str(spec.switch_of(by_case))] if by_case else None
            pattern = spec.names.patterns.get((declared.name, case))
            if pattern is None:
                self.free_shapes[index] = draw(_broadcastable(self.common))
            for name, place in pattern.places.items() if pattern else ():
                if name not in self.dims:
                    starred = isinstance(place, slice)
                    self.dims[name] = self._new(draw(run)) if starred else self._new(1)[0]
                    if starred:
                        # Two runs of dims, such as an image's and a kernel's, tend to match.
                        run = st.sampled_from([len(self.dims[name])] * 12 + [0, 1, 2, 3])
            if not index:
                spread = sum(len(dim) for dim in self.dims.values() if isinstance(dim, tuple))
                self.first_rank = (
                    pattern.least_rank + spread if pattern else len(self.free_shapes[0])
                )

    def _new(self, count: int) -> tuple[int, ...]:
        self.places += count
        return tuple(range(self.places - count, self.places))


@cache
def _broadcastable(base: tuple[int, ...]) -> st.SearchStrategy[tuple[int | None, ...]]:
    with_ones = st.tuples(*(st.sampled_from([place, None]) for place in base))
    shorter = st.builds(lambda shape, cut: shape[cut:], with_ones, st.integers(0, len(base)))
    return st.booleans().flatmap(
        lambda stretched: with_ones | shorter if stretched else st.just(base)
    )
