"""The ops that pick elements by their values, in NumPy."""

from typing import Any

import numpy as np

from opreg.dtypes import Array


def top_k(x: Array, k: int, by_value: bool) -> tuple[Array, Array]:
    # Sorted upward from the far end, NaN comes last, and so does the earliest of a tie.
    indices = x.shape[-1] - 1 - np.argsort(x[..., ::-1], kind="stable")[..., ::-1][..., :k]
    indices = indices if by_value else np.sort(indices)
    return np.take_along_axis(x, indices, -1), indices


def in_top_k(x: Array, targets: Array, k: int) -> Array:
    if (targets < 0).any():
        raise IndexError("a target is negative")
    pairs = zip(x, targets.tolist(), strict=True)
    return np.array([np.count_nonzero(row > row[target]) < k for row, target in pairs], bool)


def unique_with_counts(x: Array) -> tuple[Array, Array, Array]:
    _, firsts, places, counts = np.unique(x.ravel(), True, True, True)
    order = np.argsort(firsts)
    return x.ravel()[firsts[order]], np.argsort(order)[places], counts[order]


def unique(x: Array) -> tuple[Array, Array]:
    return unique_with_counts(x)[:2]


def Where(condition: Array) -> Array:
    return np.argwhere(condition)


def listdiff(x: Array, y: Array) -> tuple[Array, Array]:
    indices = np.flatnonzero((x[:, None] != y).all(1))
    return x[indices], indices


def non_max_suppression(
    boxes: Array, scores: Array, max_boxes: int, max_overlap: float, score_floor: float
) -> Array:
    low, high = np.minimum(boxes[:, :2], boxes[:, 2:]), np.maximum(boxes[:, :2], boxes[:, 2:])
    areas = (high - low).prod(1)
    kept: list[Any] = []
    for box in np.argsort(-scores, kind="stable"):
        sides = np.minimum(high[kept], high[box]) - np.maximum(low[kept], low[box])
        shared = np.maximum(sides, 0).prod(1)
        overlaps = shared / (areas[kept] + areas[box] - shared)
        if len(kept) < max_boxes and scores[box] > score_floor and not any(overlaps > max_overlap):
            kept.append(box)
    return np.array(kept, np.int32)


def non_max_suppression_v3(
    boxes: Array, scores: Array, max_boxes: int, max_overlap: float, score_floor: float
) -> Array:
    return non_max_suppression(boxes, scores, max_boxes, max_overlap, score_floor)


def suppress_by_class(
    boxes: Array, scores: Array, max_boxes: int, max_overlap: float, score_floor: float
) -> Array:
    limits = max_boxes, max_overlap, score_floor
    lines = np.ndindex(scores.shape[:2] if scores.size else 0)
    rows = [
        (*at, i) for at in lines for i in non_max_suppression(boxes[at[0]], scores[at], *limits)
    ]
    return np.array(rows, np.int64).reshape(-1, 3)


def dense_rank(x: Array, axis: int) -> Array:
    slices = (part.ravel().tolist() for part in np.moveaxis(x, axis, 0))
    keys = [tuple((1, 0) if value != value else (0, value) for value in each) for each in slices]
    ranks = {key: rank for rank, key in enumerate(sorted(set(keys)))}
    return np.array([ranks[key] for key in keys], np.int64)
