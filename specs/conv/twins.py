"""The convolutions in NumPy, a tap at a time, in float64. Images are surrounded by zeros.

The geometry is taken from the rules, which other tests hold against PyTorch and ONNX.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from opreg.dtypes import Array

Sizes = tuple[int, ...]


class _Layer:
    """A convolution whose images are [N, groups, channels, ...]."""

    def __init__(self, w: Array, groups: int, formats: tuple[str, str], *geometry: Any) -> None:
        self.size, self.counts, self.stride, self.pads, self.dilation = geometry
        self.groups, self.last = groups, formats[0] == "NHWC"
        self.places = {"YXIO": (-1, -2), "OIYX": (0, 1), "OYXI": (0, -1)}[formats[1]]
        self.w: Any = np.moveaxis(w.astype(float), self.places, (0, 1))
        self.taps = self.w.shape[2:]

    def _split(self, images: Array) -> Array:
        first = np.moveaxis(images, -1, 1) if self.last else images
        n, channels, *size = first.shape
        return first.astype(float).reshape(n, self.groups, channels // self.groups, *size)

    def _join(self, images: Array, bias: Array | None) -> Array:
        n, groups, channels, *size = images.shape
        last = np.moveaxis(images.reshape(n, groups * channels, *size), 1, -1)
        last = last if bias is None else last + bias.ravel()
        return last if self.last else np.moveaxis(last, -1, 1)

    def _weights(self, tap: Sizes) -> Any:
        outputs, inputs = self.w.shape[:2]
        return self.w[:, :, *tap].reshape(self.groups, outputs // self.groups, inputs)

    def _padded(self, images: Array) -> Array:
        """Add a 0 at the end of each spatial axis, which stands for all that is outside."""
        return np.pad(self._split(images), [(0, 0)] * 3 + [(0, 1)] * len(self.taps))

    def _read(self, padded: Any, places: list[Array]) -> Any:
        sizes = [n - 1 for n in padded.shape[3:]]
        inside = (
            np.where((at >= 0) & (at < n), at, n) for at, n in zip(places, sizes, strict=True)
        )
        return padded[..., *np.ix_(*inside)]

    def _origins(self, tap: Sizes) -> list[int]:
        return [u * d - ends[0] for u, d, ends in zip(tap, self.dilation, self.pads, strict=True)]

    def _patches(self, x: Array) -> Iterator[tuple[Sizes, Array]]:
        images = self._padded(x)
        for tap in np.ndindex(self.taps):
            axes = zip(self.counts, self.stride, self._origins(tap), strict=True)
            yield tap, self._read(images, [np.arange(n) * s + origin for n, s, origin in axes])

    def forward(self, x: Array, bias: Array | None) -> Array:
        terms = (np.einsum("ngi...,goi->ngo...", p, self._weights(t)) for t, p in self._patches(x))
        return self._join(np.asarray(sum(terms)), bias)

    def backward(self, g: Array, bias: Array | None) -> Array:
        images = self._padded(g)
        dx: Any = np.zeros((len(images), self.groups, self.w.shape[1], *self.size))
        for tap in np.ndindex(self.taps):
            axes = list(zip(self.size, self.stride, self._origins(tap), strict=True))
            cells = [np.arange(origin % s, n, s) for n, s, origin in axes]
            windows = [(at - origin) // s for at, (_, s, origin) in zip(cells, axes, strict=True)]
            read = self._read(images, windows)
            dx[..., *np.ix_(*cells)] += np.einsum("ngo...,goi->ngi...", read, self._weights(tap))
        return self._join(dx, bias)

    def weights(self, x: Array, g: Array) -> Array:
        dw: Any = np.zeros_like(self.w)
        spatial, split = "xyz"[: len(self.taps)], self._split(g)
        for tap, patch in self._patches(x):
            sums = np.einsum(f"ngi{spatial},ngo{spatial}->goi", patch, split)
            dw[:, :, *tap] = sums.reshape(dw.shape[:2])
        return np.asarray(np.moveaxis(dw, (0, 1), self.places))

    def gradients(self, x: Array, bias: Array | None, g: Array) -> list[Array]:
        sums = g.astype(float).sum((0, 1, 2) if self.last else (0, 2, 3))
        dbias = [] if bias is None else [sums.reshape(bias.shape)]
        return [self.backward(g, None), self.weights(x, g), *dbias]


def _layer(names: Any, groups: int = 1, w: Array | None = None) -> _Layer:
    geometry = (names[name] for name in ("size", "counts", "stride", "pads", "dilation"))
    formats = names["data_format"], names["weights_format"] if w is None else "OIYX"
    return _Layer(names["w"] if w is None else w, groups, formats, *geometry)


def conv(x: Array, bias: Array | None, groups: int, **names: Any) -> Array:
    return _layer(names, groups).forward(x, bias)


def conv_transpose(x: Array, bias: Array | None, groups: int, **names: Any) -> Array:
    return _layer(names, groups).backward(x, bias)


def conv_weights_bp(x: Array, g: Array, groups: int, **names: Any) -> Array:
    return _layer(names, groups).weights(x, g)


def conv2d(x: Array, bias: Array | None, **names: Any) -> Array:
    return _layer(names).forward(x, bias)


def deconv2d(x: Array, bias: Array | None, **names: Any) -> Array:
    return _layer(names).backward(x, bias)


def conv2d_bp(x: Array, bias: Array | None, g: Array, **names: Any) -> tuple[Array, ...]:
    return tuple(_layer(names).gradients(x, bias, g))


def _depthwise(names: Any) -> _Layer:
    w = _layer(names).w
    multiplier, channels, *taps = w.shape
    grouped = w.swapaxes(0, 1).reshape(channels * multiplier, min(channels, 1), *taps)
    return _layer(names, max(channels, 1), grouped)


def depthwise_conv2d(x: Array, bias: Array | None, **names: Any) -> Array:
    return _depthwise(names).forward(x, bias)


def depthwise_conv2d_bp(x: Array, bias: Array | None, g: Array, **names: Any) -> tuple[Array, ...]:
    dx, dw, *dbias = _depthwise(names).gradients(x, bias, g)
    dense = _layer(names)
    dw = dw.reshape(dense.w.swapaxes(0, 1).shape)
    return dx, np.moveaxis(dw, (1, 0), dense.places), *dbias


def conv3dnew(x: Array, bias: Array | None, **names: Any) -> Array:
    last, weights = names["data_format"][-1] == "C", names["weights_format"]
    places = weights.index("O"), weights.index("I")
    names |= {"data_format": "NHWC" if last else "NCHW"}
    return _layer(names, w=np.moveaxis(names["w"], places, (0, 1))).forward(x, bias)


def conv1d(stride: int, dilation: int, **names: Any) -> Array:
    return conv3dnew(stride=[stride], dilation=[dilation], **names)


def sconv2d(x: Array, pointwise: Array | None, bias: Array | None, **names: Any) -> Array:
    if pointwise is None:
        return depthwise_conv2d(x, bias, **names)
    one_tap = {"w": pointwise, "stride": (1, 1), "pads": [(0, 0)] * 2, "size": names["counts"]}
    return conv2d(depthwise_conv2d(x, None, **names), bias, **names | one_tap)
