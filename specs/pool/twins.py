"""Pooling in NumPy, on the table of the cells that each window's taps read.

The geometry is taken from the rules, which other tests hold against PyTorch and ONNX.
"""

import math
from typing import Any

import numpy as np

from opreg.dtypes import Array


class _Windows:
    """`taps` is [N, C, windows, taps], with 0 where `real` is false."""

    def __init__(self, kind: str, names: Any) -> None:
        self.kind, self.p, self.lowest = kind, names.get("pnorm"), names["lowest"]
        self.counts, self.last = names["counts"], names["data_format"] == "NHWC"
        self.cells, self.real, padded = (
            np.zeros((1, 1), int),
            np.ones((1, 1), bool),
            np.ones((1, 1)),
        )
        keys = ("size", "counts", "kernel_size", "stride", "pads", "dilation")
        for n, count, k, s, (before, after), d in zip(*map(names.get, keys), strict=True):
            at = np.add.outer(np.arange(count) * s, np.arange(k) * d) - before
            self.cells = np.kron(self.cells * n, at**0) + np.kron(self.cells**0, at)
            self.real = np.kron(self.real, (at >= 0) & (at < n))
            padded = np.kron(padded, at < n + after)
        self.divisors = np.maximum((padded if names.get("count_padding") else self.real).sum(1), 1)
        self.x = self._flat(names["x"])
        self.cells = np.where(self.real, self.cells, self.x.shape[2])
        self.taps = np.pad(self.x, [(0, 0), (0, 0), (0, 1)])[:, :, self.cells]

    def _flat(self, images: Array) -> Array:
        first = np.moveaxis(images, -1, 1) if self.last else images
        return first.reshape(*first.shape[:2], math.prod(first.shape[2:]))

    def _shaped(self, flat: Array, size: Any) -> Array:
        first = flat.reshape(*flat.shape[:2], *size)
        return np.moveaxis(first, 1, -1) if self.last else first

    def _pooled(self) -> Any:
        if self.kind == "max":
            peaks = self.taps.max(3, where=self.real, initial=-np.inf)
            return np.where(self.real.any(1), peaks, self.lowest)
        if self.kind == "pnorm":
            units, _, norms = self._scaled()
            return (units * norms)[..., 0]
        return self.taps.sum(3) / (self.divisors if self.kind == "avg" else 1)

    def _scaled(self) -> tuple[Array, Array, Array]:
        """Return each window's unit, which keeps powers in range; and its sizes and norm in it."""
        peaks = np.abs(self.taps).max(3, keepdims=True)
        units = np.where((peaks > 0) & (peaks < np.inf), peaks, 1)
        sizes = np.abs(self.taps) / units
        return units, sizes, (sizes**self.p).sum(3, keepdims=True) ** (1 / self.p)

    def forward(self) -> Array:
        return self._shaped(self._pooled(), self.counts)

    def backward(self, g: Array, size: Any) -> Array:
        y, given = self._pooled()[..., None], self._flat(g)[..., None]
        if self.kind == "max":
            peaks = ((self.taps == y) | np.isnan(self.taps)) & self.real
            shares = np.where(peaks & (peaks.cumsum(3) == 1), given, 0)
        elif self.kind == "pnorm":
            _, sizes, norms = self._scaled()
            slopes = np.sign(self.taps) * (sizes / norms) ** (self.p - 1)
            shares = np.where(self.taps == 0, 0, given * slopes)
        else:
            shares = given / (self.divisors[:, None] if self.kind == "avg" else 1) * self.cells**0
        dx = np.zeros((self.x.shape[2] + 1, *self.x.shape[:2]))
        np.add.at(dx, self.cells, shares.transpose(2, 3, 0, 1))
        return self._shaped(dx[:-1].transpose(1, 2, 0), size)


def pool(pooling_type: str, **names: Any) -> Array:
    return _Windows(pooling_type, names).forward()


def pool_bp(g: Array, pooling_type: str, **names: Any) -> Array:
    return _Windows(pooling_type, names).backward(g, names["size"])


def maxpool2d(**names: Any) -> Array:
    return pool("max", **names)


def maxpool2d_bp(g: Array, **names: Any) -> Array:
    return pool_bp(g, "max", **names)


def avgpool2d(**names: Any) -> Array:
    return pool("avg", **names)


def avgpool2d_bp(g: Array, **names: Any) -> Array:
    return pool_bp(g, "avg", **names)


def pnormpool2d(**names: Any) -> Array:
    return pool("pnorm", **names)


def pnormpool2d_bp(g: Array, **names: Any) -> Array:
    return pool_bp(g, "pnorm", **names)


def upsampling2d_bp(x: Array, g: Array, data_format: str) -> Array:
    at = data_format.index("H")
    (h, w), (tall, wide) = x.shape[at : at + 2], g.shape[at : at + 2]
    blocks = (*g.shape[:at], h, tall // max(h, 1), w, wide // max(w, 1), *g.shape[at + 2 :])
    return np.asarray(g.reshape(blocks).sum((at + 1, at + 3), float))


def _of_volumes(kind: str, data_format: str, **names: Any) -> Array:
    return pool(kind, data_format=data_format.replace("D", ""), **names)


def maxpool3dnew(**names: Any) -> Array:
    return _of_volumes("max", **names)


def avgpool3dnew(**names: Any) -> Array:
    return _of_volumes("avg", **names)
