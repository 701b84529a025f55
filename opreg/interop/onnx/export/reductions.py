"""How the built-in kernels that reduce, normalise, scan, sort and multiply are written."""

import math
from typing import Any

import numpy as np

from opreg.dtypes import BY_NAME
from opreg.shapes.functions import reduce
from opreg.shapes.tensor_type import Tensor
from opreg.spec.arguments import NO_AXES
from opreg.spec.tracer import Value

_INDEX = BY_NAME["int64"]


def _reduced(onnx: Any, op: str, x: Any, axes: Any, keep_dims: bool, made: Any) -> Any:
    """Axes that wait for a run mean none if there are none, as in a graph."""
    if not isinstance(axes, Value) and axes in ((), NO_AXES):
        return abs(x) if op == "L2" else x
    listed = (
        None
        if axes is None
        else onnx.node("Reshape", onnx.tensor(axes), [-1], like=None)
        if isinstance(axes, Value)
        else axes
    )
    settings = {"keepdims": int(keep_dims), "noop_with_empty_axes": int(isinstance(axes, Value))}
    return onnx.node(f"Reduce{op}", x, listed, like=made.shape, **settings)


def reduce_sum(onnx: Any, x: Any, axes: Any, keep_dims: bool, made: Any) -> Any:
    return _reduced(onnx, "Sum", x, axes, keep_dims, made)


def reduce_prod(onnx: Any, x: Any, axes: Any, keep_dims: bool, made: Any) -> Any:
    return _reduced(onnx, "Prod", x, axes, keep_dims, made)


def reduce_max(onnx: Any, x: Any, axes: Any, keep_dims: bool, made: Any) -> Any:
    return _reduced(onnx, "Max", x, axes, keep_dims, made)


def reduce_min(onnx: Any, x: Any, axes: Any, keep_dims: bool, made: Any) -> Any:
    return _reduced(onnx, "Min", x, axes, keep_dims, made)


def reduce_mean(onnx: Any, x: Any, axes: Any, keep_dims: bool, made: Any) -> Any:
    return _reduced(onnx, "Mean", x.astype(made.dtype), axes, keep_dims, made)


def reduce_norm2(onnx: Any, x: Any, axes: Any, keep_dims: bool, made: Any) -> Any:
    return _reduced(onnx, "L2", x.astype(made.dtype), axes, keep_dims, made)


def sum_to(x: Any, axes: Any, made: Any) -> Any:
    return x.sum(axes, True).reshape(made.shape)


def _pooled(ops: Any, x: Any, mask: Any, kind: str, p: int, axes: Any) -> tuple[Any, Any, Any]:
    """Return x with nothing in the masked cells, how many others each slice has, and its value."""
    there = ops.broadcast_to(np.True_ if mask is None else mask.astype("bool"), x.shape)
    count = there.astype(x.dtype).sum(axes, True)
    x = ops.where(there, x, -np.inf if kind == "max" else 0)
    if kind == "max":
        return x, count, ops.where(count > 0, x.max(axes, True), 0)
    if kind == "pnorm":
        return x, count, (abs(x) ** p).sum(axes, True) ** (1 / p)
    return x, count, x.sum(axes, True) / (ops.maximum(count, 1) if kind == "avg" else 1)


def global_pool(
    ops: Any, x: Any, mask: Any, pooling_type: str, pnorm: int, axes: Any, made: Any
) -> Any:
    if mask is None and pooling_type != "pnorm":
        return None
    return _pooled(ops, x, mask, pooling_type, pnorm, axes)[2].reshape(made.shape)


def global_pool_bp(
    ops: Any, x: Any, g: Any, mask: Any, pooling_type: str, pnorm: int, axes: Any
) -> Any:
    cells, count, y = _pooled(ops, x, mask, pooling_type, pnorm, axes)
    dx = g.reshape(reduce(x.shape, axes, True))
    if pooling_type == "max":
        dx = ops.where(ops.ismax(cells, axes) > 0, dx, 0)
    elif pooling_type == "pnorm":
        dx = ops.where(cells == 0, 0, dx * ops.sign(cells) * (abs(cells) / y) ** (pnorm - 1))
    elif pooling_type == "avg":
        dx = dx / count
    return ops.broadcast_to(dx if mask is None else ops.where(mask, dx, 0), x.shape)


def reduce_norm1_bp(ops: Any, x: Any, g: Any, axes: Any) -> Any:
    return g.reshape(reduce(x.shape, axes, True)) * ops.sign(x)


def reduce_norm2_bp(ops: Any, x: Any, g: Any, axes: Any) -> Any:
    return global_pool_bp(ops, x, g, None, "pnorm", 2, axes)


def reduce_max_bp(ops: Any, x: Any, g: Any, axes: Any) -> Any:
    return global_pool_bp(ops, x, g, None, "max", 1, axes)


def reduce_min_bp(ops: Any, x: Any, g: Any, axes: Any) -> Any:
    return global_pool_bp(ops, -x, g, None, "max", 1, axes)


def _place(onnx: Any, op: str, x: Any, axes: Any, shape: Any) -> Any:
    others = [axis for axis in range(x.rank) if axis not in axes]
    sizes = [x.shape[axis] for axis in others]
    rows = onnx.ops.permute(x, [*others, *axes]).reshape(
        [*sizes, math.prod(x.shape[k] for k in axes)]
    )
    return onnx.node(op, rows, like=Tensor(tuple(sizes), _INDEX), axis=-1, keepdims=0).reshape(
        shape
    )


def argmax(onnx: Any, x: Any, axes: Any, made: Any) -> Any:
    return _place(onnx, "ArgMax", x, axes, made.shape)


def argmin(onnx: Any, x: Any, axes: Any, made: Any) -> Any:
    return _place(onnx, "ArgMin", x, axes, made.shape)


def ismax(onnx: Any, ops: Any, x: Any, axes: Any) -> Any:
    shape = [size if axis in axes else 1 for axis, size in enumerate(x.shape)]
    places = ops.range(math.prod(shape), dtype="int64").reshape(shape)
    return places == _place(onnx, "ArgMax", x, axes, reduce(x.shape, axes, True))


def softmax_bp(ops: Any, x: Any, g: Any, axis: int) -> Any:
    y = ops.softmax(x, axis)
    return y * (g - (g * y).sum(axis, True))


def _along(parameter: Any, x: Any, axis: int) -> Any:
    return parameter.reshape([-1, *[1] * (x.rank - 1 - axis)]) if parameter.rank == 1 else parameter


def layer_norm(
    onnx: Any,
    ops: Any,
    x: Any,
    gain: Any,
    bias: Any,
    axes: Any,
    channels_first: bool,
    epsilon: float,
) -> Any:
    channel_axis = 1 if channels_first else (x.rank or 0) - 1
    if axes == (channel_axis,) == ((x.rank or 0) - 1,) and epsilon > 0:
        return onnx.node("LayerNormalization", x, gain, bias, axis=-1, epsilon=float(epsilon))
    centred = x - x.mean(axes, True)
    variance = (centred * centred).mean(axes, True) + epsilon
    y = ops.where(variance == 0, 0, centred / ops.sqrt(variance)) * _along(gain, x, channel_axis)
    return y if bias is None else y + _along(bias, x, channel_axis)


def batchnorm(
    onnx: Any,
    ops: Any,
    x: Any,
    mean: Any,
    variance: Any,
    gamma: Any,
    beta: Any,
    axes: Any,
    epsilon: float,
) -> Any:
    if axes == (1,) and gamma is not None and beta is not None:
        return onnx.node(
            "BatchNormalization", x, gamma, beta, mean, variance, epsilon=float(epsilon)
        )
    scale = ops.rsqrt(variance + epsilon) * (1 if gamma is None else gamma)
    y = (x - _along(mean, x, axes[0])) * _along(scale, x, axes[0])
    return y if beta is None else y + _along(beta, x, axes[0])


def cumsum(onnx: Any, x: Any, exclusive: bool, reverse: bool, axis: int | None, made: Any) -> Any:
    settings = {"exclusive": int(exclusive), "reverse": int(reverse)}
    sums = onnx.node("CumSum", x.reshape(-1) if axis is None else x, axis or 0, **settings)
    return sums.reshape(made.shape) if axis is None else sums


def _swapped(rank: int, axis: int, other: int) -> list[int]:
    return [{axis: other, other: axis}.get(k, k) for k in range(rank)]


def top_k(onnx: Any, x: Any, k: Any, by_value: bool, all_made: Any) -> Any:
    values, indices = onnx.node("TopK", x, [k], like=all_made)
    if by_value:
        return values, indices
    indices, _ = onnx.node("TopK", indices, [k], like=[indices, indices], largest=0)
    return onnx.node("GatherElements", x, indices, like=values, axis=-1), indices


def matmul(
    onnx: Any,
    x: Any,
    y: Any,
    transpose_x: bool,
    transpose_y: bool,
    transpose_z: bool,
    alpha: Any,
    made: Any,
) -> Any:
    def turned(t: Any, flag: bool) -> Any:
        is_turned = flag and t.rank > 1
        return onnx.ops.permute(t, _swapped(t.rank, t.rank - 1, t.rank - 2)) if is_turned else t

    shape = made.shape
    if transpose_z and len(shape) > 1:
        shape = (*shape[:-2], shape[-1], shape[-2])
    left, right = turned(x, transpose_x), turned(y, transpose_y)
    if y.rank == 1 and x.rank != 1:  # ONNX Runtime fuses a transpose with that product wrongly
        z = onnx.node("MatMul", left, right.reshape(-1, 1), like=made.shape and (*made.shape, 1))
        z = onnx.ops.squeeze(z, [-1])
    else:
        z = onnx.node("MatMul", left, right, like=shape)
    z = turned(z, transpose_z and min(x.rank, y.rank) > 1)
    return z if (alpha == 1) is True else z * onnx.tensor(alpha, z.dtype)
