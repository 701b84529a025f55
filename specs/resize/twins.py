"""The resizing ops in NumPy, a cell at a time, at positions that are exact fractions."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from opreg.dtypes import Array

_HALF = Fraction(1, 2)


def _positions(old: int, new: int, align_corners: bool, half_pixel: bool) -> list[Fraction]:
    ratio = Fraction(old - 1, new - 1) if align_corners and new > 1 else Fraction(old, new)
    return [(j + _HALF * half_pixel) * ratio for j in range(new)]


def resize_nearest_neighbor(
    x: Array, size: tuple[int, int], align_corners: bool, half_pixel: bool
) -> Array:
    for axis, new in zip((-3, -2), size, strict=True):
        places = _positions(x.shape[axis], new, align_corners, half_pixel)
        x = x.take([math.floor(p + _HALF * align_corners) for p in places], axis, mode="clip")
    return x


def resize_bilinear(x: Array, size: tuple[int, int], align_corners: bool, half_pixel: bool) -> Any:
    y: Any = x if x.dtype.kind == "f" else x.astype(float)
    for axis, new in zip((-3, -2), size, strict=True):
        lines, made = np.moveaxis(y, axis, 0), []
        for p in _positions(len(lines), new, align_corners, half_pixel):
            low, t = divmod(
                min(max(p - _HALF * half_pixel, Fraction(0)), Fraction(len(lines) - 1)), 1
            )
            made.append(float(1 - t) * lines[low] + float(t) * lines[low + 1] if t else lines[low])
        y = np.stack(made, axis)
    return y


def _cubic(t: Any, a: Any) -> Any:
    near, far = (a + 2) * t**3 - (a + 3) * t**2 + 1, a * (t**3 - 5 * t**2 + 8 * t - 4)
    return np.where(t <= 1, near, np.where(t < 2, far, 0))


def _plain(real: float) -> Fraction:
    simple = Fraction(real).limit_denominator(4096)
    return simple if np.float32(float(simple)) == np.float32(real) else Fraction(real)


def _source(j: int, n: int, m: int, scale: Any, coordinates: str, region: Any) -> Any:
    match coordinates:
        case "align_corners":
            return Fraction(j * (n - 1), max(m - 1, 1))
        case "tf_crop_and_resize":
            start, end = map(_plain, region)
            return (start + (end - start) * (Fraction(j, m - 1) if m > 1 else _HALF)) * (n - 1)
        case "asymmetric":
            return j / scale
        case "tf_half_pixel_for_nn":
            return (j + _HALF) / scale
        case "half_pixel_symmetric":
            return _HALF * n * (1 - m / (scale * n)) + (j + _HALF) / scale - _HALF
    return 0 if coordinates != "half_pixel" and m == 1 else (j + _HALF) / scale - _HALF


def _cell_at(lines: Array, p: Any, scale: Any, names: dict[str, Any]) -> Any:
    n = len(lines)
    if names["mode"] == "nearest":
        down, up = math.ceil(p - _HALF), math.floor(p + _HALF)
        cells = {"floor": math.floor(p), "ceil": math.ceil(p), "round_prefer_floor": down}
        return lines[min(max(cells.get(names["rounding"], up), 0), n - 1)]
    narrowing, weights = min(scale, 1) if names["antialias"] else 1, {}
    for k in range(math.floor(p - 2 / narrowing), math.ceil(p + 2 / narrowing) + 1):
        t = abs(k - p) * narrowing
        weight = (
            max(1 - t, 0) if names["mode"] == "linear" else _cubic(t, Fraction(names["cubic_a"]))
        )
        if weight and (0 <= k < n or not names["exclude_outside"]):
            weights[k] = np.asarray(weight).item()
    total = sum(weights.values()) or 1
    terms = (lines[min(max(k, 0), n - 1)] * float(w / total) for k, w in weights.items())
    return sum(terms, np.zeros_like(lines[0]))


def resize(x: Array, sizes: Any, scales: Any, axes: Any, fit: str, **names: Any) -> Any:
    axes, shape = [axis % x.ndim for axis in axes] or [*range(x.ndim)], list(x.shape)
    ratios: Any = [Fraction(m, shape[axis] or 1) for axis, m in zip(axes, sizes, strict=False)]
    ratios = (
        ratios
        if fit == "stretch"
        else [(max if "small" in fit else min)(ratios or [0])] * len(ratios)
    )
    ratios = ratios or [*map(_plain, scales)]
    for axis, scale in zip(axes, ratios, strict=True):
        shape[axis] = math.floor(shape[axis] * scale + _HALF * bool(sizes))
    if not math.prod(shape):
        return np.zeros(shape, x.dtype)
    outside = np.zeros(shape, bool)
    for at, (axis, scale) in enumerate(zip(axes, ratios, strict=True)):
        lines, m, region = np.moveaxis(x, axis, 0), shape[axis], names["region"][at :: len(axes)]
        places = [_source(j, len(lines), m, scale, names["coordinates"], region) for j in range(m)]
        x = np.stack([_cell_at(lines, p, scale, names) for p in places], axis)
        if names["coordinates"] == "tf_crop_and_resize":
            np.moveaxis(outside, axis, 0)[[not 0 <= p <= len(lines) - 1 for p in places]] = True
    fill = np.array(names["fill_value"])
    if x.dtype.kind in "iu":
        limits = np.iinfo(x.dtype)
        fill = np.array(min(max(int(np.nan_to_num(fill)), limits.min), limits.max), x.dtype)
    return np.where(outside, fill.astype(x.dtype), x)


def grid_sample(x: Array, grid: Array, mode: str, padding_mode: str, align_corners: bool) -> Any:
    examples = np.arange(len(x)).reshape(-1, *[1] * (grid.ndim - 2))

    def read(*cells: Any) -> Any:
        if len(cells) == x.ndim - 2:
            return np.moveaxis(x, 1, -1)[(examples, *cells)]
        n, point = x.shape[2 + len(cells)], grid[..., -1 - len(cells)]
        p = (point + 1) / 2 * (n - 1) if align_corners else ((point + 1) * n - 1) / 2
        there = np.arange(n)
        mirrored = np.concatenate([there, there[-2:0:-1] if align_corners else there[::-1]])
        total: Any = 0
        for step in {"nearest": [0], "linear": [0, 1], "cubic": [-1, 0, 1, 2]}[mode]:
            k = np.rint(p) if mode == "nearest" else np.floor(p) + step
            if padding_mode == "reflection":
                cell = mirrored[np.nan_to_num(k % len(mirrored)).astype(int)]
            else:
                cell = np.nan_to_num(k).clip(0, n - 1).astype(int)
            values, t = read(*cells, cell), np.abs(p - k)[..., None]
            values = np.where(((cell == k) | (padding_mode != "zeros"))[..., None], values, 0)
            weight = 1 - t if mode == "linear" else _cubic(t, -0.75) + 0 * t
            total += values if mode == "nearest" else values * weight
        return total

    return np.moveaxis(read(), -1, 1)
