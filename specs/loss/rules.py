"""Rules of the losses."""

from typing import Any


def weighted(ops: Any, errors: Any, weights: Any, reduction: str) -> Any:
    """Return the errors times their weights, reduced."""
    if reduction == "none":
        return errors * weights
    total = ops.reduce_sum(errors * weights)
    if reduction == "sum":
        return total
    counted = weights if reduction == "mean_by_weight" else (weights != 0).astype(weights.dtype)
    divisor = ops.reduce_sum(ops.broadcast_to(counted, errors.shape))
    return ops.divide_no_nan(total, divisor)
