"""The TensorFlow ops that are not one of ours. Parameters are named for their attributes."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from opreg.errors import FormatError
from opreg.graph.node import Node
from opreg.interop.importing import MappingOps, require_support
from opreg.interop.tensorflow import window_mappings as windows

# Real attributes are float32, and so are their defaults.
_LEAK = float(np.float32(0.2))


def _bias_add(ops: MappingOps, x: Node, bias: Node, *, data_format: str = "NHWC") -> Any:
    require_support(data_format=(data_format, "NHWC", "NCHW"))
    return ops.biasadd(x, bias, data_format == "NCHW")


def _batch_norm(
    ops: MappingOps,
    x: Node,
    gamma: Node,
    beta: Node,
    mean: Node,
    variance: Node,
    *,
    epsilon: float = 1e-4,
    exponential_avg_factor: float = 1,
    data_format: str = "NHWC",
    is_training: bool = True,
) -> Any:
    require_support(is_training=(is_training, False))
    axis = 1 if data_format.startswith("NC") else -1
    wide, mean, variance, gamma, beta = ops.widened(x, mean, variance, gamma, beta)
    return ops.to(ops.batchnorm(wide, mean, variance, epsilon, gamma, beta, axes=axis), x.dtype)


def _rounded_once(formula: Callable[..., Node], ops: MappingOps, x: Node, *others: Node) -> Any:
    return ops.to(formula(ops, *ops.widened(x, *others)), x.dtype)


def _leaky_relu(ops: MappingOps, x: Node, *, alpha: float = _LEAK) -> Any:
    """Unlike that of `lrelu`, its gradient at 0 is the slope."""
    (wide,) = ops.widened(x)
    return ops.to(ops.where(wide > 0, wide, wide * alpha), x.dtype)


def _concat(ops: MappingOps, *operands: Node, N: int = 0) -> Any:
    if not operands:
        raise FormatError("it must have inputs")
    return ops.concat(operands[:-1], operands[-1])


def _mirror_pad(ops: MappingOps, x: Node, paddings: Node, *, mode: str) -> Any:
    require_support(mode=(mode, "REFLECT", "SYMMETRIC"))
    return ops.pad(x, paddings, mode=mode.lower())


def _squeeze(ops: MappingOps, x: Node, *, squeeze_dims: Sequence[int] = ()) -> Any:
    return ops.squeeze(x, squeeze_dims or None)


def _gather(ops: MappingOps, x: Node, indices: Node, axis: Node, *, batch_dims: int = 0) -> Any:
    if not batch_dims:
        return ops.gather(x, indices, axis)
    batch_rank = batch_dims if batch_dims > 0 else batch_dims + (indices.rank or 0)
    if (along := ops.known(axis)) != batch_rank and (
        x.rank is None or along != batch_rank - x.rank
    ):
        raise FormatError("with batch_dims, the axis must be known to be the one after them")
    # Here a negative index is out of range.
    rows = ops.where(indices < 0, np.iinfo(indices.dtype).max, indices)
    return ops.take_nd(x, ops.unsqueeze(rows, [-1]), batch_rank)


def _unpack(ops: MappingOps, x: Node, *, num: int, axis: int = 0) -> Any:
    return tuple(ops.squeeze(part, [axis]) for part in ops.split(x, num, axis))


def _split_sizes(ops: MappingOps, x: Node, sizes: Node, axis: Node, *, num_split: int) -> Any:
    """One size may be -1, for what the others leave."""
    rest = ops.to(ops.size_along(x, axis), sizes.dtype) - ops.reduce_sum(sizes) - 1
    return ops.split_into(x, ops.where(sizes == -1, rest, sizes), axis, num_split)


def _slice(ops: MappingOps, x: Node, starts: Node, sizes: Node) -> Any:
    """Reshaping refuses a slice that passes an end."""
    whole = ops.to(ops.shape_of(x), sizes.dtype)
    sizes = ops.where(sizes == -1, whole - starts, sizes)
    return ops.reshape(ops.slice(x, starts, starts + sizes), sizes)


def _one_hot(
    ops: MappingOps, indices: Node, depth: Node, on: Node, off: Node, *, axis: int = -1
) -> Any:
    return ops.where(ops.onehot(indices, depth, axis, dtype="bool"), on, off)


def _top_k(
    ops: MappingOps, x: Node, k: Node, *, sorted: bool = True, index_type: Any = "int32"
) -> Any:
    values, indices = ops.top_k(x, k)
    return values, ops.to(indices, index_type)


def _logical(op: str, ops: MappingOps, x: Node, axes: Node, *, keep_dims: bool = False) -> Any:
    return ops[op](x, axes, keep_dims)


def _size(ops: MappingOps, x: Node, *, out_type: Any = "int32") -> Any:
    return ops.to(ops.size_along(ops.flatten(x, 0), 1), out_type)


def _shift(op: str, ops: MappingOps, x: Node, y: Node) -> Any:
    """TensorFlow holds a shift to the width."""
    return ops[op](x, ops.minimum(ops.maximum(y, 0), 8 * x.dtype.itemsize - 1))


def _product(
    ops: MappingOps,
    x: Node,
    y: Node,
    *,
    Tout: Any,
    adj_x: bool = False,
    adj_y: bool = False,
    **_: Any,
) -> Any:
    """The other attributes are only hints."""
    return ops.matmul(ops.to(x, Tout), ops.to(y, Tout), adj_x, adj_y, broadcast_batch=True)


def _bucketize(ops: MappingOps, x: Node, *, boundaries: Sequence[float]) -> Any:
    is_below = ops.to(ops.unsqueeze(x, [-1]), "float64") < np.array(boundaries, float)
    return ops.reduce_sum(ops.to(~is_below, "int32"), -1)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "All": partial(_logical, "reduce_min"),
    "Any": partial(_logical, "reduce_max"),
    **dict.fromkeys(("AvgPool", "AvgPool3D"), partial(windows.pool, "avg")),
    "BatchMatMulV3": _product,
    "BatchToSpaceND": windows.batch_to_space,
    "BiasAdd": _bias_add,
    "BroadcastArgs": lambda ops, a, b: ops.to(
        ops.shape_of(ops.fill(a, 0) + ops.fill(b, 0)), a.dtype
    ),
    "Bucketize": _bucketize,
    "ClipByValue": lambda ops, x, low, high: ops.maximum(ops.minimum(x, high), low),
    "ConcatV2": _concat,
    **dict.fromkeys(("Conv2D", "Conv3D"), windows.conv),
    **dict.fromkeys(("Conv2DBackpropInput", "Conv3DBackpropInputV2"), windows.conv_transpose),
    "DepthwiseConv2dNative": windows.depthwise,
    "Fill": lambda ops, shape, value: ops.broadcast_to(value, shape),
    **dict.fromkeys(("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3"), _batch_norm),
    "GatherV2": _gather,
    "IdentityN": lambda ops, *tensors: tensors,
    "LeakyRelu": _leaky_relu,
    "LeftShift": partial(_shift, "shift_bits"),
    **dict.fromkeys(("MaxPool", "MaxPool3D"), partial(windows.pool, "max")),
    "MirrorPad": _mirror_pad,
    "Neg": lambda ops, x: -x,
    "OneHot": _one_hot,
    "Range": lambda ops, *bounds: ops.range(*bounds),
    "Rank": lambda ops, x: ops.to(ops.rank_of(x), "int32"),
    "ResizeBicubic": partial(windows.resize, "cubic"),
    "ResizeBilinear": partial(windows.resize, "linear"),
    "RightShift": partial(_shift, "rshift_bits"),
    "Rsqrt": partial(_rounded_once, lambda ops, x: 1 / ops.sqrt(x)),
    "Size": _size,
    "Slice": _slice,
    "SpaceToBatchND": windows.space_to_batch,
    "SplitV": _split_sizes,
    "Square": lambda ops, x: x * x,
    "SquaredDifference": partial(_rounded_once, lambda ops, x, y: (x - y) ** 2),
    "Squeeze": _squeeze,
    "TopKV2": _top_k,
    "TruncateMod": MappingOps.fmod,
    "Unpack": _unpack,
}
