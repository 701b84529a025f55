"""The op in NumPy."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def suppress_boxes(boxes: Array, scores: Array, overlap: float, limit: int | None) -> Array:
    """Go down the scores, and keep each box that is clear of those already kept."""
    starts, ends, areas = boxes[:, :2], boxes[:, :2] + boxes[:, 2:], boxes[:, 2] * boxes[:, 3]
    sides = np.fmin(ends[:, None], ends) - np.fmax(starts[:, None], starts)
    both = np.fmax(0, sides).prod(-1)
    clashes = (both > 0) & (both > overlap * (areas[:, None] + areas - both))
    kept: list[int] = []
    for box in np.argsort(-scores, kind="stable"):
        if not (np.isnan(scores[box]) or clashes[box, kept].any()):
            kept.append(box)
    return np.array(kept[:limit], np.int64)
