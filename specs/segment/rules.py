"""Rules of the ops that reduce the rows with each id."""

import math
from typing import Any

import numpy as np

from opreg.shapes import Dim
from opreg.spec import RawCall


def bincount_call(call: RawCall) -> RawCall:
    """Return the call with the two lengths, if they are its last inputs, by name."""
    count = len(call.inputs)
    if count not in (3, 4):
        return call
    named = {"dtype": call.inputs[1].dtype} if count == 3 else {}
    call, most = call.take_number(count - 1, "max_length")
    call, least = call.take_number(count - 2, "min_length")
    return call._replace(named={**named, **call.named, "min_length": least, "max_length": most})


def greatest(dtype: Any) -> float:
    """Return the largest finite float of a dtype. For an integer one, the kernel needs none."""
    if dtype.kind in "iu":
        return 0.0
    return 2.0**128 - 2.0**120 if dtype.name == "bfloat16" else float(np.finfo(dtype).max)


def sharing(ops: Any, y: Any, x: Any, ids: Any) -> Any:
    """Return for each row how many have its id, as it broadcasts against x."""
    counts = ops.unsorted_segment_sum(ops.ones_as(ids, "int64"), ids, y.shape[0])
    return ops.unsqueeze(ops.gather(counts, ids), [*range(1, x.rank)])


def to_first_equal(ops: Any, g: Any, x: Any, ids: Any, y: Any) -> Any:
    """Return g at the first row of each segment that has its extreme, or NaN."""
    rows = ops.unsqueeze(ops.range(x.shape[0], dtype="int64"), [*range(1, x.rank)])
    claims = ops.where((x == ops.gather(y, ids)) | (x != x), rows, x.shape[0])
    firsts = ops.unsorted_segment_min(claims, ids, y.shape[0])
    return ops.where(ops.gather(firsts, ids) == rows, ops.gather(g, ids), 0)


def capped(ops: Any, values: Any, count: Dim) -> Any:
    """Return the values, with `count` for each that is dropped."""
    wide = values.astype("uint64" if values.dtype.kind == "u" else "int64")
    return ops.minimum(wide, count)


def weighed(ops: Any, values: Any, weights: Any, count: Dim) -> Any:
    """Return the sum of the weights of each value below the count."""
    size = math.prod(values.shape)
    ids = capped(ops, values, count).reshape(size)
    return ops.unsorted_segment_sum(weights.reshape(size), ids, count + 1)[:-1]


def confusions(ops: Any, labels: Any, predictions: Any, weights: Any, classes: Any) -> Any:
    """Return the matrix, in the dtype of the weights."""
    pairs = ops.stack([labels.astype("int64"), predictions.astype("int64")])
    classes = ops.count_indices(pairs).size if classes is None else classes
    # Looking them up refuses a class that is out of range.
    pairs = ops.gather(ops.range(classes, dtype="int64"), pairs)
    terms = ops.ones_as(labels, "int64") if weights is None else weights
    sums = ops.unsorted_segment_sum(terms, pairs[0] * classes + pairs[1], classes * classes)
    return sums.reshape(classes, classes)
