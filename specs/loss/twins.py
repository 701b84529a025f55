"""The losses in NumPy."""

from typing import Any

import numpy as np

from opreg.dtypes import Array


def _reduced(errors: Any, names: Any) -> Any:
    weights, reduction = np.broadcast_to(names["weights"], errors.shape), names["reduction"]
    if reduction == "none":
        return weights * errors
    divisors = {"sum": 1, "mean_by_weight": weights.sum(), "mean_by_count": (weights != 0).sum()}
    return (weights * errors).sum() / divisors[reduction] if divisors[reduction] else 0.0


def _log_softmax(x: Array, axis: int) -> Any:
    shifted = x - x.max(axis, keepdims=True, initial=-np.inf)
    return shifted - np.logaddexp.reduce(shifted, axis, keepdims=True)


def absolute_difference_loss(predictions: Array, labels: Array, **names: Any) -> Any:
    return _reduced(np.abs(predictions - labels), names)


def mean_sqerr_loss(predictions: Array, labels: Array, **names: Any) -> Any:
    return _reduced((predictions - labels) ** 2, names)


def huber_loss(predictions: Array, labels: Array, delta: float, **names: Any) -> Any:
    d = np.abs(predictions - labels)
    return _reduced(np.where(d <= delta, d**2 / 2, delta * (d - delta / 2)), names)


def hinge_loss(predictions: Array, labels: Array, **names: Any) -> Any:
    return _reduced(np.maximum(0, 1 - (2 * labels - 1) * predictions), names)


def log_loss(predictions: Array, labels: Array, epsilon: float, **names: Any) -> Any:
    p = predictions.astype(np.longdouble)
    against = np.where(p < 0.25, np.log1p(epsilon - p), np.log(1 - p + epsilon))
    return _reduced(-labels * np.log(p + epsilon) - (1 - labels) * against, names)


def sigm_cross_entropy_loss(
    predictions: Array, labels: Array, smoothing: float, **names: Any
) -> Any:
    p, s = predictions, labels * (1 - smoothing) + smoothing / 2
    errors = np.where(p > 0, np.logaddexp(0, -p) + p * (1 - s), np.logaddexp(0, p) - p * s)
    return _reduced(errors, names)


def softmax_cross_entropy_loss(
    predictions: Array, labels: Array, smoothing: float, **names: Any
) -> Any:
    s = labels * (1 - smoothing) + np.divide(smoothing, labels.shape[-1])
    return _reduced(softmax_cross_entropy_loss_with_logits(predictions, s, -1), names)


def cosine_distance_loss(predictions: Array, labels: Array, axis: int, **names: Any) -> Any:
    return _reduced(1 - (predictions * labels).sum(axis, keepdims=True), names)


def softmax_cross_entropy_loss_with_logits(logits: Array, labels: Array, axis: int) -> Any:
    return -(labels * _log_softmax(logits, axis)).sum(axis)


def sparse_softmax_cross_entropy_loss_with_logits(labels: Array, logits: Array) -> Any:
    if not all(0 <= label < logits.shape[-1] for label in labels.ravel().tolist()):
        raise IndexError("a label is out of range")
    return -np.take_along_axis(_log_softmax(logits, -1), labels[..., None], -1)[..., 0]


def l2_loss(x: Array) -> Any:
    return np.float64(np.square(x.astype(np.longdouble)).sum() / 2)
