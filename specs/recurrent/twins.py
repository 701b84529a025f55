"""The recurrent ops in NumPy, a step at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opreg.dtypes import Array


def _sigmoid(x: Any) -> Any:
    return np.exp(np.minimum(x, 0)) / (1 + np.exp(-np.abs(x)))


# Each gives its value and its slope.
_ACTIVATIONS: list[Callable[[Any, float, float], Any]] = [
    lambda x, a, b: (np.tanh(x), 1 - np.tanh(x) ** 2),
    lambda x, a, b: (np.maximum(x, 0), x > 0),
    lambda x, a, b: (_sigmoid(x), _sigmoid(x) * (1 - _sigmoid(x))),
    lambda x, a, b: (a * x + b, a),
    lambda x, a, b: (np.where(x < 0, a * x, x), np.where(x < 0, a, 1)),
    lambda x, a, b: (np.where(x > a, x, 0), x > a),
    lambda x, a, b: (a * np.tanh(b * x), a and a * b * (1 - np.tanh(b * x) ** 2)),
    lambda x, a, b: (np.clip(0.2 * x + 0.5, 0, 1), 0.2 * (np.abs(x) <= 2.5)),
    lambda x, a, b: (np.where(x >= 0, x, a * np.expm1(x)), np.where(x >= 0, 1, a * np.exp(x))),
    lambda x, a, b: (x / (1 + np.abs(x)), (1 + np.abs(x)) ** -2),
    lambda x, a, b: (np.logaddexp(0, x), _sigmoid(x)),
]


def _times(x: Any, w: Any) -> Any:
    """Unlike BLAS, this never passes over a 0, and so over a NaN that it multiplies."""
    return np.einsum("...i,io->...o", x, w)


def _gru_gates(gates: Any, products: Any, reset_first: bool) -> Any:
    (ar, au, ac), (pr, pu, pc) = np.split(gates, 3, -1), np.split(products, 3, -1)
    r = _sigmoid(ar + pr)
    return r, _sigmoid(au + pu), np.tanh(ac + (pc if reset_first else r * pc)), pc


def gru_steps(gates: Array, h0: Array, w: Array, bias: Any, reset_first: bool) -> Array:
    h = np.zeros((len(gates), *h0.shape), h0.dtype)
    for t in range(len(gates)):
        b = 0 if bias is None else bias
        r, u, c, _ = _gru_gates(gates[t], _times(h0, w) + b, False)
        if reset_first:
            _, _, c, _ = _gru_gates(gates[t], _times(r * h0, w) + b, True)
        h[t] = h0 = u * h0 + (1 - u) * c
    return h


def gru(x: Array, h0: Array, wx: Array, wh: Array, b: Array) -> Array:
    return gru_steps(_times(x, wx) + b, h0, wh, None, False)


def gruCell(x: Array, h: Array, w: Array, wc: Array, b: Array, bc: Array) -> Any:
    r, u = np.split(_sigmoid(_times(np.hstack([x, h]), w) + b), 2, 1)
    c = np.tanh(_times(np.hstack([x, r * h]), wc) + bc)
    return r, u, c, u * h + (1 - u) * c


def gru_steps_bp(
    before: Array, gates: Array, products: Array, w: Array, dh: Array, reset_first: bool
) -> Any:
    dgates, dproducts = np.zeros((2, *gates.shape), gates.dtype)
    carried = np.zeros(before.shape[1:], gates.dtype)
    for t in reversed(range(len(dh))):
        (r, u, c, pc), total = _gru_gates(gates[t], products[t], reset_first), carried + dh[t]
        dc, (early, late) = total * (1 - u) * (1 - c**2), np.split(w.T, [2 * len(w)])
        dpc = dc if reset_first else dc * r
        back = _times(dpc, late)
        dr = back * before[t] if reset_first else dc * pc
        shared = np.hstack([dr * r * (1 - r), total * (before[t] - c) * u * (1 - u)])
        dgates[t], dproducts[t] = np.hstack([shared, dc]), np.hstack([shared, dpc])
        carried = total * u + (back * r if reset_first else back) + _times(shared, early)
    return dgates, dproducts, carried


class _LstmStep:
    """One step. Each gate, and the new c as it is shown, is a value and a slope."""

    def __init__(self, sums: Any, old: Any, peepholes: Any, settings: Any) -> None:
        *self.lists, clip = settings
        self.old, self.peepholes = old, peepholes
        i, f, g, o = np.split(sums, 4, -1)
        self.i, self.f = (self.activate(0, x + self.seen(k, old)) for k, x in enumerate((i, f)))
        self.g = self.activate(1, g)
        free, limit = self.f[0] * old + self.i[0] * self.g[0], clip or np.inf
        c, self.is_clipped = np.clip(free, -limit, limit), np.abs(free) > limit
        self.o, self.shown = self.activate(0, o + self.seen(2, c)), self.activate(2, c)
        self.states = np.stack([self.o[0] * self.shown[0], c])

    def activate(self, which: int, x: Any) -> Any:
        code, a, b = (items[which] for items in self.lists)
        return _ACTIVATIONS[code](x, a, b)

    def seen(self, which: int, x: Any) -> Any:
        return 0 if self.peepholes is None else np.split(self.peepholes, 3)[which] * x

    def backward(self, dh: Any, dc: Any) -> Any:
        """Return the gradients for the sums and for the old c."""
        do = dh * self.shown[0] * self.o[1]
        dc = np.where(self.is_clipped, 0, dc + dh * self.o[0] * self.shown[1] + self.seen(2, do))
        di, df = dc * self.g[0] * self.i[1], dc * self.old * self.f[1]
        dsums = np.hstack([di, df, dc * self.i[0] * self.g[1], do])
        return dsums, dc * self.f[0] + self.seen(0, di) + self.seen(1, df)


def _settings(names: Any) -> list[Any]:
    return [names[name] for name in ("activations", "alphas", "betas", "clip")]


def _lengths(lengths: Array | None, steps: int, batch: int) -> Any:
    if lengths is not None and not all(0 <= length <= steps for length in lengths.tolist()):
        raise IndexError("a length is out of range")
    return np.full(batch, steps) if lengths is None else lengths.astype(int)


def lstm_steps(gates: Array, h0: Array, c0: Array, w: Array, **names: Any) -> Any:
    states, h, c = np.zeros((2, len(gates), *h0.shape), h0.dtype), h0, c0
    lengths = _lengths(names["lengths"], *gates.shape[:2])
    for t in range(len(gates)):
        h, c = _LstmStep(gates[t] + _times(h, w), c, names["peepholes"], _settings(names)).states
        states[:, t] = np.where(t < lengths[:, None], [h, c], 0)
    return tuple(states)


def lstm_steps_bp(before: Array, sums: Array, w: Array, dh: Array, dc: Array, **names: Any) -> Any:
    lengths = _lengths(names["lengths"], *dh.shape[:2])
    dgates, carried = np.zeros_like(sums), np.zeros((2, *before.shape[1:]), sums.dtype)
    for t in reversed(range(len(dh))):
        step = _LstmStep(sums[t], before[t], names["peepholes"], _settings(names))
        dsums, dold = step.backward(carried[0] + dh[t], carried[1] + dc[t])
        dgates[t] = np.where(t < lengths[:, None], dsums, 0)
        carried = np.where(t < lengths[:, None], [_times(dsums, w.T), dold], 0)
    return dgates, *carried


def lstmLayer(x: Array, data_format: str, direction: str, wanted: Any, **names: Any) -> Any:
    layout = data_format.replace("2", "")
    x, ways = np.einsum(f"{layout}->TNS", x), len(names["ways"]) + 1
    (steps, batch, _), units = x.shape, names["U"]
    lengths, examples = _lengths(names["lengths"], steps, batch), np.arange(batch)

    def own(name: str, way: int, absent: Any = None) -> Any:
        return absent if names[name] is None else names[name][way] if ways == 2 else names[name]

    h, lasts = np.zeros((ways, steps, batch, units)), np.zeros((2, ways, batch, units))
    for way in range(ways):
        states: Any = [own(name, way, np.zeros((batch, units), x.dtype)) for name in ("h0", "c0")]
        for turn in range(steps):
            t = lengths - 1 - turn if way else steps - 1 - turn if direction == "backward" else turn
            t, live = np.broadcast_to(t, batch), turn < lengths
            sums = _times(x[t, examples], own("wx", way)) + own("b", way, 0)
            settings = *names["settings"], names["clip"]
            sums = sums + _times(states[0], own("wr", way))
            states = _LstmStep(sums, states[1], own("peepholes", way), settings).states
            h[way, t[live], examples[live]] = states[0][live]
            lasts[:, way, live] = np.asarray(states)[:, live]
    every = np.concatenate([*h], 2) if direction == "concat" else h.sum(0)
    every = h.swapaxes(0, 1) if direction == "stack" else np.einsum(f"TNS->{layout}", every)
    results = every, *(lasts if ways == 2 else lasts[:, 0])
    return [y for y, is_wanted in zip(results, wanted, strict=True) if is_wanted]
