"""ND4J's further activations in NumPy."""

from typing import Any

import numpy as np

from opreg.dtypes import Array


def elu(x: Array, alpha: float) -> Any:
    return np.where(x >= 0, x, alpha * np.expm1(x))


def selu(x: Array) -> Any:
    return np.where(x >= 0, 1.0507009873554805 * x, 1.7580993408473766 * np.expm1(x))


def softplus(x: Array) -> Any:
    return np.logaddexp(0, x)


def softsign(x: Array) -> Any:
    return x / (1 + np.abs(x))


def hardtanh(x: Array) -> Any:
    return np.clip(x, -1, 1)


def hardsigmoid(x: Array) -> Any:
    return np.clip(0.2 * x + 0.5, 0, 1)


def rationaltanh(x: Array) -> Any:
    a = np.abs(x) / 1.5
    total = a + a**2 + 1.41645 * a**4
    return 1.7159 * np.sign(x) * np.where(a < 1, total / (1 + total), 1 - 1 / (1 + total))


def rectifiedtanh(x: Array) -> Any:
    return np.maximum(0, np.tanh(x))


def thresholdedrelu(x: Array, threshold: float) -> Any:
    return np.where(x > threshold, x, 0)


def crelu(x: Array) -> Any:
    return np.maximum(np.concatenate([x, -x], -1), 0)


def prelu(x: Array, slopes: Array, shared_axes: tuple[int, ...]) -> Any:
    shape = [1 if axis in shared_axes else n for axis, n in enumerate(x.shape)][1:]
    return np.where(x < 0, slopes.reshape(shape) * x, x)
