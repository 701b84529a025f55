"""The body of `grid_sample`."""

import math
from typing import Any

from opreg.shapes import Dim, maximum

_A = -0.75


def _weights(t: Any, mode: str) -> dict[int, Any]:
    """Return each tap's weight, by how far it lies from the cell before the point."""
    if mode == "linear":
        return {0: 1 - t, 1: t}
    near = [(s - 1) * ((_A + 2) * s * s - s - 1) for s in (t, 1 - t)]
    return {-1: _A * t * (t - 1) * (t - 1), 0: near[0], 1: near[1], 2: _A * (1 - t) * t * t}


def _taps(ops: Any, point: Any, n: Dim, mode: str, padding: str, aligned: bool) -> list[Any]:
    """Return for each tap along an axis its cell, whether that is there, and its weight."""
    at = (point + 1) / 2 * (n - 1) if aligned else ((point + 1) * n - 1) / 2
    base = ops.rint(at) if mode == "nearest" else ops.Floor(at)
    taps = []
    for offset, weight in ({0: 1} if mode == "nearest" else _weights(at - base, mode)).items():
        cell = base + offset
        if padding == "reflection":
            cell = cell % (maximum(2 * n - 2, 1) if aligned else 2 * n)
            cell = ops.minimum(cell, 2 * n - 1 - aligned - cell)
        index = ops.minimum(ops.maximum(cell.astype("int64"), 0), n - 1)
        taps.append((index, (cell >= 0) & (cell < n), weight))
    return taps


def sampled(ops: Any, x: Any, grid: Any, mode: str, padding: str, aligned: bool) -> Any:
    """Return the images' values at the points."""
    (batch, channels, *size), points = x.shape, grid.shape[1:-1]
    pixels = ops.permute(x.reshape(batch, channels, math.prod(size)), [0, 2, 1])
    pixels = pixels.reshape(batch * math.prod(size), channels)
    grid = grid.reshape(batch, math.prod(points), len(size))
    taps = [_taps(ops, grid[..., -1 - k], n, mode, padding, aligned) for k, n in enumerate(size)]

    def mixed(axis: int, place: Any) -> Any:
        if axis == len(size):
            return ops.gather(pixels, place)
        terms = []
        for index, is_there, weight in taps[axis]:
            values = mixed(axis + 1, place * size[axis] + index)
            values = ops.where(is_there[..., None], values, 0) if padding == "zeros" else values
            terms.append(values if mode == "nearest" else values * weight[..., None])
        return ops.mergeadd(terms)

    y = mixed(0, ops.range(batch, dtype="int64")[:, None])
    return ops.permute(y, [0, 2, 1]).reshape(batch, channels, *points)
