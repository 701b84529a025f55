"""Moves each return to channels first past the ops that work in either layout.

Where it then meets the next convolution's move the other way, the two cancel.
"""

from collections.abc import Sequence
from typing import Any

from opreg.graph.trace import Call, Trace, Value

_ELEMENTWISE = set(
    """abs add cast divide equals erf exp gelu greater greater_equal hard_sigmoid hard_swish log
    lrelu maximum minimum multiply not_equals Pow relu relu6 sigmoid sign sqrt subtract tanh
    where""".split()
)
_WITH_FORMAT = set(
    "avgpool2d depth_to_space maxpool2d pnormpool2d pool space_to_depth upsampling2d".split()
)
_REDUCTIONS = {"global_pool", "reduce_max", "reduce_mean", "reduce_min", "reduce_sum"}


def to_last(rank: int) -> tuple[int, ...]:
    """Return the order of axes that moves the channels last."""
    return (0, *range(2, rank), 1)


def to_first(rank: int) -> tuple[int, ...]:
    """Return the order that moves them back."""
    return (0, rank - 1, *range(1, rank - 1))


class Permutes:
    """Adds each permutation of a value once, and never one of another."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._made: dict[tuple[Value, tuple[int, ...]], Value] = {}

    def of(self, value: Value, order: Sequence[int]) -> Value:
        """Return the value with its axes in this order."""
        if earlier := value.made_by("permute"):
            value, order = earlier.given["x"], [earlier.derived("source")[axis] for axis in order]
        key = value, tuple(order)
        if key not in self._made:
            same = list(order) == sorted(order)
            self._made[key] = value if same else self._trace.apply("permute", value, order)
        return self._made[key]


def keep_channels_last(trace: Trace) -> None:
    """Rewrite the ops that read such a return."""
    permutes = Permutes(trace)

    def move(call: Call) -> Value | None:
        if call.op == "permute":
            return permutes.of(call.given["x"], call.derived("source"))
        rank = max(len(x.shape) for x in call.reads())
        returns = (x.made_by("permute") for x in call.reads())
        if rank < 3 or not any(r and r.derived("source") == to_first(rank) for r in returns):
            return None

        def last(x: Value) -> Value:
            missing = range(rank - len(x.shape))
            return permutes.of(
                trace.apply("unsqueeze", x, missing) if missing else x, to_last(rank)
            )

        changes = _changes(call, rank, last)
        if changes is None:
            return None
        y = trace.apply(call.spec.name, **call.given | changes)
        gone = call.derived("axes") if len(y.shape) < rank else ()
        kept = [axis for axis in to_last(rank) if axis not in gone]
        return permutes.of(y, [kept.index(axis) for axis in sorted(kept)])

    trace.rewrite(move)


def _changes(call: Call, rank: int, last: Any) -> dict[str, Any] | None:
    """Return what must differ for the call to work with channels last; None if it cannot."""
    given, place = call.given, to_first(rank)
    if call.op in _ELEMENTWISE:
        return {name: last(x) for name, x in given.items() if isinstance(x, Value)}
    if call.op == "concat":
        return {"arrays": [*map(last, given["arrays"])], "axis": place[call.derived("along")]}
    if call.op in _WITH_FORMAT and given["data_format"] == "NCHW":
        changes: dict[str, Any] = {"data_format": "NHWC"}
    elif call.op == "biasadd" and given["channels_first"]:
        changes = {"channels_first": False}
    elif (
        (call.op in _REDUCTIONS and not given.get("mask"))
        or (call.op == "batchnorm" and len(call.derived("axes")) == 1)
        or call.op in ("pad", "slice")
    ) and call.derived("axes"):
        changes = {"axes": [place[axis] for axis in call.derived("axes")]}
    else:
        return None
    return changes | {"x": last(given["x"])}
