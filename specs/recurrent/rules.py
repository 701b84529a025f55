"""Rules of the recurrent ops. Sequences are [T, N, features]."""

from collections.abc import Sequence
from typing import Any

from opreg.errors import ArgumentError
from opreg.shapes import Dim, Shape
from opreg.spec import RawCall

# In the order of their codes, with how many coefficients each takes.
_ACTIVATIONS = {
    "tanh": 0,
    "relu": 0,
    "sigmoid": 0,
    "affine": 2,
    "lrelu": 1,
    "thresholdedrelu": 1,
    "scaled_tanh": 2,
    "hardsigmoid": 0,
    "elu": 1,
    "softsign": 0,
    "softplus": 0,
}
# For each data format, the axis of a sequence that each of its own is.
_ORDERS = {"TNS": (0, 1, 2), "NTS": (1, 0, 2), "NST": (1, 2, 0), "T2NS": (0, 1, 2)}


def lstm_call(call: RawCall) -> RawCall:
    """Return lstmLayer's call with a gap for each input that its flags say is absent."""
    flags, given = call.bargs[:5], iter(call.inputs[3:])
    if sum(flag == 1 for flag in flags) != len(call.inputs) - 3:
        return call
    return call._replace(
        inputs=(*call.inputs[:3], *(next(given) if f == 1 else None for f in flags))
    )


def step_settings(coefficients: Sequence[float], *names: str) -> tuple[Any, ...]:
    """Return the activations, the alphas and the betas that lstm_steps takes."""
    if len(coefficients) != (needed := sum(_ACTIVATIONS[name] for name in names)):
        raise ArgumentError(f"the activations take {needed} coefficients, not {len(coefficients)}")
    given = iter(coefficients)
    pairs = [[next(given) if at < _ACTIVATIONS[name] else 0.0 for at in (0, 1)] for name in names]
    return tuple(map([*_ACTIVATIONS].index, names)), *zip(*pairs, strict=True)


def sequence_shape(steps: Dim, batch: Dim, units: Dim, data_format: str, direction: str) -> Shape:
    """Return the shape of every h."""
    if direction == "stack":
        return steps, 2, batch, units
    sizes = steps, batch, units * (2 if direction == "concat" else 1)
    return tuple(sizes[axis] for axis in _ORDERS[data_format])


def where_batch_lies(data_format: str, ways: Shape, wanted: Sequence[bool]) -> Shape:
    """Return the batch axis of x, the lengths, the first states, and any output that has one."""
    if data_format[0] == "T":
        return 1, 0, -2, -2
    return (0, 0, -2, -2) if not wanted[0] else () if ways and any(wanted[1:]) else (0, 0, -2, 0)


def chosen(flags: Sequence[bool], *items: Any) -> tuple[Any, ...]:
    """Return the items whose flags are set."""
    return tuple(item for flag, item in zip(flags, items, strict=True) if flag)


def _rows(x: Any) -> Any:
    return x.reshape(x.shape[0] * x.shape[1], x.shape[2])


def each_step(ops: Any, x: Any, w: Any) -> Any:
    """Return `x @ w`, as one product for all the steps."""
    return ops.matmul(_rows(x), w).reshape(*x.shape[:2], w.shape[1])


def _before(ops: Any, first: Any, states: Any) -> Any:
    return ops.concat([first[None], states], 0)[: states.shape[0]]


def through_gru(ops: Any, g: Any, *given: Any) -> tuple[Any, ...]:
    """Return the gradients of gru_steps, given its inputs, output and argument."""
    gates, h0, w, bias, h, reset_first = given
    before, cut = _before(ops, h0, h), 2 * w.shape[0]

    def product(x: Any, part: slice) -> Any:
        return each_step(ops, x, w[:, part]) + (0 if bias is None else bias[part])

    early, late = slice(None, cut), slice(cut, None)
    products, factor = product(before, early), before
    if reset_first:
        factor = ops.sigmoid((gates[..., early] + products)[..., : w.shape[0]]) * before
    products = ops.concat([products, product(factor, late)], 2)
    dgates, dproducts, dh0 = ops.gru_steps_bp(before, gates, products, w, g, reset_first)
    parts = ((before, early), (factor, late))
    dw = ops.concat([ops.matmul(_rows(x), _rows(dproducts[..., k]), True) for x, k in parts], 1)
    return dgates, dh0, dw, *(() if bias is None else [dproducts.sum((0, 1))])


def through_lstm(ops: Any, dh: Any, dc: Any, *given: Any) -> tuple[Any, ...]:
    """Return the gradients of lstm_steps, given its inputs, outputs and arguments."""
    gates, h0, c0, w, peepholes, lengths, h, c, *settings = given
    old_h, old_c, n = _before(ops, h0, h), _before(ops, c0, c), w.shape[0]
    sums = gates + each_step(ops, old_h, w)
    dgates, dh0, dc0 = ops.lstm_steps_bp(old_c, sums, w, dh, dc, peepholes, lengths, *settings)
    dw = ops.matmul(_rows(old_h), _rows(dgates), True)
    if peepholes is None:
        return dgates, dh0, dc0, dw
    seen = ((0, old_c), (1, old_c), (3, c))
    parts = [(dgates[..., k * n : (k + 1) * n] * cells).sum((0, 1)) for k, cells in seen]
    return dgates, dh0, dc0, dw, ops.concat(parts, 0)


def _last(ops: Any, states: Any, lengths: Any) -> Any:
    steps, batch, units = states.shape
    if (steps == 0) is True:
        return ops.fill((batch, units), 0, states.dtype)
    if lengths is None:
        return states[-1]
    ends = ops.maximum(lengths.astype("int64") - 1, 0)
    return ops.gather(_rows(states), ends * batch + ops.range(batch, dtype="int64"))


def _forward(ops: Any, x: Any, lengths: Any, settings: Any, *weights: Any) -> tuple[Any, ...]:
    wx, wr, b, *firsts, peepholes = weights
    if lengths is not None:  # so that NaN past a length stays out of the gradient of wx
        is_step = ops.range(x.shape[0], dtype="int64")[:, None] < lengths.astype("int64")
        x = ops.where(is_step[..., None], x, 0)
    gates = each_step(ops, x, wx) if b is None else each_step(ops, x, wx) + b
    h0, c0 = (ops.fill((x.shape[1], wr.shape[0]), 0, x.dtype) if s is None else s for s in firsts)
    h, c = ops.lstm_steps(gates, h0, c0, wr, peepholes, lengths, *settings)
    return h, _last(ops, h, lengths), _last(ops, c, lengths)


def layer(
    ops: Any, x: Any, data_format: str, direction: str, lengths: Any, settings: Any, *weights: Any
) -> tuple[Any, ...]:
    """Return every h, the last h and the last c."""

    def run(way: int | None, backward: bool) -> tuple[Any, ...]:
        def turned(steps: Any) -> Any:
            if backward and way and lengths is not None:
                return ops.reverse_sequence(steps, lengths, 0, 1)
            return ops.reverse(steps, 0) if backward else steps

        own = (w if w is None or way is None else w[way] for w in weights)
        h, *lasts = _forward(ops, turned(x), lengths, settings, *own)
        return turned(h), *lasts

    order = _ORDERS[data_format]
    x = ops.permute(x, [*map(order.index, range(3))])
    if direction in ("forward", "backward"):
        h, *lasts = run(None, direction == "backward")
    else:
        both, *pairs = zip(run(0, False), run(1, True), strict=True)
        lasts = [*map(ops.stack, pairs)]
        if direction == "stack":
            return ops.stack(both, 1), *lasts
        h = ops.mergeadd(both) if direction == "sum" else ops.concat(both, 2)
    return ops.permute(h, order), *lasts
