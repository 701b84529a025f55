"""Finds input shapes that an op accepts, from nothing but its spec and some drawn sizes."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from opreg.dtypes import DType
from opreg.errors import ArgumentError, DTypeError, ShapeError
from opreg.shapes.dims import collecting_constraints
from opreg.shapes.tensor_type import Tensor
from opreg.spec.binding import Arguments, input_at
from opreg.spec.dtype_rules import resolve_dtypes
from opreg.spec.model import OpSpec
from opreg.spec.resolution import Resolved, resolve
from opreg.spec.scope import Scope
from opreg.testing.skeleton import Skeleton

REFUSALS = (ArgumentError, DTypeError, ShapeError)


@dataclass(frozen=True)
class Draft:
    """A call whose sizes are still open."""

    spec: OpSpec
    dtypes: Sequence[DType | None]
    arguments: Arguments
    skeleton: Skeleton

    def settle(self, sizes: Sequence[int], max_size: int) -> Resolved | None:
        """Return the valid call whose sizes are nearest to these, if there is one nearby."""
        factors = {2, *(n for n in _integers(self.arguments) if 1 < n <= 32)}
        for candidate in _nearby(list(sizes), sorted(factors | {n * n for n in factors})):
            with suppress(*REFUSALS):
                resolved = resolve(self.spec, self._tensors(candidate), self.arguments)
                return resolved if _largest(resolved) <= max_size else None
        return None

    def _tensors(self, sizes: Sequence[int]) -> list[Tensor | None]:
        def at(place: Any) -> Any:
            if isinstance(place, tuple):
                return tuple(map(at, place))
            return 1 if place is None else sizes[place]

        scope = Scope(self.spec, self.arguments)
        scope.values_so_far.update({name: at(place) for name, place in self.skeleton.dims.items()})
        resolve_dtypes(scope, self.dtypes)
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
    """Return the size of the call's _largest tensor, not counting its empty axes."""
    tensors = filter(None, (*resolved.inputs, *resolved.outputs))
    return max(math.prod(filter(None, tensor.shape)) for tensor in tensors)


def _integers(arguments: Arguments) -> Iterator[int]:
    for value in arguments.values():
        yield from (n for n in (value if isinstance(value, tuple) else [value]) if type(n) is int)


def _nearby(sizes: list[int], factors: Sequence[int]) -> Iterator[list[int]]:
    """Yield the sizes, then changes to one, two or all of them that may meet a requirement."""
    yield sizes
    everything = range(len(sizes))
    # Each change is a factor, and a step that is added after it.
    changes = [(factor, 0) for factor in factors] + [(1, step) for step in (1, 2, 4, 9)]
    changes += [(0, size) for size in dict.fromkeys([*sizes, 1, 2, 3, 4])]
    for chosen in (*combinations(everything, 1), *combinations(everything, 2), everything):
        for factor, step in changes:
            yield [n * factor + step if index in chosen else n for index, n in enumerate(sizes)]
