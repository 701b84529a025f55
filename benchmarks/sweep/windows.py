"""Convolutions and pooling, and their gradients. PyTorch is the only peer."""

from functools import partial
from typing import Any

import torch
from torch.nn import functional

from benchmarks.sweep.drawing import Case, Draw
from opreg import ops

aten = torch.ops.aten


def _images(draw: Draw, channels: int, rank: int = 2, size: int = 2**19) -> Any:
    side = draw.size(7, 64)
    cells = (side, side) if rank == 2 else (side * side,)
    batch = max(1, draw.size(size // 16, size) // channels // side**2)
    dtype, layout = (
        draw.one(*["float32"] * 5, "float64"),
        draw.one("dense", "dense", "channels last"),
    )
    return draw.array((batch, channels, *cells), dtype, layout)


def _layer(draw: Draw) -> tuple[Any, Any, dict[str, int]]:
    few, some = draw.size(1, 4), draw.size(16, 64)
    inputs, outputs, groups = draw.one(
        (few, some, 1),
        (some, few, 1),
        (few, few, 1),
        (some, some, 1),
        (1, 1, some),
        (1, 2, some),
        (4, 4, some // 2),
    )
    x, taps = (
        _images(draw, inputs * groups, draw.one(1, 2, 2), 2**19 // outputs * min(inputs, outputs)),
        draw.one(1, 3, 3, 5),
    )
    w = draw.array((outputs * groups, inputs, *[taps] * (x.ndim - 2)), x.dtype.name, "dense")
    return x, w, {"stride": draw.one(1, 1, 2), "padding": taps // 2, "groups": groups}


def convolutions(draw: Draw) -> Case:
    """Draw a layer with few channels, or a grouped, a depthwise or a plain one."""
    x, w, given = _layer(draw)
    theirs = getattr(functional, f"conv{x.ndim - 2}d")
    return Case(f"conv {given}", [x, w], partial(ops.conv, **given), None, partial(theirs, **given))


def weight_gradients(draw: Draw) -> Case:
    """Draw the gradient of such a layer's weights."""
    x, w, given = _layer(draw)
    g = draw.array(ops.conv(x, w, **given).shape, x.dtype.name, "dense")
    theirs = getattr(torch.nn.grad, f"conv{x.ndim - 2}d_weight")
    return Case(
        f"conv_weights_bp {given}",
        [x, w, g],
        partial(ops.conv_weights_bp, **given),
        None,
        lambda x, w, g: theirs(x, w.shape, g, **given),
    )


def transposed_convolutions(draw: Draw) -> Case:
    """Draw an upsampling layer, whose stride may be long."""
    rank, inputs, outputs = draw.one(1, 2), draw.size(4, 64), draw.size(1, 32)
    stride = draw.one(2, 4, 8) if rank == 2 else draw.one(2, 8, 64)
    x = _images(draw, inputs, rank, max(2**12, 2**20 * inputs // outputs // stride**rank))
    w = draw.array((inputs, outputs, *[draw.one(1, 2) * stride] * rank), x.dtype.name, "dense")
    ours, theirs = (
        partial(f, stride=stride)
        for f in (ops.conv_transpose, getattr(functional, f"conv_transpose{rank}d"))
    )
    return Case(f"conv_transpose by {stride}", [x, w], ours, None, theirs)


def pooling(draw: Draw) -> Case:
    """Draw a window pooling, or its gradient. PyTorch is given the places of the maxima."""
    x, kind = _images(draw, draw.one(3, 32, 128)), draw.one("max", "avg")
    taps, stride = draw.one((2, 2), (3, 2), (3, 1))
    title, theirs = f"{kind} {taps} by {stride}", getattr(functional, f"{kind}_pool2d")
    if draw.one(True, False):
        return Case(
            f"pool {title}",
            [x],
            lambda x: ops.pool(x, kind, taps, stride),
            None,
            lambda x: theirs(x, taps, stride),
        )
    y, places = functional.max_pool2d(torch.from_numpy(x), taps, stride, return_indices=True)
    window = [taps] * 2, [stride] * 2, [0, 0]

    def back(x: Any, g: Any) -> Any:
        if kind == "max":
            return aten.max_pool2d_with_indices_backward(g, x, *window, [1, 1], False, places)
        return aten.avg_pool2d_backward(g, x, *window, False, True, None)

    inputs = [x, draw.array(y.shape, x.dtype.name, "dense")]
    return Case(
        f"pool_bp {title}", inputs, lambda x, g: ops.pool_bp(x, g, kind, taps, stride), None, back
    )


KINDS = [convolutions, weight_gradients, transposed_convolutions, pooling]
