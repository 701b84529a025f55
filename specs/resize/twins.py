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
