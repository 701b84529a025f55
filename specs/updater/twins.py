"""The updaters in NumPy."""

from typing import Any

import numpy as np

from opreg.dtypes import Array


def sgd_updater(g: Array, rate: float) -> Any:
    return rate * g


def nesterovs_updater(g: Array, v: Array, rate: float, momentum: float) -> Any:
    new_v = momentum * v - rate * g
    return rate * g - momentum * new_v, new_v


def ada_grad_updater(g: Array, h: Array, rate: float, epsilon: float) -> Any:
    new_h = h + g**2
    return rate * g / (np.sqrt(new_h) + epsilon), new_h


def rms_prop_updater(g: Array, h: Array, rate: float, decay: float, epsilon: float) -> Any:
    new_h = decay * h + (1 - decay) * g**2
    return rate * g / (np.sqrt(new_h) + epsilon), new_h


def adam_updater(
    g: Array, v: Array, m: Array, rate: float, beta1: float, beta2: float, epsilon: float, step: int
) -> Any:
    new_m, new_v = beta1 * m + (1 - beta1) * g, beta2 * v + (1 - beta2) * g**2
    correction = np.sqrt(1 - beta2 ** (step + 1)) / (1 - beta1 ** (step + 1))
    return rate * correction * new_m / (np.sqrt(new_v) + epsilon), new_v, new_m
