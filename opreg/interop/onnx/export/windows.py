"""How the built-in kernels that work on images are written."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from opreg.program.gradient import input_gradients
from opreg.spec.resolution import resolve

_TO_OIYX: dict[str, Callable[[int], list[int]]] = {
    "YXIO": lambda n: [n - 1, n - 2, *range(n - 2)],
    "OYXI": lambda n: [0, n - 1, *range(1, n - 1)],
}


def _first(ops: Any, x: Any, data_format: str) -> Any:
    return x if data_format == "NCHW" else ops.permute(x, [0, x.rank - 1, *range(1, x.rank - 1)])


def _back(ops: Any, y: Any, data_format: str) -> Any:
    return y if data_format == "NCHW" else ops.permute(y, [0, *range(2, y.rank), 1])


def _order(w: Any, weights_format: str) -> list[int]:
    return _TO_OIYX[weights_format](w.rank) if weights_format in _TO_OIYX else [*range(w.rank)]


def _ends(pads: Any) -> list[Any]:
    return [pair[end] for end in (0, 1) for pair in pads]


def _is_plain(pads: Any) -> bool:
    """Return whether an attribute can hold them."""
    return all(isinstance(n, int) and n >= 0 for n in _ends(pads))


def _padded(onnx: Any, x: Any, pads: Any, fill: float = 0) -> Any:
    """A negative margin crops."""
    shape = (*x.shape[:2], *(n + a + b for n, (a, b) in zip(x.shape[2:], pads, strict=True)))
    return onnx.node(
        "Pad", x, _ends([(0, 0), (0, 0), *pads]), onnx.tensor(fill, x.dtype), like=shape
    )


def _convolved(
    onnx: Any, x: Any, w: Any, bias: Any, pads: Any, counts: Any, **settings: Any
) -> Any:
    x, settings = (
        (x, settings | {"pads": _ends(pads)})
        if _is_plain(pads)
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
    images, weights = _first(ops, x, data_format), ops.permute(w, _order(w, weights_format))
    y = _convolved(
        onnx, images, weights, bias, pads, counts, strides=stride, dilations=dilation, group=groups
    )
    return _back(ops, y, data_format)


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
    given = _first(ops, x, data_format), ops.permute(w, _order(w, weights_format))
    settings = {"strides": stride, "dilations": dilation, "group": groups}
    if _is_plain(pads):
        y = onnx.node(
            "ConvTranspose", *given, bias, like=(N, C, *size), pads=_ends(pads), **settings
        )
    else:
        y = onnx.node("ConvTranspose", *given, like=(N, C, *reach), **settings)
        y = _padded(onnx, y, [(-a, -b) for a, b in pads])
        y = y if bias is None else y + bias.reshape(-1, *[1] * len(size))
    return _back(ops, y, data_format)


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
    images = _first(ops, x, data_format).reshape(N, groups, C // groups, *size)
    images = ops.permute(images, [2, 1, 0, *(k + 1 for k in rest)]).reshape(
        C // groups, groups * N, *size
    )
    weights = ops.permute(_first(ops, g, data_format), [1, 0, *rest])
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


def _cells(ops: Any, size: Any, count: Any, taps: int, step: int, before: Any, gap: int) -> Any:
    """Return the cell that each tap of each window reads, or the size if that is padding."""
    cells = (
        ops.range(count, dtype="int64").reshape(count, 1) * step - before + np.arange(taps) * gap
    )
    return ops.where((cells >= 0) & (cells < size), cells, size)


def _taps(ops: Any, x: Any, fill: Any, *geometry: Any) -> Any:
    """Return images with an axis of windows and one of taps in place of each spatial one."""
    for axis, each in [*enumerate(zip(x.shape[2:], *geometry, strict=True), 2)][::-1]:
        x = ops.gather(ops.pad(x, [(0, 1)], constant=fill, axes=[axis]), _cells(ops, *each), axis)
    return x


def _summed_back(ops: Any, taps: Any, size: Any, *geometry: Any) -> Any:
    """Return the adjoint of `_taps`."""
    for axis, each in enumerate(zip(size, *geometry, strict=True), 2):
        shape = [*taps.shape[:axis], each[0] + 1, *taps.shape[axis + 2 :]]
        sums = ops.scatter_add(ops.broadcast_to(np.False_, shape), _cells(ops, *each), taps, axis)
        taps = ops.slice(sums, [0], [-1], [axis])
    return taps


def im2col(
    ops: Any,
    x: Any,
    counts: Any,
    kernel_size: Any,
    stride: Any,
    before: Any,
    dilation: Any,
    pad_value: Any,
) -> Any:
    return ops.permute(
        _taps(ops, x, pad_value, counts, kernel_size, stride, before, dilation), [0, 1, 3, 5, 2, 4]
    )


def col2im(
    ops: Any,
    col: Any,
    image_size: Any,
    counts: Any,
    kernel_size: Any,
    stride: Any,
    before: Any,
    dilation: Any,
) -> Any:
    taps = ops.permute(col, [0, 1, 4, 2, 5, 3])
    return _summed_back(ops, taps, image_size, counts, kernel_size, stride, before, dilation)


def im2col_bp(
    ops: Any, x: Any, g: Any, counts: Any, kernel_size: Any, stride: Any, before: Any, dilation: Any
) -> Any:
    return col2im(ops, g, x.shape[2:], counts, kernel_size, stride, before, dilation)


class _Pooling:
    """The windows of one call, on images whose channels come first."""

    def __init__(self, onnx: Any, names: Any) -> None:
        self.onnx, self.ops, self.names = onnx, onnx.ops, names
        self.kind = names.get("pooling_type", "max")
        self.x = _first(self.ops, names["x"], names["data_format"])
        before = [ends[0] for ends in names["pads"]]
        self.geometry = (
            names["counts"],
            names["kernel_size"],
            names["stride"],
            before,
            names["dilation"],
        )
        self.axes = [3 + 2 * axis for axis in range(len(before))]

    def natively(self) -> Any:
        """Return ONNX's own pooling, if that has no window that it would treat otherwise."""
        counts, taps, stride, _, dilation = self.geometry
        names, pads = self.names, self.names["pads"]
        is_plain = _is_plain(pads) and all(
            max(ends) < k for ends, k in zip(pads, taps, strict=True)
        )
        if not is_plain or {*dilation} != {1} or (names.get("ceil_mode")):
            return None
        settings = {
            "kernel_shape": taps,
            "strides": stride,
            "pads": _ends(pads),
            "like": (*self.x.shape[:2], *counts),
        }
        if self.kind in ("max", "pnorm"):
            op, more = ("MaxPool", {}) if self.kind == "max" else ("LpPool", {"p": names["pnorm"]})
            return self.onnx.node(op, self.x, **settings, **more)
        counts_padding = self.kind == "sum" or names["count_padding"]
        means = self.onnx.node(
            "AveragePool", self.x, count_include_pad=int(counts_padding), **settings
        )
        return means * math.prod(taps) if self.kind == "sum" else means

    def taps(self) -> Any:
        return _taps(self.ops, self.x, -np.inf if self.kind == "max" else 0, *self.geometry)

    def counts(self) -> Any:
        """Return how many cells of each window count, in the rank of the taps."""
        counts, taps, stride, before, dilation = self.geometry
        size = self.x.shape[2:]
        if self.kind == "avg" and self.names["count_padding"]:
            size = [n + a + b for n, (a, b) in zip(size, self.names["pads"], strict=True)]
            before = [0] * len(size)
        ones = self.ops.broadcast_to(np.ones((), self.x.dtype), [1, 1, *size])
        return _taps(self.ops, ones, 0, counts, taps, stride, before, dilation).sum(self.axes, True)

    def values(self) -> Any:
        """Return each window's, in the rank of the taps."""
        taps, ops = self.taps(), self.ops
        if self.kind == "max":
            return ops.where(self.counts() > 0, taps.max(self.axes, True), self.names["lowest"])
        if self.kind == "pnorm":
            return (abs(taps) ** self.names["pnorm"]).sum(self.axes, True) ** (
                1 / self.names["pnorm"]
            )
        return taps.sum(self.axes, True) / (
            ops.maximum(self.counts(), 1) if self.kind == "avg" else 1
        )


def pool(onnx: Any, ops: Any, names: Any, data_format: str) -> Any:
    pooling = _Pooling(onnx, names)
    y = pooling.natively()
    return _back(ops, ops.squeeze(pooling.values(), pooling.axes) if y is None else y, data_format)


maxpool2d = pool


def pool_bp(
    onnx: Any, ops: Any, names: Any, g: Any, pnorm: int, size: Any, data_format: str
) -> Any:
    pooling = _Pooling(onnx, names)
    taps, shares = pooling.taps(), ops.unsqueeze(_first(ops, g, data_format), pooling.axes)
    if pooling.kind == "max":
        shares = ops.where(ops.ismax(taps, pooling.axes) > 0, shares, 0)
    elif pooling.kind == "pnorm":
        slopes = ops.sign(taps) * (abs(taps) / pooling.values()) ** (pnorm - 1)
        shares = ops.where(taps == 0, 0, shares * slopes)
    elif pooling.kind == "avg":
        shares = shares / ops.maximum(pooling.counts(), 1)
    dx = _summed_back(ops, ops.broadcast_to(shares, taps.shape), size, *pooling.geometry)
    return _back(ops, dx, data_format)


def _rearranged(ops: Any, x: Any, parts: Any, order: Any, made: Any) -> Any:
    """Runtimes have ONNX's own ops for these for few dtypes, and only with the channels first."""
    return ops.permute(x.reshape(parts), order).reshape(made.shape)


def space_to_depth(
    ops: Any, x: Any, N: Any, C: Any, OH: Any, OW: Any, block_size: int, data_format: str, made: Any
) -> Any:
    blocks = OH, block_size, OW, block_size
    if data_format == "NCHW":
        return _rearranged(ops, x, [N, C, *blocks], [0, 3, 5, 1, 2, 4], made)
    return _rearranged(ops, x, [N, *blocks, C], [0, 1, 3, 2, 4, 5], made)


def depth_to_space(
    ops: Any, x: Any, N: Any, OC: Any, H: Any, W: Any, block_size: int, data_format: str, made: Any
) -> Any:
    depth = block_size, block_size, OC
    if data_format == "NCHW":
        return _rearranged(ops, x, [N, *depth, H, W], [0, 3, 4, 1, 5, 2], made)
    return _rearranged(ops, x, [N, H, W, *depth], [0, 1, 3, 2, 4, 5], made)


def pixel_unshuffle(
    ops: Any, x: Any, N: Any, C: Any, OH: Any, OW: Any, block_size: int, made: Any
) -> Any:
    return _rearranged(ops, x, [N, C, OH, block_size, OW, block_size], [0, 1, 3, 5, 2, 4], made)


def pixel_shuffle(
    ops: Any, x: Any, N: Any, OC: Any, H: Any, W: Any, block_size: int, made: Any
) -> Any:
    return _rearranged(ops, x, [N, OC, block_size, block_size, H, W], [0, 1, 4, 2, 5, 3], made)


def space_to_batch(
    ops: Any, x: Any, N: Any, C: Any, block_size: int, paddings: Any, made: Any
) -> Any:
    parts = [N, made.shape[1], block_size, made.shape[2], block_size, C]
    return _rearranged(ops, ops.pad(x, paddings, axes=[1, 2]), parts, [2, 4, 0, 1, 3, 5], made)


def batch_to_space(
    ops: Any, x: Any, H: Any, W: Any, C: Any, block_size: int, crops: Any, made: Any
) -> Any:
    count = made.shape[0]
    blocks = ops.permute(x.reshape(block_size, block_size, count, H, W, C), [2, 3, 0, 4, 1, 5])
    starts = [ends[0] for ends in crops]
    stops = [start + size for start, size in zip(starts, made.shape[1:], strict=False)]
    return ops.slice(
        blocks.reshape(count, H * block_size, W * block_size, C), starts, stops, [1, 2]
    )


def upsampling2d(
    ops: Any, x: Any, N: Any, C: Any, H: Any, W: Any, factors: Any, size: Any, data_format: str
) -> Any:
    cells = _first(ops, x, data_format).reshape(N, C, H, 1, W, 1)
    blocks = ops.broadcast_to(cells, [N, C, H, factors[0], W, factors[1]])
    return _back(ops, blocks.reshape(N, C, *size), data_format)


def upsampling2d_bp(
    ops: Any, g: Any, N: Any, C: Any, H: Any, W: Any, factors: Any, data_format: str
) -> Any:
    blocks = _first(ops, g, data_format).reshape(N, C, H, factors[0], W, factors[1])
    return _back(ops, blocks.sum([3, 5]), data_format)


def resize(x: Any, mode: str, made: Any, by_body: Any) -> Any:
    """Runtimes blend along only the last two axes."""
    is_usual = made.shape is None or repr(x.shape[:-2]) == repr(made.shape[:-2])
    return None if mode == "nearest" or (is_usual and x.rank in (2, 4, None)) else by_body()
