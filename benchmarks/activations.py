"""Rows for activations, softmax and window pooling."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import jax
import numpy as np
import torch
from torch.nn import functional

from benchmarks.peers import Row, normal
from opreg import ops

SHAPE = (8, 64, 56, 56)


def rows() -> Iterator[Row]:
    """Yield each activation, and then softmax along long, short and strided axes."""
    cases = {
        "relu": ("Relu", [partial(np.maximum, 0)], torch.relu, jax.nn.relu),
        "lrelu": ("LeakyRelu", [], functional.leaky_relu, jax.nn.leaky_relu),
        "sigmoid": ("Sigmoid", [], torch.sigmoid, jax.nn.sigmoid),
        "tanh": ("Tanh", [np.tanh], torch.tanh, jax.numpy.tanh),
        "exp": ("Exp", [np.exp], torch.exp, jax.numpy.exp),
        "erf": ("Erf", [], torch.erf, jax.lax.erf),
        "hard_swish": ("HardSwish", [], functional.hardswish, jax.nn.hard_swish),
    }
    for name, (node, by_numpy, by_torch, by_jax) in cases.items():
        ways = by_numpy, [by_torch], [by_jax], [[(node, [0], {})]]
        yield Row(f"{name} {list(SHAPE)}", [normal(*SHAPE)], getattr(ops, name), *ways)
    for shape, axis in (
        ((1024, 1000), -1),
        ((8, 12, 128, 128), -1),
        ((2**17, 10), -1),
        ((4, 21, 128, 128), 1),
    ):
        for name, node in (("softmax", "Softmax"), ("log_softmax", "LogSoftmax")):
            yield Row(
                f"{name} {list(shape)} axis {axis}",
                [normal(*shape)],
                opreg=partial(getattr(ops, name), axis=axis),
                numpy=[],
                torch=[partial(getattr(torch, name), dim=axis)],
                jax=[partial(getattr(jax.nn, name), axis=axis)],
                onnx=[[(node, [0], {"axis": axis})]],
            )


def window_rows() -> Iterator[Row]:
    """Yield max and average pooling in both layouts."""
    for shape, k, s, p in (
        ((8, 64, 112, 112), 3, 2, 1),
        (SHAPE, 2, 2, 0),
        ((8, 256, 28, 28), 3, 1, 1),
    ):
        for kind in ("max", "avg"):
            yield from (_window_row(kind, shape, k, s, p, layout) for layout in ("NCHW", "NHWC"))


def _window_row(kind: str, shape: tuple[int, ...], k: int, s: int, p: int, layout: str) -> Row:
    def arranged(n: Any, c: Any, h: Any, w: Any) -> tuple[Any, ...]:
        return (n, c, h, w) if layout == "NCHW" else (n, h, w, c)

    def by_torch(x: Any) -> Any:
        y = getattr(functional, f"{kind}_pool2d")(x.movedim(layout.index("C"), 1), k, s, p)
        return y.movedim(1, layout.index("C"))

    def by_jax(x: Any) -> Any:
        start, join = (-np.inf, jax.lax.max) if kind == "max" else (0.0, jax.lax.add)
        geometry = (
            arranged(1, 1, k, k),
            arranged(1, 1, s, s),
            arranged(*[(0, 0)] * 2, *[(p, p)] * 2),
        )
        return jax.lax.reduce_window(x, start, join, *geometry) / (1 if kind == "max" else k * k)

    attributes = {"kernel_shape": [k, k], "strides": [s, s], "pads": [p] * 4}
    node = (
        ("MaxPool", [0], attributes)
        if kind == "max"
        else ("AveragePool", [0], attributes | {"count_include_pad": 1})
    )
    return Row(
        f"pool {kind} {layout} {list(arranged(*shape))} {k}x{k} stride {s}",
        [normal(*arranged(*shape))],
        opreg=lambda x: ops.pool(x, kind, k, s, p, count_padding=True, data_format=layout),
        numpy=[],
        torch=[by_torch],
        jax=[by_jax],
        onnx=[[node]] if layout == "NCHW" else [],
    )
