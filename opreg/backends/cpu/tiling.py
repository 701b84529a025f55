"""Where a chain's inputs lie in memory, and how its elements are cut into tiles."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

from opreg.backends.chain import Chain, Move, Read, Sizes
from opreg.dtypes import Array
from opreg.shapes.sizes import derived

# The bytes of one value in a tile. Several of those must stay in the L1 cache together.
TILE_BYTES = 4096
# From this many bytes, a row that lies in one piece is better read there than gathered.
_LONG_ROW_BYTES = 1024
# A tile is a multiple of this many elements where it can be, so that a loop has none left over.
_ROUND = 32
# Sums down the rows keep a tile of partial totals for each item. More tiles in an item make fewer
# of those, but longer runs of additions and less to share among threads.
_LEAST_TILES, _MOST_TILES, _ITEMS_WANTED = 8, 64, 16


class View(NamedTuple):
    """A sequence of elements. The strides and the offset count in those."""

    shape: Sizes
    strides: Sizes
    offset: int = 0

    @classmethod
    def dense(cls, shape: Sizes, offset: int = 0) -> Self:
        """Return a row-major view."""
        return cls(shape, tuple([math.prod(shape[k + 1 :]) for k in range(len(shape))]), offset)

    def moved(self, move: Move) -> "View | None":
        """Return the view after a move, or None if that takes a copy."""
        if move.steps:
            offset = sum(n * stride for n, stride in zip(move.starts, self.strides, strict=True))
            strides = (n * stride for n, stride in zip(move.steps, self.strides, strict=True))
            return View(move.shape, tuple(strides), self.offset + offset)
        runs, found = [*zip(*self.merged()[:2], strict=True)], []
        size, stride = runs.pop()
        for n in reversed(move.shape):
            if size == 1 and runs:
                size, stride = runs.pop()
            if size % n:
                return None
            found.append(stride)
            size, stride = size // n, stride * n
        return View(move.shape, tuple(found[::-1]), self.offset)

    def stretched(self, shape: Sizes) -> "View":
        """Return the view broadcast to a shape."""
        own = [0 if n == 1 else step for n, step in zip(self.shape, self.strides, strict=True)]
        return View(shape, (0,) * (len(shape) - len(own)) + tuple(own), self.offset)

    def merged(self) -> "View":
        """Return the same sequence in as few axes as can describe it, and at least one."""
        shape: list[int] = []
        strides: list[int] = []
        for n, stride in zip(self.shape, self.strides, strict=True):
            if n != 1 and shape and strides[-1] == n * stride:
                shape[-1], strides[-1] = shape[-1] * n, stride
            elif n != 1:
                shape.append(n)
                strides.append(stride)
        return View(tuple(shape) or (1,), tuple(strides) or (0,), self.offset)

    def by_rows(self, length: int) -> "View | None":
        """Return a merged view's one value for each row, if it has only one."""
        if self.strides[-1] or self.shape[-1] % length:
            return None
        return self._replace(shape=(*self.shape[:-1], self.shape[-1] // length)).merged()

    @property
    def period(self) -> int:
        """After how many elements a merged view starts over; 0 if it does not."""
        return 0 if self.strides[0] else math.prod(self.shape[1:])

    @property
    def is_transposed(self) -> bool:
        """Whether a merged view's neighbours in memory are far apart in its sequence."""
        return abs(self.strides[-1]) > 1 and 1 in self.strides


def view_of(read: Read, shape: Sizes, array: Array | None) -> View | None:
    """Return a read's merged view of an array or its row-major copy; None if it needs that copy."""
    view: View | None
    if array is None or array.flags.c_contiguous:
        if not read.moves and shape == read.shape:
            return View((size := math.prod(shape),), (int(size > 1),))
        view = View.dense(shape)
    elif any(step % array.itemsize for step in array.strides):
        return None
    else:
        view = View(shape, tuple([step // array.itemsize for step in array.strides]))
    for move in read.moves:
        view = view and view.moved(move)
    return view and view.stretched(read.shape).merged()


class Tiling(NamedTuple):
    """As in `opreg_chain`."""

    rows: int
    length: int
    height: int
    width: int
    span: int

    @property
    def segments(self) -> int:
        """The number of tiles along a row."""
        return -(-self.length // self.width)


def tiling_of(chain: Chain, views: Sequence[View], itemsize: int, adds_up: bool) -> Tiling:
    """Return tiles that suit these views of the elements, whose widest have this size."""
    tile, long_row = TILE_BYTES // max(itemsize, 2), _LONG_ROW_BYTES // itemsize
    stepped = [view for view in views if len(view.shape) > 1]
    length = chain.length or _row_length(stepped, tile, long_row) or chain.size
    rows = chain.size // length
    # The steps on a tile's few totals take as long as on many, so folded tiles are larger.
    height = derived(min, rows, derived(max, 1, tile * (1 + chain.is_folded) // length))
    in_pieces = any(not view.period or length % view.period for view in stepped)
    if in_pieces and length >= long_row and not chain.is_folded:
        height = 1
    height = derived(_rounded, height, rows)
    width = length
    if length > 2 * tile and not chain.is_folded:
        width = _ceil(_ceil(length, _ceil(length, tile)), _ROUND) * _ROUND
    tiles = _ceil(rows, height) * _ceil(length, width)
    return Tiling(
        rows, length, height, width, height * (derived(_per_item, tiles) if adds_up else 1)
    )


def _rounded(height: int, rows: int) -> int:
    return height - height % _ROUND if _ROUND < height < rows else height


def _per_item(tiles: int) -> int:
    return min(max(tiles // _ITEMS_WANTED, _LEAST_TILES), _MOST_TILES)


def _row_length(views: Sequence[View], tile: int, long_row: int) -> int:
    """Return a length along which every view is in one piece, or else some start over; or 0."""
    if (piece := derived(math.gcd, *(view.shape[-1] for view in views))) >= long_row:
        return piece  # type: ignore[no-any-return]
    length = 1
    for view in views:
        if view.period and (common := derived(math.lcm, length, view.period)) <= 2 * tile:
            length = common
    return length if length > 1 else 0


def _ceil(a: int, b: int) -> int:
    return -(-a // b)
