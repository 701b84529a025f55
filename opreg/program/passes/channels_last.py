"""Moves each return to channels first past the ops that work in either layout.

Where it then meets the next convolution's move the other way, the two cancel.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from opreg.program.call import Call
from opreg.program.rewriting import Draft
from opreg.shapes.functions import moved_last
from opreg.spec.arguments import LISTS
from opreg.spec.binding import input_at
from opreg.spec.resolution import REFUSALS
from opreg.spec.tracer import Value


def keep_channels_last(draft: Draft) -> None:
    """Rewrite the ops that read such a return."""
    made: dict[tuple[int, tuple[int, ...]], Value] = {}

    def permuted(value: Value, order: Sequence[int]) -> Value:
        """Add each permutation of a value once, and never one of another."""
        if earlier := permutation(value.origin):
            value, order = value.origin.inputs[0], [earlier[axis] for axis in order]
        key = id(value), tuple(order)
        if key not in made:
            made[key] = value if [*order] == sorted(order) else draft.ops.permute(value, order)
        return made[key]

    def move(call: Call) -> Value | None:
        if order := permutation(call):
            return permuted(call.reads()[0], order)
        rank = max((x.rank for x in call.reads()), default=0)
        to_first, to_last = moved_last(rank, range(rank)), (0, *range(2, rank), 1)
        if rank < 3 or to_first not in (permutation(x.origin) for x in call.reads()):
            return None

        def last(x: Any) -> Any:
            if isinstance(x, tuple):
                return tuple(map(last, x))
            if x.size == 1 and x.rank < rank:
                return x
            missing = range(rank - x.rank)
            return permuted(draft.ops.unsqueeze(x, missing) if missing else x, to_last)

        with suppress(*REFUSALS):
            if form := _channels_last_form(call):
                tensors, arguments = form
                moved = {name: last(call.given[name]) for name in tensors}
                y = draft.apply(call.op, **call.given | arguments | moved)
                gone = call.derived("axes") if y.rank < rank else ()
                kept = [axis for axis in to_last if axis not in gone]
                back_order = [kept.index(axis) for axis in sorted(kept)]
                if len(back_order) == y.rank and call.resolved:
                    back, same = (
                        permuted(y, back_order),
                        y.origin.resolved.kernel is call.resolved.kernel,
                    )
                    return back if same and back.shape == call.outputs[0].shape else None
        return None

    draft.rewrite(move)


def permutation(call: Call) -> tuple[int, ...] | None:
    """Return the order of axes, if all that the call does is permute them."""
    order = call.order() if call.traits.reorders else None
    shape = call.reads()[0].shape if order else ()
    if (
        order
        and len(order) == len(shape)
        and call.outputs[0].shape == (*(shape[a] for a in order),)
    ):
        return order
    return None


def _channels_last_form(call: Call) -> tuple[list[str], dict[str, Any]] | None:
    """Return the inputs to move, and the arguments that must then differ; None if there is none."""
    spec, resolved = call.op, call.resolved
    assert resolved is not None
    if rules := spec.traits.channels_last:
        arguments = {name: resolved.scope.evaluate(rule) for name, rule in rules.items()}
        refused = any(value is None or value == () for value in arguments.values())
        return None if refused else ([spec.inputs[0].name], arguments)
    knows_axes = any(a.kind in (*LISTS, "axis", "pairs") for a in spec.arguments.values())
    if (
        spec.independent != "all"
        or spec.counted
        or len(spec.outputs) > 1
        or knows_axes
        or not call.is_pure
    ):
        return None
    # A smaller input is known to broadcast on any axis only if the result's shape reads it.
    rule = spec.outputs[0].shape
    stretched = resolved.scope.case(rule)[1].reads if rule else ()
    for index, x in enumerate(call.inputs):
        fits = x is None or x.size == 1 or x.shape == call.outputs[0].shape
        if not fits and input_at(spec, index).name not in stretched:
            return None
    return [x.name for x in spec.inputs if call.given[x.name] is not None], {}
