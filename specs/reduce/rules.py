"""Rules of the reductions."""

import math
from typing import Any

import numpy as np

from opreg.errors import ArgumentTypeError
from opreg.shapes import Dim, Shape, reduce
from opreg.spec import Argument, RawCall

_AXES = Argument(name="axes", kind="axes")


def _regular(call: RawCall, axes_input: int, flags: tuple[str, ...] = ("keep_dims",)) -> RawCall:
    """ND4J takes the axes from an input if there is one, and the flags from BArgs or TArgs."""
    call, axes = call.take_integers(axes_input, "axes")
    if len(call.targs) > len(flags):
        raise ArgumentTypeError(
            f"too many TArgs: it takes {', '.join(flags)}, but got {list(call.targs)}"
        )
    # What is overridden must still be well formed.
    pairs = zip(flags, call.targs, strict=False)
    from_targs = tuple(Argument(name=name, kind="real").accept(x) != 0 for name, x in pairs)
    _AXES.accept(call.iargs)
    iargs = call.iargs if axes is None else axes
    return call._replace(iargs=iargs, targs=(), bargs=call.bargs or from_targs)


def forward_call(call: RawCall) -> RawCall:
    """Return a reduction's call in regular form; input 1 may hold the axes."""
    return _regular(call, 1)


def variance_call(call: RawCall) -> RawCall:
    """Return the same for a reduction with a second flag."""
    return _regular(call, 1, ("keep_dims", "bias_corrected"))


def backward_call(call: RawCall) -> RawCall:
    """Return a _bp op's call in regular form; input 2 may hold the axes."""
    return _regular(call, 2)


def argmax_call(call: RawCall) -> RawCall:
    """Return argmax's call in regular form. Java's largest int stands for all the axes."""
    call, axes = call.take_integers(1, "axes")
    _AXES.accept(call.iargs)
    given = call.iargs if axes is None else axes
    return call._replace(iargs=() if given == (2**31 - 1,) else given)


def holds_indices(dtype: Any, length: Dim) -> Any:
    """Return whether the dtype is an integer that can count up to the length."""
    return dtype.kind in "iu" and (dtype.itemsize == 8 or length <= np.iinfo(dtype).max + 1)


def after_channels(rank: int) -> Shape:
    """Return the axes after the batch and the channels."""
    if rank < 3:
        raise ValueError(f"x has rank {rank}, so no axes come after the channels; give axes")
    return tuple(range(2, rank))


def stretched_axes(shape: Shape, original: Shape) -> Shape:
    """Return the axes that broadcasting the original to this shape may have added or stretched."""
    padded = (1,) * (len(shape) - len(original)) + original
    return tuple(axis for axis, dim in enumerate(padded) if (dim == 1) is True)


def kept_from_end(rank: int, axes: Shape) -> Shape:
    """Return the other axes, counted from the end."""
    return tuple(axis - rank for axis in range(rank) if axis not in axes)


def pooled(ops: Any, x: Any, pooling_type: str, axes: Shape, keep_dims: bool) -> Any:
    """Return the reduction that pooling with no mask is, unless there is none or x is empty."""
    name = {"max": "max", "avg": "mean", "sum": "sum"}.get(pooling_type)
    return ops[f"reduce_{name}"](x, axes, keep_dims) if name and (x.size == 0) is not True else None


def slopes(
    ops: Any, x: Any, g: Any, mask: Any, pooling_type: str, p: int, axes: Shape, keep_dims: bool
) -> Any:
    """Return the derivative of each slice's pooled value by each of its cells."""
    ones = ops.where(False, g, 1)
    return ops.global_pool_bp(x, ones, pooling_type, mask, p, axes, keep_dims)


def curvature(
    ops: Any,
    v: Any,
    x: Any,
    g: Any,
    mask: Any,
    pooling_type: str,
    p: int,
    axes: Shape,
    keep_dims: bool,
) -> Any:
    """Return the gradient of `sum(v * global_pool_bp(x, g))` by x. Only a p-norm is curved."""
    if pooling_type != "pnorm" or p == 1:
        return 0
    u = slopes(ops, x, g, mask, "pnorm", p, axes, keep_dims)
    # The norm itself may overflow.
    peak = ops.global_pool(abs(x), "max", mask, p, axes, True)
    x = x / peak
    y = ops.global_pool(x, "pnorm", mask, p, axes, True)
    spread = ops.global_pool_bp(x, g, "sum", mask, p, axes, keep_dims)
    bend = abs(x / y) ** (p - 2) * v - u * ops.reduce_sum(u * v, axes, True)
    return ops.where(spread, ops.where(peak, spread * (p - 1) * bend / y / peak, 0), 0)


def spread(ops: Any, g: Any, x: Any, axes: tuple[int, ...]) -> Any:
    """Return a value for each of x's slices, repeated all through that slice."""
    return ops.broadcast_to(g.reshape(reduce(x.shape, axes, True)), x.shape)


def at_first(ops: Any, g: Any, x: Any, extreme: Any, axes: Shape) -> Any:
    """Return g where each slice first has its extreme, or NaN; None if a slice is very long."""
    shape = [n if axis in axes else 1 for axis, n in enumerate(x.shape)]
    if (length := math.prod(shape)) > 2**20:
        return None
    places = np.arange(length, dtype="float32").reshape(shape)
    candidates = ops.where(x == extreme, places, ops.where(x != x, places, length))
    return ops.where(candidates.min(axes, True) == places, g, 0)


def product_of_others(ops: Any, x: Any, axes: Shape) -> Any:
    """Return for each element the product of the rest of its slice, with no division by a 0."""
    others = ops.ones_as(x)
    for axis in axes:
        others = others * ops.cumprod(x, True, False, axis) * ops.cumprod(x, True, True, axis)
        x = ops.reduce_prod(x, axis, True)
    return others


def _finite_peak(ops: Any, x: Any, axes: Shape) -> Any:
    peak = ops.reduce_max(x, axes, True)
    return ops.where(ops.isfinite(peak), peak, 0)


def log_total(ops: Any, x: Any, axes: Shape) -> Any:
    """Return `log(sum(exp(x)))`. The peak's term of 1 is kept from swamping the others."""
    peak = _finite_peak(ops, x, axes)
    rest = ops.reduce_sum(ops.where(x == peak, 0, ops.exp(x - peak)), axes, True)
    peaks = ops.reduce_sum((x == peak).astype(x.dtype), axes, True)
    return peak + ops.Log1p(rest + (peaks - 1))


def shares_of_total(ops: Any, x: Any, axes: Shape) -> Any:
    """Return a softmax over several axes."""
    weights = ops.exp(x - _finite_peak(ops, x, axes))
    return weights / ops.reduce_sum(weights, axes, True)
