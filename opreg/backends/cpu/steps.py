"""Turns a chain's links into the steps of native/runtime/chain.h, in an order that can be run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from math import prod
from typing import NamedTuple

from opreg.backends.chain import Apply, Chain, Convert, Fold, Link, Read, Total
from opreg.backends.cpu.fields import element_dtypes
from opreg.backends.cpu.tiling import Tiling, View
from opreg.base.workspace import ALIGNMENT
from opreg.dtypes import DType, arithmetic
from opreg.shapes.sizes import derived

# These restate the enums of chain.h, which a test holds them to.
Unit = IntEnum("Unit", "ONE ROW ELEMENT SEGMENT TILE_NUMBER ITEM", start=0)
Base = IntEnum("Base", "BUFFERS PARTIALS TENSORS", start=0)
When = IntEnum("When", "EACH_TILE EACH_ITEM EACH_TASK", start=0)
Action = IntEnum(
    "Action",
    "LOOP FIND GATHER GATHER_BAND CONVERT SPREAD FOLD_ROWS FOLD_TILE AVERAGE_ROWS CLEAR ADD_UP",
    start=0,
)
# As `opreg_fold_kind`.
FOLDS = {"sum": 0, "mean": 0, "max": 1, "min": 2}

_BAND_BYTES = 512 * 1024


@dataclass(eq=False)
class Slot:
    """A tile of one value, with an element for each `unit`. It is `fixed` if all tiles are alike.

    Outside the buffers it has an offset in bytes, and advances by `stride` elements with some unit.
    """

    dtype: DType
    unit: Unit
    fixed: bool = False
    base: int = Base.BUFFERS
    offset: int = 0
    advances: Unit = Unit.ONE
    stride: int = 1
    # The elements that its buffer holds, if that is not a tile's worth.
    room: int | None = None


@dataclass(eq=False)
class Step:
    """An operand may have fewer elements than the step's unit asks for, until that is settled."""

    action: Action
    unit: Unit
    dtype: DType
    operands: list[Slot]
    results: list[Slot]
    when: When = When.EACH_TILE
    detail: int = 0
    pieces: int = 1
    view: View | None = None
    applies: Apply | None = None


class Finish(NamedTuple):
    """As `opreg_total`."""

    partials: Slot
    shape: tuple[int, ...]
    axes: tuple[int, ...]
    kind: int
    output: int
    divisor: int


def totals_down_rows(link: Link) -> bool:
    """Return whether it is a Total that keeps the last axis."""
    last = [k for k, n in enumerate(link.shape) if n != 1][-1:] if isinstance(link, Total) else []
    return isinstance(link, Total) and not {*last} <= {*link.axes}


class Steps:
    """The steps of a chain that has this many inputs, each after those that it needs.

    The first ones copy the tile of each read that is to be put `aside`.
    """

    def __init__(
        self,
        chain: Chain,
        inputs: int,
        views: Mapping[Link, View],
        tiles: Tiling,
        aside: Sequence[Read],
    ):
        self._views, self._tiles = views, tiles
        self._slots: dict[Link, Slot] = {}
        self._converted: dict[tuple[Slot, DType], Slot] = {}
        self.steps: list[Step] = []
        self.finishes: list[Finish] = []
        self.partial_bytes = 0
        for read in aside:
            source = Slot(read.dtype, Unit.ONE, False, Base.TENSORS + read.index)
            step = self._add(Action.GATHER, read.dtype, Unit.ELEMENT, source)
            step.view, self._slots[read] = views[read], step.results[0]
        for index, (link, y) in enumerate(zip(chain.links, chain.outputs, strict=True)):
            if isinstance(link, Total):
                self._total(link, index)
            else:
                unit = Unit.ELEMENT if y.size == chain.size else Unit.ROW
                self._store(self._slot(link), unit, Base.TENSORS + inputs + index)

    def _add(self, action: Action, dtype: DType, unit: Unit, *operands: Slot) -> Step:
        fixed = all(x.fixed for x in operands)
        when = When.EACH_TASK if fixed else When.EACH_TILE
        self.steps.append(Step(action, unit, dtype, [*operands], [Slot(dtype, unit, fixed)], when))
        return self.steps[-1]

    def _slot(self, link: Link) -> Slot:
        if link not in self._slots:
            match link:
                case Read():
                    slot = self._read(link)
                case Convert():
                    slot = self._slot(link.operand)
                case Apply():
                    slot = self._apply(link)
                case Fold():
                    action = Action.AVERAGE_ROWS if link.kind == "mean" else Action.FOLD_ROWS
                    slot = self._fold(action, link, Unit.ROW)
            self._slots[link] = self._convert(slot, link.dtype)
        return self._slots[link]

    def _convert(self, slot: Slot, dtype: DType) -> Slot:
        if slot.dtype != dtype and (slot, dtype) not in self._converted:
            step = self._add(Action.CONVERT, dtype, slot.unit, slot)
            self._converted[slot, dtype] = step.results[0]
        return self._converted.get((slot, dtype), slot)

    def _read(self, read: Read) -> Slot:
        view, tiles, dtype = self._views[read], self._tiles, read.dtype
        source = Slot(
            dtype, Unit.ONE, True, Base.TENSORS + read.index, view.offset * dtype.itemsize
        )
        if not any(view.strides):
            return source
        by_rows = view if read.per_row else view.by_rows(tiles.length)
        view, unit = (by_rows, Unit.ROW) if by_rows else (view, Unit.ELEMENT)
        if view.strides == (1,):
            return Slot(dtype, unit, False, source.base, source.offset, unit)
        in_one_piece = view.strides[-1] == 1 and view.shape[-1] % tiles.length == 0
        found = tiles.height == 1 and (by_rows or in_one_piece)
        step = self._add(Action.FIND if found else Action.GATHER, dtype, unit, source)
        step.view, (slot,) = view, step.results
        slot.room = 0 if found else None
        if by_rows or not view.period or tiles.length % view.period or tiles.segments > 1:
            step.when, slot.fixed = When.EACH_TILE, False
        in_order = tiles.span == tiles.height or tiles.segments == 1
        if view.is_transposed and not (by_rows or slot.fixed) and in_order:
            step.action, slot.room = Action.GATHER_BAND, 0
            most = derived(max, _BAND_BYTES // dtype.itemsize, tiles.height * tiles.width)
            step.detail = derived(min, most, tiles.rows * tiles.length)
            # It is `fixed` so that it lasts from one tile to the next.
            step.results.append(Slot(dtype, unit, True, room=step.detail + ALIGNMENT))
        return slot

    def _apply(self, link: Apply) -> Slot:
        *wanted, result = element_dtypes(link.resolved, link.kernel)
        operands = [
            self._convert(self._convert(self._slot(x), link.resolved.converted_dtype(at)), dtype)
            for at, (x, dtype) in enumerate(zip(link.operands, wanted, strict=True))
        ]
        step = self._add(Action.LOOP, result, max(x.unit for x in operands), *operands)
        step.applies = link
        return step.results[0]

    def _fold(self, action: Action, link: Fold | Total, unit: Unit) -> Slot:
        dtype = arithmetic(link.dtype)
        operand, result = self._convert(self._slot(link.operand), dtype), Slot(dtype, unit)
        step = Step(action, Unit.ELEMENT, dtype, [operand], [result], detail=FOLDS[link.kind])
        self.steps.append(step)
        return result

    def _total(self, total: Total, output: int) -> None:
        tiles, count = self._tiles, prod(total.shape[k] for k in total.axes)
        shape: tuple[int, ...]
        pieces = 1
        if totals_down_rows(total):
            action, advances = Action.ADD_UP, Unit.ITEM
            kept = prod(total.shape) // count
            shape = -(-tiles.rows // tiles.span) * tiles.height * tiles.length // kept, kept
            axes = [0]
        elif count == prod(total.shape):
            action, advances = Action.FOLD_TILE, Unit.TILE_NUMBER
            shape, axes = (-(-tiles.rows // tiles.height) * tiles.segments,), [0]
        else:
            action, advances = Action.FOLD_ROWS, Unit.SEGMENT
            rank = max(k + 1 for k, n in enumerate(total.shape) if n != 1 and k not in total.axes)
            pieces = tiles.length // prod(total.shape[rank:])
            shape = (*total.shape[:rank], tiles.segments)
            axes = [*(k for k in total.axes if k < rank), rank]
        slot = self._fold(action, total, Unit.ELEMENT)
        self.steps[-1].pieces = slot.stride = pieces
        slot.base, slot.offset, slot.advances = Base.PARTIALS, self.partial_bytes, advances
        self.partial_bytes += -(-prod(shape) * slot.dtype.itemsize // ALIGNMENT) * ALIGNMENT
        if action is Action.ADD_UP:
            clear = Step(
                Action.CLEAR, Unit.ONE, slot.dtype, [], [slot], When.EACH_ITEM, tiles.height
            )
            self.steps.insert(0, clear)
        divisor = count * (total.kind == "mean")
        self.finishes.append(Finish(slot, shape, (*axes,), FOLDS[total.kind], output, divisor))

    def _store(self, slot: Slot, unit: Unit, base: int) -> None:
        """Have the step that makes a value write it to its output, or else add one that copies."""
        if slot.base != Base.BUFFERS or slot.fixed or slot.unit != unit or slot.room == 0:
            action = Action.CONVERT if slot.unit == unit else Action.SPREAD
            self.steps.append(Step(action, unit, slot.dtype, [slot], [Slot(slot.dtype, unit)]))
            (slot,) = self.steps[-1].results
        slot.base, slot.advances = base, unit
