"""Sums, means and extremes across chunks, as a tree whose leaves are the chunks."""

import math
from typing import Any

import numpy as np

from opreg.dtypes import BY_NAME, arithmetic, is_float
from opreg.interop.dask.shipping import Shipped, Task
from opreg.spec.binding import accept_arguments
from opreg.spec.resolution import Resolved
from opreg.spec.tracer import Tracer
from opreg.spec.traits import REDUCTIONS

# How many partial results along each axis one task takes.
_FAN_IN = 8


def reduces(resolved: Resolved) -> bool:
    """Return whether a call has, at any depth, an op that may work across chunks."""
    if resolved.runs_body:
        return any(reduces(step.resolved) for step in resolved.trace.steps)
    return resolved.spec.traits.computes in REDUCTIONS or bool(resolved.spec.traits.formula)


def across_chunks(tracer: Tracer, resolved: Resolved, x: Any) -> Any:
    """Return the output of a call that `computes` a reduction of this array."""
    kind, axes, ops = resolved.spec.traits.computes, resolved.scope["axes"], tracer.ops
    (y,) = resolved.named.values()
    count, dtype = math.prod(x.shape[axis] for axis in axes), arithmetic(y.dtype)
    if kind == "mean" and not is_float(x.dtype):
        dtype = BY_NAME["float64"]
    x = x if x.dtype == dtype else ops.cast(x, dtype)
    spec = tracer.built_in("reduce_sum" if kind == "mean" else f"reduce_{kind}")
    arguments = accept_arguments(spec, {"axes": axes or "none", "keep_dims": True})
    task = Task(Shipped(spec, tracer.vocabulary), arguments).first
    # A chunk that a filter has emptied has no extreme.
    x = x.rechunk({axis: tuple(filter(None, x.chunks[axis])) for axis in axes}, method="tasks")
    while any(x.shape[axis] > 1 for axis in axes):
        chunks = [(1,) * len(sizes) if k in axes else sizes for k, sizes in enumerate(x.chunks)]
        x = x.map_blocks(task, chunks=chunks, meta=np.empty((0,) * x.ndim, dtype), token=spec.name)
        x = x.rechunk(dict.fromkeys(axes, _FAN_IN), method="tasks")
    dropped = axes[: x.ndim - y.rank]
    x = x[tuple(0 if axis in dropped else slice(None) for axis in range(x.ndim))]
    x = ops.divide(x, count) if kind == "mean" else x
    return x if x.dtype == y.dtype else ops.cast(x, y.dtype)
