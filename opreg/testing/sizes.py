"""Finds input shapes that an op accepts, from nothing but its spec and some drawn sizes."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from opreg.dtypes import DType
from opreg.errors import DTypeError, ShapeError
from opreg.shapes.dims import collecting_constraints
from opreg.shapes.tensor_type import Tensor
from opreg.spec.binding import Arguments, input_at
from opreg.spec.model import OpSpec
from opreg.spec.resolution import REFUSALS, Resolved, apply_rules
from opreg.spec.scope import Scope
from opreg.testing.skeleton import Skeleton


@dataclass(frozen=True)
class Draft:
    """A call whose sizes are still open."""

    spec: OpSpec
    dtypes: Sequence[DType | None]
    arguments: Arguments
    skeleton: Skeleton

    def settle(self, sizes: Sequence[int], max_size: int) -> Resolved | None:
        """Return the valid call whose sizes are nearest to these, if there is one nearby."""
        refusals: dict[tuple[int, ...], str] = {}
        for candidate in _nearby(tuple(sizes), _factors(self.arguments), refusals):
            try:
                resolved = apply_rules(Scope(self.spec, self.arguments), self._tensors(candidate))
            except DTypeError:
                break
            except REFUSALS as error:
                refusals[candidate] = str(error)
            else:
                return resolved if _largest(resolved) <= max_size else None
        return None

    def _tensors(self, sizes: Sequence[int]) -> list[Tensor | None]:
        def at(place: Any) -> Any:
            if isinstance(place, tuple):
                return tuple(map(at, place))
            return 1 if place is None else sizes[place]

        scope = Scope(self.spec, self.arguments)
        scope.values_so_far.update({name: at(place) for name, place in self.skeleton.dims.items()})
        variables = {input_at(self.spec, i).type: d for i, d in enumerate(self.dtypes) if d}
        scope.values_so_far.update({v: variables[v] for v in self.spec.types if v in variables})
        tensors: list[Tensor | None] = []
        for index, dtype in enumerate(self.dtypes):
            declared = input_at(self.spec, index)
            if dtype is None:
                tensors.append(None)
            elif declared.shape and index not in self.skeleton.free_shapes:
                with collecting_constraints():
                    shape = scope.evaluate(scope.case(declared.shape)[1])
                if min(shape, default=0) < 0:
                    raise ShapeError("a size is negative")
                tensors.append(Tensor(shape, dtype))
            else:
                tensors.append(Tensor(at(self.skeleton.free_shapes[index]), dtype))
            scope.values_so_far[declared.name] = tensors[-1]
        return tensors


def _largest(resolved: Resolved) -> int:
    """Return the size of the call's largest tensor, not counting its empty axes."""
    tensors = filter(None, (*resolved.inputs, *resolved.outputs))
    return max(math.prod(n for n in tensor.shape if type(n) is int and n) for tensor in tensors)


def _factors(arguments: Arguments) -> list[int]:
    """Return what a size may have to be a multiple of."""
    lists = (value if isinstance(value, tuple) else [value] for value in arguments.values())
    factors = {2, *(n for items in lists for n in items if type(n) is int and 1 < n <= 32)}
    return sorted(factors | {n * n for n in factors})


def _nearby(
    sizes: tuple[int, ...], factors: Sequence[int], refusals: Mapping[tuple[int, ...], str]
) -> Iterator[tuple[int, ...]]:
    """Yield the sizes, then changes to one, two or all of them that may meet a requirement.

    The caller notes why each was refused. Two are changed at once only if each, changed alone, made
    a difference to that.
    """
    # Each change is a factor, and a step that is added after it.
    changes = [(factor, 0) for factor in factors] + [(1, step) for step in (1, 2, 4, 9)]
    changes += [(0, size) for size in dict.fromkeys([*sizes, 1, 2, 3, 4])]

    def changed(*chosen: int) -> Iterable[tuple[int, ...]]:
        for factor, step in changes:
            yield tuple(n * factor + step if i in chosen else n for i, n in enumerate(sizes))

    def untried(groups: Iterable[Iterable[int]]) -> Iterator[tuple[int, ...]]:
        return (new for group in groups for new in changed(*group) if new not in refusals)

    yield sizes
    places = range(len(sizes))
    yield from untried(combinations(places, 1))
    telling = [at for at in places if any(refusals[new] != refusals[sizes] for new in changed(at))]
    yield from untried([*combinations(telling, 2), places])
