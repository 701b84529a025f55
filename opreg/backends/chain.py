"""Work that is done element by element and row by row, as one piece that a back end can fuse."""

from dataclasses import dataclass
from math import prod
from typing import Any, Literal, NamedTuple, TypeAlias

from opreg.dtypes import DType
from opreg.errors import SpecError
from opreg.shapes.dims import show_shape
from opreg.shapes.functions import broadcasts_to
from opreg.shapes.tensor_type import Tensor
from opreg.spec.binding import input_name
from opreg.spec.kernel import Kernel
from opreg.spec.resolution import Resolved

Sizes: TypeAlias = tuple[int, ...]
Reduction: TypeAlias = Literal["sum", "mean", "max", "min"]


class Move(NamedTuple):
    """A change of shape; or with a first cell and a step for each axis, a slice."""

    shape: Sizes
    starts: Sizes = ()
    steps: Sizes = ()


@dataclass(eq=False)
class Link:
    """A value for each of the chain's elements, or for each of its rows."""

    dtype: DType


@dataclass(eq=False)
class Read(Link):
    """An input, moved and then broadcast to a shape that has the chain's elements or rows."""

    index: int
    shape: Sizes
    per_row: bool = False
    moves: tuple[Move, ...] = ()


@dataclass(eq=False)
class Convert(Link):
    """Another link in this dtype, as `cast` gives it."""

    operand: Link


@dataclass(eq=False)
class Apply(Link):
    """A call of an element kernel."""

    resolved: Resolved
    kernel: Kernel
    operands: tuple[Link, ...]


@dataclass(eq=False)
class Fold(Link):
    """A reduction of each row, which other links may read."""

    kind: Reduction
    operand: Link


@dataclass(eq=False)
class Total(Link):
    """A reduction that is known only at the end, and so can only be an output.

    Its axes are all of them. Or else the last ones, which it keeps or does not, divide a row; and
    if it keeps them, it is a sum or mean of all the others.
    """

    kind: Reduction
    operand: Link
    shape: Sizes
    axes: Sizes


class Chain(NamedTuple):
    """So many elements, in rows of some length if that is not 0, and what is made of them."""

    size: int
    length: int
    # Whether no row may be cut, as for a Fold.
    is_folded: bool
    links: tuple[Link, ...]
    outputs: tuple[Tensor, ...]

    def key(self) -> tuple[Any, ...]:
        """Return what is equal for chains that do the same with the same resolved calls."""
        numbers: dict[Link, int] = {}
        rows: list[Any] = [repr((self[:3], [y.shape for y in self.outputs]))]

        def described(part: Any) -> Any:
            if isinstance(part, Link):
                if part not in numbers:
                    rows.append((type(part), *map(described, vars(part).values())))
                    numbers[part] = len(rows)
                return numbers[part]
            if isinstance(part, tuple):
                return tuple(map(described, part))
            return (
                id(part)
                if isinstance(part, Resolved | Kernel)
                else repr(part)
                if isinstance(part, int)
                else part
            )

        return described(self.links), *rows


def chain_of(resolved: Resolved, kernel: Kernel) -> Chain:
    """Return the chain that is one call of an element kernel."""
    y, reads = resolved.outputs[0], []
    assert y is not None
    for index, x in enumerate(resolved.inputs):
        assert x is not None
        if not broadcasts_to(x.shape, y.shape):
            raise SpecError(
                f"an element kernel needs {input_name(resolved.spec, index)}, {x}, to broadcast to"
                f" the output's shape, {show_shape(y.shape)}"
            )
        reads.append(Read(x.dtype, index, y.shape))
    return Chain(prod(y.shape), 0, False, (Apply(y.dtype, resolved, kernel, tuple(reads)),), (y,))
