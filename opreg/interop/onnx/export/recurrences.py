"""How the built-in kernels that take one step after another are written: each is a Scan."""

from collections.abc import Callable
from typing import Any

import numpy as np

# In the order of their codes. Each gets the ops, a tensor and two coefficients.
_ACTIVATIONS: list[Callable[[Any, Any, float, float], Any]] = [
    lambda ops, x, a, b: ops.tanh(x),
    lambda ops, x, a, b: ops.relu(x),
    lambda ops, x, a, b: ops.sigmoid(x),
    lambda ops, x, a, b: x * a + b,
    lambda ops, x, a, b: ops.where(x < 0, x * a, x),
    lambda ops, x, a, b: ops.where(x > a, x, 0),
    lambda ops, x, a, b: ops.tanh(x * b) * a,
    lambda ops, x, a, b: ops.hard_sigmoid(x, 0.2, 0.5),
    lambda ops, x, a, b: ops.where(x < 0, ops.expm1(x) * a, x),
    lambda ops, x, a, b: ops.softsign(x),
    lambda ops, x, a, b: ops.softplus(x),
]


def cumprod(onnx: Any, ops: Any, x: Any, exclusive: bool, reverse: bool, axis: int | None) -> Any:
    rows = x.reshape(-1) if axis is None else x
    order = [{0: axis or 0, axis: 0}.get(k, k) for k in range(rows.rank)]
    rows = ops.permute(rows, order)[:: -1 if reverse else 1]
    ones = ops.broadcast_to(np.ones((), x.dtype), [1, *rows.shape[1:]])
    factors = ops.concat([ones, rows], 0)[:-1] if exclusive else rows
    (products,) = onnx.scan(lambda so_far, row: [so_far * row], [ones[0]], [factors])
    return ops.permute(products[:: -1 if reverse else 1], order).reshape(x.shape)


def gru_steps(
    onnx: Any, ops: Any, gates: Any, h0: Any, w: Any, bias: Any, reset_first: bool
) -> Any:
    weights = ops.split(w, 3, 1)
    biases = [0] * 3 if bias is None else ops.split(bias, 3)

    def step(h: Any, row: Any) -> list[Any]:
        added = ops.split(row, 3, 1)
        r, u = (ops.sigmoid(added[at] + h @ weights[at] + biases[at]) for at in (0, 1))
        last = (r * h) @ weights[2] + biases[2] if reset_first else r * (h @ weights[2] + biases[2])
        return [u * h + (1 - u) * ops.tanh(added[2] + last)]

    return onnx.scan(step, [h0], [gates])


def lstm_steps(
    onnx: Any,
    ops: Any,
    gates: Any,
    h0: Any,
    c0: Any,
    w: Any,
    peepholes: Any,
    lengths: Any,
    activations: Any,
    alphas: Any,
    betas: Any,
    clip: float,
    T: Any,
) -> Any:
    seen = None if peepholes is None else ops.split(peepholes, 3)

    def activated(which: int, x: Any) -> Any:
        return _ACTIVATIONS[activations[which]](ops, x, alphas[which], betas[which])

    def gate(which: int, x: Any, c: Any) -> Any:
        return activated(0, x + seen[which] * c if seen else x)

    def step(h: Any, c: Any, row: Any) -> list[Any]:
        i, f, g, o = ops.split(row + h @ w, 4, 1)
        c = gate(1, f, c) * c + gate(0, i, c) * activated(1, g)
        c = ops.minimum(ops.maximum(c, -clip), clip) if clip else c
        return [gate(2, o, c) * activated(2, c), c]

    states = onnx.scan(step, [h0, c0], [gates])
    if lengths is None:
        return states
    within = ops.range(T, dtype="int64").reshape(T, 1, 1) < lengths.astype("int64").reshape(-1, 1)
    return [ops.where(within, each, 0) for each in states]
