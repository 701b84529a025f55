"""How the built-in kernels that gather or pool sliding windows are written."""

import math
from typing import Any

import numpy as np

from opreg.interop.onnx.export.images import channels_first, ends_of, in_format, is_plain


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
        self.x = channels_first(self.ops, names["x"], names["data_format"])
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
        fits = is_plain(pads) and all(max(ends) < k for ends, k in zip(pads, taps, strict=True))
        if not fits or {*dilation} != {1} or (names.get("ceil_mode")):
            return None
        settings = {
            "kernel_shape": taps,
            "strides": stride,
            "pads": ends_of(pads),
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
    return in_format(
        ops, ops.squeeze(pooling.values(), pooling.axes) if y is None else y, data_format
    )


maxpool2d = pool


def pool_bp(
    onnx: Any, ops: Any, names: Any, g: Any, pnorm: int, size: Any, data_format: str
) -> Any:
    pooling = _Pooling(onnx, names)
    taps, shares = pooling.taps(), ops.unsqueeze(channels_first(ops, g, data_format), pooling.axes)
    if pooling.kind == "max":
        shares = ops.where(ops.ismax(taps, pooling.axes) > 0, shares, 0)
    elif pooling.kind == "pnorm":
        slopes = ops.sign(taps) * (abs(taps) / pooling.values()) ** (pnorm - 1)
        shares = ops.where(taps == 0, 0, shares * slopes)
    elif pooling.kind == "avg":
        shares = shares / ops.maximum(pooling.counts(), 1)
    dx = _summed_back(ops, ops.broadcast_to(shares, taps.shape), size, *pooling.geometry)
    return in_format(ops, dx, data_format)
