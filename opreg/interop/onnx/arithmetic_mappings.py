"""ONNX's ops that take several steps of arithmetic. Parameters are named for its attributes.

No step before the last may lose what the result has room for.
"""

from functools import partial, reduce
from typing import Any

import numpy as np

from opreg.dtypes import is_float
from opreg.errors import ShapeError
from opreg.graph.node import Node
from opreg.interop.importing import MappingOps, require_support
from opreg.interop.onnx.protos import dtype_of
from opreg.program.call import is_small

# A float64 holds any multiple of this that fits in 64 bits.
_EXACT_STEP = 2 ** (64 - 53)


def power(ops: MappingOps, x: Node, y: Node) -> Any:
    """Add a Pow, whose exponent has a dtype of its own."""
    if x.dtype == y.dtype or _is_known_to_fit(ops, y, x.dtype):
        return ops.Pow(x, ops.to(y, x.dtype))
    if is_float(x.dtype):
        return ops.to(_real_power(ops, x, y), x.dtype)
    if not is_float(y.dtype):
        return ops.to(ops.Pow(ops.to(x, "int64"), ops.to(y, "int64")), x.dtype)
    # A float64 has too few digits for some whole powers, but it tells which of them fit.
    rough, whole = _real_power(ops, x, y), ops.to(ops.maximum(y, 0), x.dtype)
    fits = abs(rough) < float(np.iinfo(x.dtype).max)
    is_exact = ops.multiply(fits, ops.equals(ops.to(y, "float64"), whole))
    return ops.where(is_exact, ops.Pow(x, whole), ops.to(rough, x.dtype))


def _is_known_to_fit(ops: MappingOps, node: Node, dtype: Any) -> bool:
    """Return whether it is a constant, such as 2 or 0.5, that this float dtype holds exactly."""
    known = ops.known(node) if is_float(dtype) and is_small(node) else None
    with np.errstate(over="ignore"):
        return known is not None and np.array(known, float).astype(dtype).tolist() == known


def _real_power(ops: MappingOps, x: Node, y: Node) -> Any:
    base = ops.to(x, "float64")
    if is_float(y.dtype) or y.dtype.itemsize < 8:
        return base**y
    # Rounding the exponent would lose whether it is odd.
    most = y / _EXACT_STEP * _EXACT_STEP
    return base**most * base ** (y - most)


def reduction(
    op: str,
    ops: MappingOps,
    x: Node,
    axes: Any = (),
    *,
    keepdims: int = 1,
    noop_with_empty_axes: int = 0,
) -> Any:
    """Add a ReduceSum or one of its kin. The axes are an attribute or an input."""
    count = (axes.shape and axes.shape[0]) if isinstance(axes, Node) else len(axes)
    if count == 0:
        axes = "none" if noop_with_empty_axes else None
    elif not noop_with_empty_axes and count != () and not isinstance(count, int):
        # If there prove to be none, that means all.
        every = ops.range(ops.rank_of(x) * (ops.size_along(axes, 0) == 0))
        axes = ops.concat([axes, ops.to(every, axes.dtype)], 0)
    along = {"axes": axes, "keep_dims": bool(keepdims)}
    if is_float(x.dtype) or op in ("sum", "max", "min", "prod"):
        return getattr(ops, f"reduce_{op}")(x, **along)
    if op == "norm1":
        return ops.reduce_sum(ops.abs(x), **along)
    if op == "mean":
        return ops.to(_integer_mean(ops, x, **along), x.dtype)
    return ops.to(ops[f"reduce_{op}"](ops.to(x, "float64"), **along), x.dtype)


def _integer_mean(ops: MappingOps, x: Node, axes: Any, keep_dims: bool) -> Any:
    """Each term is divided first, so that no sum overflows. The mean is truncated toward 0."""
    x = ops.to(x, "uint64" if x.dtype.kind == "u" else "int64")
    total = partial(ops.reduce_sum, axes=axes, keep_dims=True)
    count = ops.maximum(total(ops.broadcast_to(np.ones((), x.dtype), ops.shape_of(x))), 1)
    shares = x / count
    rests = total(x - shares * count)
    carried = rests / count
    mean, rest = total(shares) + carried, rests - carried * count
    mean = ops.where(ops.sign(mean) * ops.sign(rest) < 0, mean + ops.sign(rest), mean)
    return mean if keep_dims else ops.reduce_sum(mean, axes)


def gemm(
    ops: MappingOps,
    a: Node,
    b: Node,
    c: Node | None = None,
    *,
    alpha: float,
    beta: float,
    transA: int = 0,
    transB: int = 0,
) -> Any:
    """Add a Gemm."""

    def times(x: Node, factor: float) -> Any:
        return x if factor == 1 else x * (int(factor) if factor % 1 == 0 else factor)

    left, right, addend = ops.widened(a, b, c)
    y = times(ops.matmul(left, right, bool(transA), bool(transB), broadcast_batch=True), alpha)
    total = y if c is None or beta == 0 else y + times(addend, beta)
    if y.shape is not None and total.shape is not None:
        grew = (
            m == 1 and isinstance(n, int) and n != 1
            for m, n in zip(y.shape, total.shape, strict=False)
        )
        if len(total.shape) > len(y.shape) or any(grew):
            raise ShapeError(f"{c!r} must broadcast to the product, {y!r}")
    return ops.to(total, a.dtype)


def batch_norm(
    ops: MappingOps,
    x: Node,
    *parameters: Node,
    epsilon: float,
    momentum: float,
    training_mode: int = 0,
) -> Any:
    """Add a BatchNormalization. A vector is a batch with one channel."""
    wide, gamma, beta, mean, variance = ops.widened(x, *parameters)
    may_be_vector = x.shape is None or len(x.shape) == 1
    wide = ops.unsqueeze(wide, [-1]) if may_be_vector else wide
    running = []
    if training_mode:
        rows = ops.permute(ops.reshape(wide, [0, 0, -1], True), [0, 2, 1])
        own_mean = ops.reduce_mean(rows, [0, 1])
        own = own_mean, ops.reduce_mean((rows - own_mean) ** 2, [0, 1])
        pairs = zip((mean, variance), own, parameters[2:], strict=True)
        running = [ops.to(a * momentum + b * (1 - momentum), like.dtype) for a, b, like in pairs]
        mean, variance = own
    y = ops.batchnorm(wide, mean, variance, epsilon, gamma, beta, axes=1)
    return ops.to(ops.squeeze(y, [-1]) if may_be_vector else y, x.dtype), *running


def layer_norm(
    ops: MappingOps,
    x: Node,
    scale: Node,
    bias: Node | None = None,
    *,
    output_count: int,
    axis: int = -1,
    epsilon: float,
    stash_type: int = 1,
) -> Any:
    """Add a LayerNormalization, and as many of its statistics as are wanted."""
    if axis >= 0 and x.shape is None:
        axes = ops.range(axis, ops.maximum(ops.rank_of(x), axis + 1), dtype="int64")
    elif not (axes := range(axis, 0 if axis < 0 else len(x.shape))):
        raise ShapeError(f"{x!r} has no axis {axis}")
    stash = dtype_of(stash_type)
    given = ops.to(x, stash) if stash == "float64" else x
    # Where the last size is not yet known, a vector of more than one cannot be meant to broadcast.
    vector = scale.shape is not None and len(scale.shape) == 1 and scale.shape != (1,)
    if output_count == 1 and vector and (bias is None or bias.shape == scale.shape):
        return ops.to(ops.layer_norm(given, scale, bias, axes, False, epsilon), x.dtype)
    wide, gain, shift = ops.widened(given, scale, bias)
    mean = ops.reduce_mean(wide, axes, True)
    centred = wide - mean
    inverse = 1 / ops.sqrt(ops.reduce_mean(centred * centred, axes, True) + epsilon)
    y = centred * inverse * gain
    statistics = (ops.to(value, stash) for value in (mean, inverse)[: output_count - 1])
    return ops.to(y if bias is None else y + shift, x.dtype), *statistics


def mean(ops: MappingOps, *arrays: Node, divides: bool = True) -> Any:
    """Add a Mean, or a Sum."""
    total = reduce(ops.add, ops.widened(*arrays))
    return ops.to(total / len(arrays) if divides else total, arrays[0].dtype)


def instance_norm(ops: MappingOps, x: Node, scale: Node, bias: Node, *, epsilon: float) -> Any:
    """Add an InstanceNormalization."""
    wide, scale, bias = ops.widened(x, scale, bias)
    rows = _by_channel(ops, wide)
    means, variances = ops.moments(rows, [2], True)
    gains = ops.rsqrt(variances + epsilon) * ops.unsqueeze(scale, [1])
    y = (rows - means) * gains + ops.unsqueeze(bias, [1])
    return ops.to(ops.reshape(y, ops.shape_of(x)), x.dtype)


def _by_channel(ops: MappingOps, x: Node) -> Any:
    """Return x as [N, C, the rest]."""
    sizes = ops.stack(
        [ops.size_along(x, 0), ops.size_along(x, 1), ops.size_along(ops.flatten(x, 2), 1)]
    )
    return ops.reshape(x, sizes)


def lrn(ops: MappingOps, x: Node, *, size: int, alpha: float, beta: float, bias: float) -> Any:
    """Add an LRN. A window of an even size reaches further up than down."""
    (wide,) = ops.widened(x)
    squares = ops.unsqueeze(_by_channel(ops, wide * wide), [1])
    padding = [((size - 1) // 2, size // 2), 0]
    means = ops.pool(squares, "avg", [size, 1], padding=padding, count_padding=True)
    return ops.to(wide / (bias + alpha * ops.reshape(means, ops.shape_of(x))) ** beta, x.dtype)


def lp_normalization(ops: MappingOps, x: Node, *, axis: int = -1, p: int = 2) -> Any:
    """Add an LpNormalization."""
    require_support(p=(p, 1, 2))
    (wide,) = ops.widened(x)
    return ops.to(ops.divide_no_nan(wide, ops[f"reduce_norm{p}"](wide, axis, True)), x.dtype)
