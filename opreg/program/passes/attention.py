"""Makes one op of `softmax(scale * queries @ keys + bias) @ values`, which stores no scores."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from opreg.program.call import Call, data_of, is_fixed
from opreg.program.passes.channels_last import permutation
from opreg.program.passes.idioms import operands
from opreg.program.rewriting import Draft
from opreg.spec.tracer import Value


class _Factor(NamedTuple):
    """A tensor with its axes in an order, times a number. Each head may stand for several."""

    source: Any
    order: Sequence[int]
    scale: float


def fuse_attention(draft: Draft) -> None:
    """Fuse each whose scores and weights nothing else reads."""

    def fuse(call: Call) -> Any:
        if not (mixing := _product(call)) or mixing[0] or mixing[2] != 1:
            return None
        weights, values = call.reads()
        chosen: Any = [*operands(weights, "where"), None]
        test, zero, unsafe = chosen[:3]
        clears_nan = (
            unsafe is not None and operands(test, "isnan")[0] is unsafe and _scalar(zero) == 0
        )
        softmax = unsafe if clears_nan else weights
        logits = operands(softmax, "softmax")[0]
        if logits is None or softmax.origin.derived("axis") != logits.rank - 1:
            return None
        if draft.readers[weights] > 1 or draft.readers[softmax] > 1 + clears_nan:
            return None
        terms = operands(logits, "add")
        for scaled, bias in [(logits, None)] if terms[0] is None else (terms, terms[::-1]):
            scores, scale = _unscaled(scaled)
            alone = all(draft.readers[x] == 1 for x in (logits, scaled, scores))
            if alone and (scoring := _product(scores.origin)) and scores.shape == weights.shape:
                tensors = [*scores.origin.reads(), values]
                if _can_fuse(tensors, bias, call.outputs[0]):
                    turned = *scoring[:2], mixing[1]
                    q, k, v = (
                        _factor(draft, *given)
                        for given in zip(tensors, turned, (False, True, True), strict=True)
                    )
                    scale *= scoring[2] * q.scale * k.scale
                    if v.scale == 1 and 1e-18 < abs(scale) < 1e18:
                        return draft.ops.fused_attention(
                            q.source,
                            k.source,
                            v.source,
                            q.order,
                            k.order,
                            v.order,
                            scale,
                            clears_nan,
                            bias,
                        )
        return None

    if any(call.traits.computes == "softmax" for call in draft.calls):
        draft.rewrite(fuse)


def _product(call: Call) -> Any:
    """Return whether each of a product's operands is transposed, and its factor; or None."""
    rule = call.traits.multiplies
    return (
        call.resolved.scope.evaluate(rule) if rule and call.resolved and call.is_contained else None
    )


def _can_fuse(tensors: Sequence[Value], bias: Value | None, y: Value) -> bool:
    if y.dtype not in ("float32", "float64") or (bias is not None and bias.dtype != y.dtype):
        return False
    alike = all(x.size and x.dtype == y.dtype and x.rank == y.rank > 2 for x in tensors)
    return (
        alike
        and tensors[0].shape[-3] == y.shape[-3]
        and all(x.shape[:-3] == y.shape[:-3] for x in tensors)
    )


def _scalar(x: Value) -> float:
    return float(data_of(x).astype(float).item()) if is_fixed(x) and x.size == 1 else math.nan


def _unscaled(y: Value) -> tuple[Value, float]:
    """Return x and c, if y is x times a constant c; or else y and 1."""
    product = operands(y, "multiply")
    for (x, c), power in ((product, 1), (product[::-1], 1), (operands(y, "divide"), -1)):
        if (
            x is not None
            and c.dtype == x.dtype
            and 0 < abs(_scalar(c)) < math.inf
            and x.shape == y.shape
        ):
            return x, _scalar(c) ** power
    return y, 1


def _factor(draft: Draft, x: Any, is_transposed: bool, may_repeat: bool) -> _Factor:
    """Look back through what the kernel can do as it reads."""
    order, scale = _swapped(range(x.rank)) if is_transposed else [*range(x.rank)], 1.0
    while True:
        earlier, factor = _unscaled(x)
        viewed = _viewed(x)
        if earlier is not x:
            x, scale = earlier, scale * factor
        elif axes := permutation(x.origin):
            x, order = x.origin.reads()[0], [axes[axis] for axis in order]
        elif _swaps_last_two(viewed) and viewed.shape[-2:] == x.shape[-2:]:
            x = draft.ops.reshape(viewed.origin.reads()[0], _swapped(x.shape))
            order = [_swapped(range(x.rank))[axis] for axis in order]
        else:
            shared = may_repeat and order[-3] == x.rank - 3 and _without_repeats(draft, x, viewed)
            return _Factor(shared if isinstance(shared, Value) else x, order, scale)


def _swapped(items: Sequence[int]) -> list[int]:
    return [*items[:-2], items[-1], items[-2]]


def _swaps_last_two(x: Value) -> bool:
    return x.rank > 1 and [*(permutation(x.origin) or ())] == _swapped(range(x.rank))


def _viewed(x: Value) -> Value:
    while x.origin.traits.view:
        x = x.origin.reads()[0]
    return x


def _without_repeats(draft: Draft, x: Value, viewed: Value) -> Any:
    """Return each head once, if they are broadcast into groups that x then joins."""
    source = operands(viewed, "broadcast_to")[0]
    if source is None or not source.rank == viewed.rank == x.rank + 1:
        return None
    *batch, heads, group, rows, columns = viewed.shape
    if source.shape != (*batch, heads, 1, rows, columns) or x.shape != (
        *batch,
        heads * group,
        rows,
        columns,
    ):
        return None
    source, shape = _viewed(source), (*batch, heads, rows, columns)
    return source if source.shape == shape else draft.ops.reshape(source, shape)
