"""Reads an input's shape against the list that its spec gives, such as `[N, C, *rest]`.

A name that is new takes the dim in its place, and a starred one the dims in its place. Every
other item is a value, which inference compares with the shape once all names are known.
"""

import ast
from collections.abc import Container
from dataclasses import dataclass

from opreg.errors import SpecError
from opreg.shapes.expression import Expression


@dataclass(frozen=True)
class Pattern:
    """Where in a shape each new name lies, and the ranks that can match."""

    places: dict[str, int | slice]
    least_rank: int = 0
    any_longer: bool = True

    def admits(self, rank: int) -> bool:
        """Return whether a shape of this rank has a dim for every item."""
        return rank == self.least_rank or (self.any_longer and rank > self.least_rank)


def read_pattern(expression: Expression, known: Container[str], dims: Container[str]) -> Pattern:
    """Return the pattern in an input's shape, given the other names, and earlier inputs' dims."""
    if not isinstance(expression.tree, ast.List | ast.Tuple):
        return Pattern({})
    items = expression.tree.elts
    stars = [index for index, item in enumerate(items) if isinstance(item, ast.Starred)]
    places: dict[str, int | slice] = {}
    for index, item in enumerate(items):
        named = item.value if isinstance(item, ast.Starred) else item
        if not isinstance(named, ast.Name) or named.id in known or named.id in places:
            continue
        from_end = index - len(items)
        if stars == [index]:
            places[named.id] = slice(index, from_end + 1 or None)
        elif not stars or index < stars[0]:
            places[named.id] = index
        elif index > stars[-1]:
            places[named.id] = from_end
        elif named.id not in dims:
            raise SpecError(f"the place of {named.id} in {expression} is ambiguous")
    return Pattern(places, len(items) - len(stars), any_longer=bool(stars))
