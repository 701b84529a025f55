"""ONNX's LSTM, GRU and RNN. Parameters are named for its attributes."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from opreg.errors import FormatError
from opreg.graph.node import Node
from opreg.interop.importing import MappingOps, require_support

# In the order of lstm_steps' codes, with the defaults of each one's coefficients.
_ACTIVATIONS: dict[str, tuple[float, ...]] = {
    "tanh": (),
    "relu": (),
    "sigmoid": (),
    "affine": (1, 0),
    "leakyrelu": (0.01,),
    "thresholdedrelu": (1,),
    "scaledtanh": (1, 1),
    "hardsigmoid": (0.2, 0.5),
    "elu": (1,),
    "softsign": (),
    "softplus": (),
}
_DIRECTIONS = {"forward": [False], "reverse": [True], "bidirectional": [False, True]}
# A code and two coefficients.
_Activation = tuple[int, float, float]


def _activations(
    names: Sequence[str], alphas: Sequence[float], betas: Sequence[float]
) -> list[_Activation]:
    """Each takes from the two lists only what it needs."""
    lists = iter(alphas), iter(betas)
    found: list[_Activation] = []
    for name in map(str.lower, names):
        require_support(activations=(name, *_ACTIVATIONS))
        given = [
            next(each, default) for each, default in zip(lists, _ACTIVATIONS[name], strict=False)
        ]
        if name == "hardsigmoid" and not np.allclose(given, _ACTIVATIONS[name]):
            raise FormatError("attribute activation_alpha: HardSigmoid must keep its defaults")
        a, b, *_ = *given, 0, 0
        found.append(([*_ACTIVATIONS].index(name), a, b))
    return found


def _lstm(ops: MappingOps, x: Node, own: Sequence[Any], functions: Sequence[_Activation]) -> Any:
    w, r, b, h0, c0, peepholes = own

    def ours(quarters: Node) -> Any:
        i, o, f, g = ops.split(quarters, 4)
        return ops.concat([i, f, g, o], 0)

    gates = x @ ours(w).T
    gates = gates if b is None else gates + ours(ops.add(*ops.split(b, 2)))
    if peepholes is not None:
        i, o, f = ops.split(peepholes, 3)
        peepholes = ops.concat([i, f, o], 0)
    return ops.lstm_steps(gates, h0, c0, ours(r).T, peepholes, None, *zip(*functions, strict=True))


def _gru(
    ops: MappingOps, x: Node, own: Sequence[Any], functions: Any, linear_before_reset: int = 0
) -> Any:
    if functions != _activations(_CELLS["GRU"][1], (), ()):
        raise FormatError("attribute activations: only Sigmoid and Tanh are supported")
    w, r, b, h0 = own

    def ours(thirds: Node) -> Any:
        update, reset, candidate = ops.split(thirds, 3)
        return ops.concat([reset, update, candidate], 0)

    early, late = (None, None) if b is None else map(ours, ops.split(b, 2))
    gates = x @ ours(w).T if early is None else x @ ours(w).T + early
    return (ops.gru_steps(gates, h0, ours(r).T, late, not linear_before_reset),)


def _rnn(ops: MappingOps, x: Node, own: Sequence[Any], functions: Sequence[_Activation]) -> Any:
    """It is an LSTM whose gates are held at 1, 0 and 1."""
    w, r, b, h0 = own
    g = x @ w.T if b is None else x @ w.T + ops.add(*ops.split(b, 2))
    one, none, same = ops.ones_as(g), ops.zeros_as(r), _activations(["affine"], (), ())
    gates, r = ops.concat([one, ops.zeros_as(g), g, one], -1), ops.concat([none, none, r, none], 0)
    settings = zip(*same, *functions, *same, strict=True)
    return ops.lstm_steps(gates, h0, ops.zeros_as(h0), r.T, None, None, *settings)[:1]


# Each one's steps, default activations, number of states, and number of inputs for one direction.
_CELLS: dict[str, tuple[Callable[..., Any], tuple[str, ...], int, int]] = {
    "LSTM": (_lstm, ("Sigmoid", "Tanh", "Tanh"), 2, 6),
    "GRU": (_gru, ("Sigmoid", "Tanh"), 1, 4),
    "RNN": (_rnn, ("Tanh",), 1, 4),
}


def layer(
    kind: str,
    ops: MappingOps,
    x: Node,
    w: Node,
    r: Node,
    b: Node | None = None,
    lengths: Node | None = None,
    *rest: Node | None,
    direction: str = "forward",
    layout: int = 0,
    activations: Sequence[str] = (),
    activation_alpha: Sequence[float] = (),
    activation_beta: Sequence[float] = (),
    hidden_size: int | None = None,
    clip: float | None = None,
    input_forget: int = 0,
    **more: Any,
) -> Any:
    """Add one of them. The weights already say what `hidden_size` does."""
    require_support(
        direction=(direction, *_DIRECTIONS), clip=(clip, None), input_forget=(input_forget, 0)
    )
    (steps, defaults, state_count, input_count), ways = _CELLS[kind], _DIRECTIONS[direction]
    functions = _activations(activations or defaults * len(ways), activation_alpha, activation_beta)
    if len(functions) < len(defaults) * len(ways):
        raise FormatError(f"attribute activations: each direction needs {len(defaults)}")

    def by_time(tensor: Node) -> Any:
        return ops.swap_axes(tensor, 0, 1) if layout else tensor

    dtype, (x, *given) = x.dtype, ops.widened(by_time(x), w, r, b, *rest, *[None] * input_count)
    sizes = ops.stack([ops.size_along(x, 1), ops.size_along(r, 2)])
    results = []
    for way, backward in enumerate(ways):
        own = []
        for at, tensor in enumerate(given[:input_count]):
            is_state = 3 <= at < 3 + state_count
            if tensor is not None:
                own.append(ops.gather(by_time(tensor) if is_state else tensor, np.array(way)))
            else:
                own.append(ops.fill(sizes, 0, x.dtype) if is_state else None)
        mine = functions[way * len(defaults) :][: len(defaults)]
        states = steps(ops, _turned(ops, x, lengths) if backward else x, own, mine, **more)
        h = _until(ops, states[0], lengths)
        lasts = (_last(ops, each, lengths) for each in states)
        results.append((_turned(ops, h, lengths) if backward else h, *lasts))
    every, *finals = zip(*results, strict=True)
    y = ops.permute(ops.stack(every, 1), [2, 0, 1, 3]) if layout else ops.stack(every, 1)
    return tuple(ops.to(each, dtype) for each in (y, *(by_time(ops.stack(f)) for f in finals)))


def _turned(ops: MappingOps, steps: Node, lengths: Node | None) -> Any:
    return ops.reverse(steps, 0) if lengths is None else ops.reverse_sequence(steps, lengths, 0, 1)


def _until(ops: MappingOps, states: Node, lengths: Node | None) -> Any:
    """Return the states, with 0 from each length on."""
    if lengths is None:
        return states
    times = ops.unsqueeze(ops.range(ops.size_along(states, 0), dtype=lengths.dtype), [1])
    return ops.where(ops.unsqueeze(times < lengths, [2]), states, 0)


def _last(ops: MappingOps, states: Node, lengths: Node | None) -> Any:
    """Return each example's last state, which is 0 if it has no steps."""
    if lengths is None:
        return ops.reduce_sum(ops.slice(states, [-1], [2**62]), 0)
    by_example = ops.pad(ops.swap_axes(states, 0, 1), [0, (1, 0), 0])
    return ops.take_nd(by_example, ops.unsqueeze(lengths, [1]), 1)
