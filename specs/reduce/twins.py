"""The reductions in NumPy, on a matrix with one slice to a row."""

import math
from typing import Any

import numpy as np

from opreg.dtypes import Array

Axes = tuple[int, ...]


def _order(x: Array, axes: Axes) -> list[int]:
    return [axis for axis in range(x.ndim) if axis not in axes] + list(axes)


def _rows(x: Array, axes: Axes) -> Array:
    length = math.prod(x.shape[axis] for axis in axes)
    count = math.prod(n for axis, n in enumerate(x.shape) if axis not in axes)
    return x.transpose(_order(x, axes)).reshape(count, length)


def _from_rows(rows: Array, x: Array, axes: Axes) -> Array:
    order = _order(x, axes)
    return (
        rows.reshape([x.shape[axis] for axis in order]).transpose(np.argsort(order)).astype(x.dtype)
    )


def _per_slice(values: Any, x: Array, axes: Axes, keep_dims: bool) -> Array:
    shape = np.zeros(x.shape, bool).any(axes, keepdims=keep_dims).shape
    return np.array(values, float).reshape(shape)


def _kept(x: Array, mask: Array | None, axes: Axes) -> Array:
    return _rows(np.broadcast_to(True if mask is None else mask != 0, x.shape), axes)


def _norm(cells: Array, p: int) -> Any:
    peak = np.abs(cells).max(initial=0)
    return peak * np.sum(np.abs(cells / peak) ** p) ** (1 / p) if 0 < peak < np.inf else peak


def _pool(cells: Array, pooling_type: str, p: int) -> Any:
    if not cells.size:
        return 0
    if pooling_type == "pnorm":
        return _norm(cells, p)
    return getattr(cells, "mean" if pooling_type == "avg" else pooling_type)()


def _pool_gradient(cells: Array, g: float, pooling_type: str, p: int) -> Any:
    if pooling_type == "max":
        return np.where(np.arange(cells.size) == cells.argmax(), g, 0)
    if pooling_type == "pnorm":
        peak = abs(cells).max()
        sizes = abs(cells) / (peak if 0 < peak < np.inf else 1)  # the norm itself may overflow
        return np.where(cells == 0, 0, g * np.sign(cells) * (sizes / _norm(sizes, p)) ** (p - 1))
    return g / cells.size if pooling_type == "avg" else g


def global_pool(
    x: Array, mask: Array | None, pooling_type: str, pnorm: int, axes: Axes, keep_dims: bool
) -> Array:
    slices = zip(_rows(x.astype(np.float64), axes), _kept(x, mask, axes), strict=True)
    pooled = [_pool(row[kept], pooling_type, pnorm) for row, kept in slices]
    return _per_slice(pooled, x, axes, keep_dims)


def global_pool_bp(
    x: Array, g: Array, mask: Array | None, pooling_type: str, pnorm: int, axes: Axes
) -> Array:
    rows = _rows(x, axes)
    gradients = np.zeros_like(rows)
    for row, kept, gradient, share in zip(
        rows, _kept(x, mask, axes), gradients, g.flat, strict=True
    ):
        if kept.any():
            gradient[kept] = _pool_gradient(row[kept], float(share), pooling_type, pnorm)
    return _from_rows(gradients, x, axes)


def reduce_sum(x: Array, axes: Axes, keep_dims: bool) -> Any:
    return x.sum(axes, dtype=x.dtype, keepdims=keep_dims)


def sum_to(x: Array, like: Array) -> Any:
    padded = (1,) * (x.ndim - like.ndim) + like.shape
    axes = tuple(axis for axis in range(x.ndim) if padded[axis] != x.shape[axis])
    return reduce_sum(x, axes, True).reshape(like.shape)


def reduce_mean(x: Array, axes: Axes, keep_dims: bool) -> Array:
    rows = _rows(x.astype(np.float64), axes)
    return _per_slice(rows.sum(1) / rows.shape[1], x, axes, keep_dims)


def _limits(x: Array) -> tuple[Any, Any]:
    if x.dtype.kind in "iu":
        return np.iinfo(x.dtype).min, np.iinfo(x.dtype).max
    return (-np.inf, np.inf) if x.dtype.kind == "f" else (False, True)


def reduce_max(x: Array, axes: Axes, keep_dims: bool) -> Any:
    return x.max(axes, keepdims=keep_dims, initial=_limits(x)[0])


def reduce_min(x: Array, axes: Axes, keep_dims: bool) -> Any:
    return x.min(axes, keepdims=keep_dims, initial=_limits(x)[1])


def reduce_norm1(x: Array, axes: Axes, keep_dims: bool) -> Array:
    return global_pool(x, None, "pnorm", 1, axes, keep_dims)


def reduce_norm2(x: Array, axes: Axes, keep_dims: bool) -> Array:
    return global_pool(x, None, "pnorm", 2, axes, keep_dims)


def ismax(x: Array, axes: Axes) -> Array:
    rows = _rows(x, axes)
    return _from_rows(np.arange(rows.shape[1]) == rows.argmax(1)[:, None], x, axes) if x.size else x


def reduce_sum_bp(x: Array, g: Array, axes: Axes) -> Array:
    return global_pool_bp(x, g, None, "sum", 1, axes)


def reduce_mean_bp(x: Array, g: Array, axes: Axes) -> Array:
    return global_pool_bp(x, g, None, "avg", 1, axes)


def reduce_max_bp(x: Array, g: Array, axes: Axes) -> Array:
    return global_pool_bp(x, g, None, "max", 1, axes)


def reduce_min_bp(x: Array, g: Array, axes: Axes) -> Array:
    return global_pool_bp(-x, g, None, "max", 1, axes)


def reduce_norm1_bp(x: Array, g: Array, axes: Axes) -> Array:
    return global_pool_bp(x, g, None, "pnorm", 1, axes)


def reduce_norm2_bp(x: Array, g: Array, axes: Axes) -> Array:
    return global_pool_bp(x, g, None, "pnorm", 2, axes)


def argmax(x: Array, axes: Axes, keep_dims: bool) -> Any:
    shape = [
        1 if axis in axes else n for axis, n in enumerate(x.shape) if keep_dims or axis not in axes
    ]
    return _rows(x, axes).argmax(1).reshape(shape)


def argmin(x: Array, axes: Axes, keep_dims: bool) -> Any:
    return argmax(-x if x.dtype.kind == "f" else ~x, axes, keep_dims)


def reduce_prod(x: Array, axes: Axes, keep_dims: bool) -> Any:
    return x.prod(axes, dtype=x.dtype, keepdims=keep_dims)


def reduce_norm_max(x: Array, axes: Axes, keep_dims: bool) -> Any:
    return np.abs(x).max(axes, keepdims=keep_dims, initial=0)


def reduce_sqnorm(x: Array, axes: Axes, keep_dims: bool) -> Any:
    return np.square(x).sum(axes, keepdims=keep_dims)


def reduce_variance(x: Array, axes: Axes, keep_dims: bool, bias_corrected: bool) -> Any:
    return x.var(axes, ddof=int(bias_corrected), keepdims=keep_dims)


def reduce_stdev(x: Array, axes: Axes, keep_dims: bool, bias_corrected: bool) -> Any:
    centred = (x - x.mean(axes, keepdims=True)).astype(np.longdouble)
    count = max(_rows(x, axes).shape[1] - bias_corrected, 0)
    return np.sqrt(np.square(centred).sum(axes, keepdims=keep_dims) / count)


def moments(x: Array, axes: Axes, keep_dims: bool) -> Any:
    return x.mean(axes, keepdims=keep_dims), x.var(axes, keepdims=keep_dims)


def reduce_logsumexp(x: Array, axes: Axes, keep_dims: Any) -> Any:
    return np.logaddexp.reduce(x, axes, keepdims=keep_dims, initial=-np.inf)
