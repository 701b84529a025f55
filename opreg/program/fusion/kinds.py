"""What part a call can play in a chain, as its kernel and its traits say."""

import math
from typing import Literal, NamedTuple

from opreg.backends.chain import Move
from opreg.dtypes import arithmetic, is_float
from opreg.program.call import Call
from opreg.program.planner import backend_of
from opreg.shapes.functions import broadcasts_to
from opreg.shapes.sizes import has_sizes
from opreg.spec.traits import REDUCTIONS

Kind = Literal["element", "view", "slice", "reduction"]

# Rows up to the first size are always held whole; up to the second, if there are enough to share.
_SHORT_ROW_BYTES, _LONG_ROW_BYTES, _ENOUGH_ROWS = 32 * 1024, 512 * 1024, 8


def kind_of(call: Call) -> Kind | None:
    """Return None for a call that has to run by itself."""
    resolved, (y, *others) = call.resolved, call.outputs
    if resolved is None or others or not (y.size and call.inputs and call.op.pure):
        return None
    kernel, computes, x = resolved.kernel, call.traits.computes, call.reads()[0]
    if kernel and kernel.is_element:
        fits = all(broadcasts_to(operand.shape, y.shape) for operand in call.reads())
        return "element" if fits and backend_of(kernel).fuses(resolved, kernel) else None
    if computes in ("astype", "broadcast_to"):
        return "element"
    if x.dtype != y.dtype or not x.size:
        return None
    if call.is_view() or (computes in REDUCTIONS and x.size == y.size):
        return "view"
    if computes in REDUCTIONS and x.dtype != bool and (computes != "mean" or is_float(x.dtype)):
        return "reduction"
    return "slice" if call.traits.slices else None


def move_of(call: Call) -> Move:
    """Return what a view or a slice does."""
    rule, resolved = call.traits.slices, call.resolved
    return Move(
        call.outputs[0].shape, *(resolved.scope.evaluate(rule) if rule and resolved else ())
    )


class Reduction(NamedTuple):
    """The length of row that it needs; and whether a chain can make it a Fold, and a Total."""

    length: int
    can_fold: bool
    can_total: bool


def reduction_of(call: Call) -> Reduction:
    """Return how a chain can make this reduction."""
    x, y, axes = call.reads()[0], call.outputs[0], call.derived("axes")
    kept = [axis for axis, n in enumerate(x.shape) if n != 1 and axis not in axes]
    trailing = math.prod(x.shape[kept[-1] + 1 :] if kept else x.shape)
    can_total = arithmetic(x.dtype) == x.dtype
    if trailing == 1:
        is_leading = math.prod(x.shape[kept[0] :]) == y.size
        return Reduction(
            y.size, False, can_total and is_leading and call.traits.computes in ("sum", "mean")
        )
    # Such a total has the same bits either way, so a template need not ask how large it is.
    if can_total and has_sizes(trailing) and y.size == 1 and call.traits.computes in ("max", "min"):
        return Reduction(trailing, False, True)
    row = trailing * arithmetic(x.dtype).itemsize
    fits = row <= _SHORT_ROW_BYTES or (row <= _LONG_ROW_BYTES and y.size >= _ENOUGH_ROWS)
    return Reduction(trailing, fits and trailing * y.size == x.size, can_total)
