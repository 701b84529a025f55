"""Real formulas, each written once over a library's functions `f`, and their inputs."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from benchmarks.peers import normal

# For each number of elements: rows and their length; and a batch, its channels and their length.
MATRICES = {10**4: (40, 256), 10**5: (200, 512), 10**6: (1300, 768), 10**7: (2440, 4096)}
VOLUMES = {10**4: (2, 20, 250), 10**5: (2, 50, 1000), 10**6: (4, 64, 3900), 10**7: (8, 128, 9800)}


class Formula(NamedTuple):
    """Its function, its inputs for a number of elements, and how many of those get a gradient."""

    function: Callable[..., Any]
    inputs: Callable[[int], list[Any]]
    trained: int


def swiglu(f: Any, gate: Any, x: Any) -> Any:
    """The gated activation of Llama."""
    return f.silu(gate) * x


def geglu(f: Any, gate: Any, x: Any) -> Any:
    """The gated activation of Gemma, spelled out."""
    return 0.5 * gate * (1 + f.tanh(0.7978845608 * (gate + 0.044715 * gate**3))) * x


def mish(f: Any, x: Any) -> Any:
    """The activation of YOLOv4."""
    return x * f.tanh(f.log1p(f.exp(x)))


def snake(f: Any, x: Any, alpha: Any) -> Any:
    """The activation of BigVGAN, with a frequency for each channel."""
    return x + f.sin(alpha * x) ** 2 / (alpha + 1e-9)


def normalise_image(f: Any, x: Any, mean: Any, deviation: Any) -> Any:
    """Three channels, last."""
    return (x / 255 - mean) / deviation


def adam_step(f: Any, w: Any, g: Any, m: Any, v: Any) -> Any:
    """The new weights and both moments."""
    m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
    return w - 0.001 * m / (f.sqrt(v) + 1e-8), m, v


def residual_rms_norm(f: Any, x: Any, residual: Any, gain: Any) -> Any:
    """The normalised sum, and the sum."""
    h = x + residual
    return h * f.rsqrt(f.row_mean(h * h) + 1e-6) * gain, h


def modulated_norm(f: Any, x: Any, scale: Any, shift: Any) -> Any:
    """The adaptive layer norm of diffusion transformers."""
    centred = x - f.row_mean(x)
    return centred * f.rsqrt(f.row_mean(centred * centred) + 1e-6) * (1 + scale) + shift


def masked_softmax(f: Any, x: Any, mask: Any) -> Any:
    """Attention weights."""
    return f.softmax(f.where(mask, x * 0.125, -1e9))


def rotary(f: Any, even: Any, odd: Any, cos: Any, sin: Any) -> Any:
    """A rotary position embedding."""
    return even * cos - odd * sin, odd * cos + even * sin


def lstm_gates(f: Any, i: Any, forget: Any, g: Any, o: Any, c: Any) -> Any:
    """What an LSTM does after its products."""
    c = f.sigmoid(forget) * c + f.sigmoid(i) * f.tanh(g)
    return f.sigmoid(o) * f.tanh(c), c


def logistic_loss(f: Any, logits: Any, labels: Any) -> Any:
    """The mean binary cross-entropy."""
    return (f.relu(logits) - logits * labels + f.log1p(f.exp(-abs(logits)))).mean()


def _matrices(count: int, size: int) -> list[Any]:
    return [x.copy() for x in normal(count, *MATRICES[size])]


def _vectors(count: int, size: int) -> list[Any]:
    return [x.copy() for x in normal(count, MATRICES[size][1])]


def _image(size: int) -> list[Any]:
    statistics = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], "float32")
    return [
        128 + 40 * normal(max(1, size // 150_000), *[min(224, round((size / 3) ** 0.5))] * 2, 3),
        *statistics,
    ]


def _rotary(size: int) -> list[Any]:
    batch, heads, length = VOLUMES[size]
    return [*normal(2, batch * heads // 4, length // 16, 64), *normal(2, length // 16, 64)]


def _labelled(size: int) -> list[Any]:
    logits, labels = _matrices(2, size)
    # At exactly 0 the libraries take different slopes for relu and abs.
    return [np.where(logits == 0, 1, logits), (labels > 0).astype("float32")]


FORMULAS = [
    Formula(swiglu, lambda n: _matrices(2, n), 2),
    Formula(geglu, lambda n: _matrices(2, n), 2),
    Formula(mish, lambda n: _matrices(1, n), 1),
    Formula(snake, lambda n: [normal(*VOLUMES[n]), 1 + abs(normal(VOLUMES[n][1], 1))], 2),
    Formula(normalise_image, _image, 1),
    Formula(adam_step, lambda n: [*(x := _matrices(4, n))[:3], 1 + x[3] ** 2], 4),
    Formula(residual_rms_norm, lambda n: _matrices(2, n) + _vectors(1, n), 3),
    Formula(modulated_norm, lambda n: _matrices(1, n) + _vectors(2, n), 3),
    Formula(masked_softmax, lambda n: [(x := _matrices(2, n))[0], x[1] > -1], 1),
    Formula(rotary, _rotary, 2),
    Formula(lstm_gates, lambda n: _matrices(5, n), 5),
    Formula(logistic_loss, _labelled, 1),
]
