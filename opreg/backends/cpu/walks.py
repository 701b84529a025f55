"""Plans that run a chain, by way of native/runtime/walk.c."""

import math
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import cache, partial
from typing import Any

from opreg.backends.chain import Apply, Chain, Convert, Link, Read, Total, chain_of
from opreg.backends.cpu.fields import elem_of, pack
from opreg.backends.cpu.library import kernel_function, walk_function
from opreg.backends.cpu.loops import can_fault, takes_single
from opreg.backends.cpu.merging import Loop, is_single, merge
from opreg.backends.cpu.native import native
from opreg.backends.cpu.plans import NativePlan
from opreg.backends.cpu.staging import ByNumPy, StagedPlan
from opreg.backends.cpu.steps import Action, Base, Slot, Step, Steps, Unit, When, totals_down_rows
from opreg.backends.cpu.tiling import Tiling, View, tiling_of, view_of
from opreg.backends.interface import Arrays, Backend, Plan
from opreg.backends.key import Layout
from opreg.base.workspace import ALIGNMENT
from opreg.dtypes import CODES, Array, DType, arithmetic, as_dtype
from opreg.shapes.sizes import derived
from opreg.shapes.templates import later, separately
from opreg.shapes.tensor_type import Tensor
from opreg.spec.resolution import Resolved


def plan_chain(resolved: Resolved, chain: Chain, inputs: Arrays, overwrites: bool = False) -> Plan:
    """Return a plan that copies only those inputs that cannot be read where they lie."""
    links = _links(chain)
    copied = {
        link.index: ByNumPy(link.dtype)
        for link in links
        if isinstance(link, Read)
        and (not (x := inputs[link.index]).dtype.isnative or not view_of(link, x.shape, x))
    }
    plan = ChainPlan(resolved, chain, links, inputs, copied, overwrites)
    return StagedPlan(plan, copied) if copied else plan


def plan_copy(resolved: Resolved, x: Any, *dtypes: DType) -> Any:
    """Return a plan that makes a row-major copy of an array, by way of these dtypes."""
    link: Link = Read(as_dtype(x.dtype), 0, x.shape)
    for dtype in dtypes:
        link = Convert(dtype, link)
    y = Tensor(x.shape, link.dtype)
    return plan_chain(resolved, Chain(math.prod(x.shape), 0, False, (link,), (y,)), (x,))


ELEMENTS = Backend(
    lambda kernel: kernel.is_element,
    lambda resolved, kernel, inputs: plan_chain(resolved, chain_of(resolved, kernel), inputs),
    plan_chain,
    lambda resolved, kernel: not can_fault(kernel, elem_of(resolved, kernel)),
)


def _links(chain: Chain) -> list[Link]:
    links = [*dict.fromkeys(chain.links)]
    for link in links:
        operands = link.operands if isinstance(link, Apply) else [getattr(link, "operand", link)]
        links += [x for x in dict.fromkeys(operands) if x not in links]
    return links


class ChainPlan(NativePlan):
    """`resolved` is the chain's last call.

    If it `overwrites`, it first copies aside the tile of each input that an output could be.
    """

    def __init__(
        self,
        resolved: Resolved,
        chain: Chain,
        links: Sequence[Link],
        inputs: Arrays,
        copied: Container[int],
        overwrites: bool,
    ) -> None:
        super().__init__(resolved, [(y.shape, y.dtype) for y in chain.outputs])
        # Those of a copy, or of several ops, have only numbers for names.
        if resolved.found or chain.outputs != resolved.outputs:
            self._named = {str(index): y for index, y in enumerate(chain.outputs)}
        self._can_fault = any(
            isinstance(x, Apply) and can_fault(x.kernel, elem_of(x.resolved, x.kernel))
            for x in links
        )
        layouts = [None if at in copied else x for at, x in enumerate(inputs)]
        described = [
            self._describe(Tensor(x.shape, as_dtype(x.dtype)), layout)
            for x, layout in zip(inputs, layouts, strict=True)
        ]
        pairs = _could_be(chain, links, inputs)
        # One output is written by a tile's last step, when its elements have all been read.
        is_safe = overwrites or len(chain.links) == 1
        self._overwriting: Any = None
        if pairs and not is_safe:
            again = partial(plan_chain, resolved, chain, tuple(map(Layout.of, inputs)), True)
            self._overwriting = later(cache, separately(again))
        self._integers: list[Any] = [0]
        self._reals: list[Any] = []
        # With nothing to write it is never launched.
        if chain.size:
            aside = {x for _, x in pairs if overwrites}
            laid_out = self._lay_out(chain, links, inputs, layouts, aside)
            self._integers[0] = later(_address, laid_out)
        self._prepare(
            walk_function(),
            described,
            [self._describe(y) for y in chain.outputs],
            self._integers,
            self._reals,
            pairs if is_safe else (),
        )

    def run_into(self, inputs: Arrays, outputs: Arrays) -> Arrays:
        """Write the outputs to the arrays given, none of which a fault leaves half written."""
        return (Plan if self._can_fault else NativePlan).run_into(self, inputs, outputs)

    def _run_into_unfit(self, inputs: Arrays, outputs: Arrays) -> Arrays:
        arrays = self.arrays_among(inputs)
        if not self._overwriting or not any(x is y for x in arrays for y in outputs):
            return super()._run_into_unfit(inputs, outputs)
        plan: Plan = self._overwriting()
        return plan.run_into(inputs, outputs)

    def _lay_out(
        self,
        chain: Chain,
        links: Sequence[Link],
        inputs: Arrays,
        layouts: Sequence[Array | None],
        aside: Container[int],
    ) -> Any:
        reads = [link for link in links if isinstance(link, Read)]
        views: Any = {x: view_of(x, inputs[x.index].shape, layouts[x.index]) for x in reads}
        # The tiles set the order of a total's additions, which must not depend on the strides.
        shaping = views
        if any(isinstance(link, Total) for link in chain.links):
            shaping = {x: view_of(x, inputs[x.index].shape, None) for x in reads}
        tiles = tiling_of(
            chain,
            [view for x in reads if not x.per_row and (view := shaping[x])],
            max(arithmetic(link.dtype).itemsize for link in links),
            any(map(totals_down_rows, chain.links)),
        )
        made = Steps(chain, len(inputs), views, tiles, [x for x in reads if x.index in aside])
        steps, loops = merge(made.steps, chain.size, tiles.height)
        steps = [*_with_spreads(steps, loops, tiles.height)]
        slots = {x: 0 for step in steps for x in (*step.operands, *step.results)}
        numbers = {slot: number for number, slot in enumerate(slots)}
        buffer_bytes = _place_buffers(steps, tiles)
        totals = [
            {"partials": _view(View.dense(f.shape), f.partials), "offset": f.partials.offset}
            | {"output": f.output, "divisor": f.divisor, "kind": f.kind}
            | {"axes": sum(1 << axis for axis in f.axes)}
            for f in made.finishes
        ]
        # Each step on elements is about as much work as moving one more of them.
        moved = 2 + sum(step.unit is Unit.ELEMENT for step in made.steps)
        width = max(slot.dtype.itemsize for slot in slots)
        cost = derived(min, tiles.span, tiles.rows) * tiles.width * moved * width
        counts = cost, buffer_bytes, made.partial_bytes, len(slots), len(steps), len(totals)
        lists = (
            self._new(
                "opreg_slot[]",
                [(x.base, x.advances, x.offset, x.stride * x.dtype.itemsize) for x in slots],
            ),
            self._new("opreg_step[]", [self._step(step, numbers, loops) for step in steps]),
            self._new("opreg_total[]", totals),
        )
        return self._new("opreg_chain *", (*tiles, *counts, *lists))

    def _step(self, step: Step, numbers: dict[Slot, int], loops: dict[Step, Loop]) -> list[Any]:
        slots, null = [numbers[x] for x in (*step.operands, *step.results)], native().ffi.NULL
        detail, loop = step.detail, loops.get(step)
        if step.action is Action.CONVERT:
            detail = CODES[step.operands[0].dtype]
        elif step.action is Action.SPREAD:
            detail = step.operands[0].unit
        elif call := step.applies:
            function = kernel_function(
                call.resolved.spec, call.kernel, elem_of(call.resolved, call.kernel)
            )
            loop = Loop(function, *pack(call.resolved.scope, call.kernel))
        starts = len(self._integers), len(self._reals)
        self._integers += loop.integers if loop else ()
        self._reals += loop.reals if loop else ()
        return [
            *(step.action, step.when, step.unit, CODES[step.dtype], detail, step.pieces),
            *(len(slots), self._new("int32_t[]", slots)),
            loop.function if loop else null,
            *starts,
            self._new("opreg_view *", _view(step.view, step.operands[0])) if step.view else null,
        ]


def _address(struct: Any) -> int:
    return int(native().ffi.cast("intptr_t", struct))


def _could_be(chain: Chain, links: Sequence[Link], inputs: Arrays) -> set[tuple[int, int]]:
    """Return the pairs of an output and an input that hold the chain's elements in its order."""
    reads = [link for link in links if isinstance(link, Read)]
    moved = {x.index for x in reads if x.moves or x.per_row}
    return {
        (at, x.index)
        for at, (link, y) in enumerate(zip(chain.links, chain.outputs, strict=True))
        if y.size == chain.size and not isinstance(link, Total)
        for x in reads
        if x.index not in moved and (y.shape, y.dtype) == (inputs[x.index].shape, x.dtype)
    }


def _view(view: View, of: Slot) -> dict[str, Any]:
    described = {"shape": view.shape, "strides": view.strides}
    return described | {"dtype": CODES[of.dtype], "rank": len(view.shape)}


def _with_spreads(steps: Sequence[Step], loops: Container[Step], height: int) -> Iterator[Step]:
    """Yield the steps, after others that repeat each operand which has too few elements."""
    spread: dict[tuple[Slot, Unit], Slot] = {}
    for step in steps:
        for at, x in enumerate(step.operands):
            if x.unit >= step.unit or step.view or step.action is Action.SPREAD:
                continue
            if is_single(x, step, height) and step in loops:
                continue
            call = step.applies
            takes_one = call and takes_single(
                call.resolved.spec, call.kernel, elem_of(call.resolved, call.kernel)
            )
            if takes_one and is_single(x, step, height):
                step.detail = 1 << at
                continue
            if (x, step.unit) not in spread:
                spread[x, step.unit] = wide = Slot(x.dtype, step.unit, x.fixed)
                when = When.EACH_TASK if x.fixed else When.EACH_TILE
                yield Step(Action.SPREAD, step.unit, x.dtype, [x], [wide], when)
            step.operands[at] = spread[x, step.unit]
        yield step


def _place_buffers(steps: Sequence[Step], tiles: Tiling) -> int:
    """Give each slot among the buffers its offset, and return their size. The dead are reused."""
    counts = 1, tiles.height, tiles.height * tiles.width
    last = {x: step for step in steps for x in step.operands}
    idle: dict[str, list[int]] = defaultdict(list)
    end = 0

    def size_of(slot: Slot) -> int:
        count = counts[slot.unit] if slot.room is None else slot.room
        # One line more keeps tiles from lying a multiple of 4 KiB apart, which stalls loads.
        return (-(-count * slot.dtype.itemsize // ALIGNMENT) + 1) * ALIGNMENT

    for step in steps:
        for y in (y for y in step.results if y.base == Base.BUFFERS):
            if idle[repr(size_of(y))] and not y.fixed:
                y.offset = idle[repr(size_of(y))].pop()
            else:
                y.offset, end = end, end + size_of(y)
        for x in dict.fromkeys(step.operands):
            if last[x] is step and x.base == Base.BUFFERS and not x.fixed:
                idle[repr(size_of(x))].append(x.offset)
    return end
