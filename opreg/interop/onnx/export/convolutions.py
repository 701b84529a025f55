"""How the built-in convolutions are written."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opreg.interop.onnx.export.images import channels_first, ends_of, in_format, is_plain
from opreg.program.gradient import input_gradients
from opreg.spec.resolution import resolve

_TO_OIYX: dict[str, Callable[[int], list[int]]] = {
    "YXIO": lambda n: [n - 1, n - 2, *range(n - 2)],
    "OYXI": lambda n: [0, n - 1, *range(1, n - 1)],
}


def _order(w: Any, weights_format: str) -> list[int]:
    return _TO_OIYX[weights_format](w.rank) if weights_format in _TO_OIYX else [*range(w.rank)]


def _padded(onnx: Any, x: Any, pads: Any, fill: float = 0) -> Any:
    """A negative margin crops."""
    shape = (*x.shape[:2], *(n + a + b for n, (a, b) in zip(x.shape[2:], pads, strict=True)))
    return onnx.node(
        "Pad", x, ends_of([(0, 0), (0, 0), *pads]), onnx.tensor(fill, x.dtype), like=shape
    )


def _convolved(
    onnx: Any, x: Any, w: Any, bias: Any, pads: Any, counts: Any, **settings: Any
) -> Any:
    x, settings = (
        (x, settings | {"pads": ends_of(pads)})
        if is_plain(pads)
        else (_padded(onnx, x, pads), settings)
    )
    return onnx.node("Conv", x, w, bias, like=(x.shape[0], w.shape[0], *counts), **settings)


def conv(
    onnx: Any,
    ops: Any,
    x: Any,
    w: Any,
    bias: Any,
    stride: Any,
    pads: Any,
    dilation: Any,
    groups: int,
    counts: Any,
    data_format: str,
    weights_format: str,
) -> Any:
    images, weights = channels_first(ops, x, data_format), ops.permute(w, _order(w, weights_format))
    y = _convolved(
        onnx, images, weights, bias, pads, counts, strides=stride, dilations=dilation, group=groups
    )
    return in_format(ops, y, data_format)


def depthwise_conv2d(
    ops: Any,
    x: Any,
    w: Any,
    bias: Any,
    stride: Any,
    pads: Any,
    dilation: Any,
    C: int,
    data_format: str,
    weights_format: str,
) -> Any:
    weights = ops.permute(ops.permute(w, _order(w, weights_format)), [1, 0, 2, 3])
    weights, vector = (
        weights.reshape(-1, 1, *weights.shape[2:]),
        None if bias is None else bias.reshape(-1),
    )
    return ops.conv(x, weights, vector, stride, pads, dilation, "VALID", C, data_format)


def conv_transpose(
    onnx: Any,
    ops: Any,
    x: Any,
    w: Any,
    bias: Any,
    stride: Any,
    pads: Any,
    dilation: Any,
    groups: int,
    reach: Any,
    size: Any,
    N: Any,
    C: Any,
    data_format: str,
    weights_format: str,
) -> Any:
    given = channels_first(ops, x, data_format), ops.permute(w, _order(w, weights_format))
    settings = {"strides": stride, "dilations": dilation, "group": groups}
    if is_plain(pads):
        y = onnx.node(
            "ConvTranspose", *given, bias, like=(N, C, *size), pads=ends_of(pads), **settings
        )
    else:
        y = onnx.node("ConvTranspose", *given, like=(N, C, *reach), **settings)
        y = _padded(onnx, y, [(-a, -b) for a, b in pads])
        y = y if bias is None else y + bias.reshape(-1, *[1] * len(size))
    return in_format(ops, y, data_format)


def conv_weights_bp(
    onnx: Any,
    ops: Any,
    x: Any,
    w: Any,
    g: Any,
    stride: Any,
    pads: Any,
    dilation: Any,
    groups: int,
    taps: Any,
    N: Any,
    C: Any,
    size: Any,
    data_format: str,
    weights_format: str,
) -> Any:
    """It is a convolution by g, in which the batch takes the place of the channels."""
    rest = range(2, x.rank)
    images = channels_first(ops, x, data_format).reshape(N, groups, C // groups, *size)
    images = ops.permute(images, [2, 1, 0, *(k + 1 for k in rest)]).reshape(
        C // groups, groups * N, *size
    )
    weights = ops.permute(channels_first(ops, g, data_format), [1, 0, *rest])
    settings = {"strides": dilation, "dilations": stride, "group": groups}
    dw = _convolved(onnx, images, weights, None, pads, taps, **settings)
    dw = ops.permute(onnx.node("Slice", dw, [0] * len(taps), taps, [*rest]), [1, 0, *rest])
    return ops.permute(dw, np.argsort(_order(w, weights_format)).tolist())


def _gradients(onnx: Any, name: str, x: Any, w: Any, bias: Any, g: Any, arguments: Any) -> Any:
    inputs = x, w, None if bias is None else onnx.cast(bias, g.dtype)
    resolved = resolve(
        onnx.built_in(name), [None if t is None else onnx.type_of(t) for t in inputs], arguments
    )
    wanted = [t is not None for t in inputs]
    return input_gradients(onnx, resolved, inputs, [None], [g], wanted)[: sum(wanted)]


def conv2d_bp(onnx: Any, x: Any, w: Any, bias: Any, g: Any, arguments: Any) -> Any:
    return _gradients(onnx, "conv2d", x, w, bias, g, arguments)


def depthwise_conv2d_bp(onnx: Any, x: Any, w: Any, bias: Any, g: Any, arguments: Any) -> Any:
    return _gradients(onnx, "depthwise_conv2d", x, w, bias, g, arguments)
