"""ONNX's random ops. With a seed they give the same values in every run, and else new ones."""

from typing import Any

import numpy as np

from opreg.dtypes import arithmetic
from opreg.graph.node import Node
from opreg.interop.importing import MappingOps
from opreg.interop.onnx.protos import dtype_of


def _drawn(ops: MappingOps, distribution: str, like: Node, dtype: Any, seed: float | None) -> Any:
    wide = arithmetic(dtype)
    if seed is None:
        return ops.noise(ops.to(like, wide), distribution)
    bits = int(np.array(seed, float).view(np.int64))
    return ops[f"random_{distribution}"](ops.shape_of(like), seed=bits, dtype=wide)


def random(
    distribution: str,
    ops: MappingOps,
    like: Node | None = None,
    *,
    shape: Any = (),
    dtype: int | None = None,
    seed: float | None = None,
    low: float = 0,
    high: float = 1,
    mean: float = 0,
    scale: float = 1,
) -> Any:
    """Add a RandomUniform or a RandomNormal, or the form that takes its shape from a tensor."""
    like = ops.fill(shape, 0.0) if like is None else like
    wanted = like.dtype if dtype is None else dtype_of(dtype)
    values = _drawn(ops, distribution, like, wanted, seed)
    return ops.to(values * (scale * (high - low)) + (mean + low), wanted)


def dropout(
    ops: MappingOps,
    x: Node,
    ratio: Any = 0.5,
    training_mode: Node | None = None,
    *,
    output_count: int,
    seed: int | None = None,
) -> Any:
    """Add a Dropout, which outside training changes nothing."""
    if training_mode is None or ops.known(training_mode) is False:
        return x if output_count < 2 else (x, ops.ones_as(x, "bool"))
    (wide,) = ops.widened(x)
    rate = ops.where(training_mode, ops.cast(0.5 if ratio is None else ratio, wide.dtype), 0)
    kept = _drawn(ops, "uniform", wide, wide.dtype, seed) >= rate
    return ops.to(ops.where(kept, wide / (1 - rate), 0), x.dtype), kept
