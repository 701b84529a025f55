"""The sliding-window ops in NumPy. They work out the padding afresh, to check the rules."""

import math
from typing import Any

import numpy as np

from opreg.dtypes import Array

Pair = tuple[int, int]


def _cells_read(
    size: Pair, kernel_size: Pair, stride: Pair, padding: Pair, dilation: Pair, mode: str
) -> tuple[Array, Array]:
    """Return the row and the column of each [u, v, y, x]; one past the last stands for padding."""
    cells = []
    for n, k, s, p, d in zip(size, kernel_size, stride, padding, dilation, strict=True):
        extent = (k - 1) * d + 1
        count = len(range(0, n + 2 * p - extent + 1, s)) if mode == "VALID" else math.ceil(n / s)
        same = max(0, (count - 1) * s + extent - n) // 2
        before = {"VALID": p, "SAME": same, "CAUSAL": extent - 1}[mode]
        read = np.add.outer(np.arange(k) * d, np.arange(count) * s) - before
        cells.append(np.where((read >= 0) & (read < n), read, n))
    return cells[0][:, None, :, None], cells[1][None, :, None, :]


def im2col(
    x: Array,
    kernel_size: Pair,
    stride: Pair,
    padding: Pair,
    dilation: Pair,
    padding_mode: str,
    pad_value: float,
) -> Array:
    """Return the cells that the taps read."""
    n, c, height, width = x.shape
    rows, columns = _cells_read(
        (height, width), kernel_size, stride, padding, dilation, padding_mode
    )
    padded = np.full((n, c, height + 1, width + 1), pad_value, x.dtype)
    padded[:, :, :height, :width] = x
    return padded[:, :, rows, columns]


def col2im(
    col: Array, stride: Pair, padding: Pair, image_size: Pair, dilation: Pair, padding_mode: str
) -> Array:
    """Return the sum of the taps that fall on each cell."""
    n, c, kh, kw = col.shape[:4]
    rows, columns = _cells_read(image_size, (kh, kw), stride, padding, dilation, padding_mode)
    exact = np.float64 if col.dtype.kind == "f" else col.dtype
    padded = np.zeros((n, c, image_size[0] + 1, image_size[1] + 1), exact)
    np.add.at(padded.transpose(2, 3, 0, 1), (rows, columns), col.transpose(2, 3, 4, 5, 0, 1))
    return padded[:, :, :-1, :-1].astype(col.dtype)


def im2col_bp(
    x: Array, g: Array, stride: Pair, padding: Pair, dilation: Pair, padding_mode: str
) -> Array:
    """Return col2im of g, at x's size."""
    return col2im(g, stride, padding, (x.shape[2], x.shape[3]), dilation, padding_mode)


def extract_image_patches(x: Array, counts: tuple[int, ...], **names: Any) -> Array:
    places = []
    for n, count, k, s, d in zip(
        x.shape[1:3], counts, names["kernel_size"], names["stride"], names["dilation"], strict=True
    ):
        overhang = max((count - 1) * s + (k - 1) * d + 1 - n, 0)
        at = np.add.outer(np.arange(count) * s, np.arange(k) * d) - overhang // 2
        places.append(np.where((at >= 0) & (at < n), at, n))
    padded = np.pad(x, [(0, 0), (0, 1), (0, 1), (0, 0)])
    taps = padded[:, places[0][:, None, :, None], places[1][None, :, None, :]]
    return taps.reshape(*taps.shape[:3], np.prod(taps.shape[3:]))
