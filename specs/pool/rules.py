"""Rules of the pooling ops."""

from typing import Any

import numpy as np

from opreg.shapes import Shape


def lowest_finite(dtype: Any) -> float:
    """Return the most negative number that a float dtype holds."""
    return -(2.0**128 - 2.0**120) if dtype.name == "bfloat16" else float(np.finfo(dtype).min)


def at_peaks(ops: Any, v: Any, x: Any, counts: Shape, *geometry: Any) -> Any:
    """Return v at the first maximum of each window of x, given the taps, stride, pads and so on."""
    *windows, data_format = geometry
    first = 2 if data_format == "NCHW" else 1
    taps = [first + 2 * axis + 1 for axis in range(len(counts))]
    peaks = ops.ismax(windows_of(ops, x, -np.inf, first, counts, *windows), taps)
    return ops.where(peaks, windows_of(ops, v, 0, first, counts, *windows), 0).sum(taps)


def windows_of(ops: Any, x: Any, fill: float, first: int, *geometry: Shape) -> Any:
    """Return x with an axis of windows and one of taps in place of each from `first` on."""
    for axis, (count, taps, step, (before, _), gap) in [
        *enumerate(zip(*geometry, strict=True), first)
    ][::-1]:
        starts = ops.range(count, dtype="int64").reshape(count, 1) * step - before
        cells, size = starts + np.arange(taps) * gap, x.shape[axis]
        padded = ops.pad(x, [(0, 1)], constant=fill, axes=[axis])
        x = ops.gather(padded, ops.where((cells >= 0) & (cells < size), cells, size), axis)
    return x


def _over(ops: Any, a: Any, norms: Any, power: float) -> Any:
    return ops.where(norms > 0, a / ops.where(norms > 0, norms, 1) ** power, 0)


def norm_slope(ops: Any, v: Any, x: Any, p: int, geometry: Any, data_format: str) -> Any:
    """Return how fast each window's p-norm changes as x moves along v."""
    settings = *geometry, False, p, data_format
    sums = ops.pool(v * ops.sign(x) * abs(x) ** (p - 1), "sum", *settings)
    return _over(ops, sums, ops.pool(x, "pnorm", *settings), p - 1)


def norm_curvature(
    ops: Any, v: Any, x: Any, g: Any, p: int, geometry: Any, data_format: str
) -> Any:
    """Return how fast the gradient of those norms does."""
    if p == 1:
        return 0
    settings = *geometry, False, p, data_format
    norms, slopes = ops.pool(x, "pnorm", *settings), norm_slope(ops, v, x, p, geometry, data_format)
    own = ops.pool_bp(x, _over(ops, g, norms, p - 1), "sum", *settings) * v * abs(x) ** (p - 2)
    return (own - ops.pool_bp(x, _over(ops, g * slopes, norms, 1), "pnorm", *settings)) * (p - 1)
