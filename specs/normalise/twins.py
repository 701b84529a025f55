"""The normalising ops in NumPy."""

from typing import Any

import numpy as np

from opreg.dtypes import Array

Axes = tuple[int, ...]


def log_softmax(x: Array, axis: int) -> Any:
    peak = x.max(axis, keepdims=True, initial=-np.inf)
    return x - peak - np.logaddexp.reduce(x - peak, axis, keepdims=True)


def softmax(x: Array, axis: int) -> Any:
    return np.exp(log_softmax(x, axis))


def softmax_bp(x: Array, g: Array, axis: int) -> Any:
    s = softmax(x, axis)
    if x.size:  # a shift of g changes nothing, but this one keeps the largest term from cancelling
        shift = np.take_along_axis(g, x.argmax(axis, keepdims=True), axis)
        g = g - np.where(np.isfinite(shift), shift, 0)
    return s * (g - (g * s).sum(axis, keepdims=True))


def _along(parameter: Array | None, x: Array, axes: Axes, otherwise: float = 0) -> Any:
    shape = [n if axis in axes else 1 for axis, n in enumerate(x.shape)]
    return otherwise if parameter is None else parameter.reshape(shape)


def batchnorm(
    x: Array,
    mean: Array,
    variance: Array,
    gamma: Array | None,
    beta: Array | None,
    axes: Axes,
    epsilon: float,
) -> Any:
    z = (x - _along(mean, x, axes)) / np.sqrt(_along(variance, x, axes) + epsilon)
    return _along(gamma, x, axes, 1) * z + _along(beta, x, axes)


def layer_norm(
    x: Array, gain: Array, bias: Array | None, axes: Axes, channels_first: bool, epsilon: float
) -> Any:
    wide, channels = x.astype(np.longdouble), (1 if channels_first else x.ndim - 1,)
    if not x.size:
        return x
    centred = wide - wide.mean(axes, keepdims=True)
    spread = np.sqrt((centred**2).mean(axes, keepdims=True) + epsilon)
    z = np.where(np.ptp(wide, axes, keepdims=True) == 0, 0, centred / spread)
    return _along(gain, x, channels) * z + _along(bias, x, channels)


def standardize(x: Array, axes: Axes) -> Any:
    return layer_norm(x, np.ones(x.shape[-1]), None, axes, False, 0)


def clipbynorm(x: Array, axes: Axes, limit: float) -> Any:
    norms = np.sqrt(np.square(x.astype(np.longdouble)).sum(axes, keepdims=True))
    return np.where(norms > limit, x * (limit / norms), x)


def lrn(x: Array, radius: int, bias: float, alpha: float, beta: float) -> Any:
    sums = np.zeros_like(x)
    for c in range(x.shape[-1]):
        sums[..., c] = np.square(x[..., max(c - radius, 0) : c + radius + 1]).sum(-1)
    return x / (bias + alpha * sums) ** beta


def batchnorm_train(x: Array, gamma: Array, beta: Array, axis: int, epsilon: float) -> Any:
    others = tuple(k for k in range(x.ndim) if k != axis)
    mean, variance = np.asarray(x.mean(others)), np.asarray(x.var(others))
    return batchnorm(x, mean, variance, gamma, beta, (axis,), epsilon), mean, variance
