"""The TensorFlow ops that are not one of ours. Parameters are named for their attributes."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from opreg.errors import FormatError
from opreg.graph.node import Node
from opreg.interop.importing import MappingOps, require_support, unit_axes

_ONES = (1, 1, 1, 1)
# Real attributes are float32, and so are their defaults.
_LEAK = float(np.float32(0.2))


def _spatial(name: str, values: Sequence[Any], data_format: str, elsewhere: Any = 1) -> list[Any]:
    """Return an attribute's values for the height and the width."""
    by_axis = dict(zip(data_format, values, strict=False))
    if len(values) != 4 or not by_axis["N"] == by_axis["C"] == elsewhere:
        raise FormatError(f"attribute {name}: {list(values)} is not supported")
    return [by_axis["H"], by_axis["W"]]


def _geometry(
    strides: Sequence[int],
    padding: str,
    explicit_paddings: Sequence[int] = (),
    data_format: str = "NHWC",
    dilations: Sequence[int] = _ONES,
    use_cudnn_on_gpu: bool = True,
) -> dict[str, Any]:
    require_support(
        data_format=(data_format, "NHWC", "NCHW"), padding=(padding, "VALID", "SAME", "EXPLICIT")
    )
    pairs = list(zip(explicit_paddings[::2], explicit_paddings[1::2], strict=False))
    explicit = padding == "EXPLICIT"
    return {
        "stride": _spatial("strides", strides, data_format),
        "dilation": _spatial("dilations", dilations, data_format),
        "padding": _spatial("explicit_paddings", pairs, data_format, (0, 0)) if explicit else 0,
        "padding_mode": "VALID" if explicit else padding,
        "data_format": data_format,
    }


def _groups(ops: MappingOps, image_shape: Node, w: Node, data_format: str) -> Any:
    """There are groups if the weights have fewer channels than the image."""
    channels = ops.gather(ops.to(image_shape, "int64"), np.array(data_format.index("C")))
    return ops.maximum(channels / ops.gather(ops.shape_of(w), np.array(2)), 1)


def _conv(ops: MappingOps, x: Node, w: Node, **attributes: Any) -> Any:
    geometry = _geometry(**attributes)
    convolve = partial(ops.conv, x, w, weights_format="YXIO", **geometry)
    groups = ops.computed(lambda: _groups(ops, ops.shape_of(x), w, geometry["data_format"]))
    return ops.shaped_like(convolve(groups=groups), lambda: convolve(groups=1))


def _depthwise(ops: MappingOps, x: Node, w: Node, **attributes: Any) -> Any:
    geometry = _geometry(**attributes)
    if pairs := geometry.pop("padding"):
        x = ops.pad(x, pairs, axes=[geometry["data_format"].index(axis) for axis in "HW"])
    return ops.depthwise_conv2d(x, w, **geometry)


def _conv_transpose(ops: MappingOps, shape: Node, w: Node, g: Node, **attributes: Any) -> Any:
    """The shape is the result's, or only its height and width."""
    geometry = _geometry(**attributes)
    spread = partial(ops.conv_transpose, g, w, weights_format="YXIO", **geometry)
    if shape.shape == (2,):
        return spread(output_size=shape)
    first = geometry["data_format"].index("H")
    y = spread(
        groups=ops.computed(lambda: _groups(ops, shape, w, geometry["data_format"])),
        output_size=ops.slice(shape, [first], [first + 2]),
    )
    # This refuses a batch, or channels, that the other inputs cannot make.
    return ops.shaped_like(ops.reshape(y, shape), lambda: ops.broadcast_to(True, shape))


def _pool(kind: str, ops: MappingOps, x: Node, *, ksize: Sequence[int], **attributes: Any) -> Any:
    geometry = _geometry(**attributes)
    return ops.pool(x, kind, _spatial("ksize", ksize, geometry["data_format"]), **geometry)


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
    return ops.squeeze(x, squeeze_dims or unit_axes(x))


def _blocks(op: str, ops: MappingOps, x: Node, block_shape: Node, margins: Node) -> Any:
    sizes = ops.known(block_shape)
    if not isinstance(sizes, list) or len(sizes) != 2 or sizes[0] != sizes[1]:
        raise FormatError("the block must be a constant square")
    return getattr(ops, op)(x, sizes[0], margins)


def _nearest(
    ops: MappingOps,
    x: Node,
    size: Node,
    *,
    align_corners: bool = False,
    half_pixel_centers: bool = False,
) -> Any:
    """At a whole multiple of the size, it is the same wherever pixels have their centres."""
    require_support(align_corners=(align_corners, False))
    old, new = (x.shape or ())[1:3], ops.known(size)
    known = isinstance(new, list) and len(old) == len(new) == 2
    if not known or not all(
        isinstance(n, int) and n and not m % n for n, m in zip(old, new, strict=True)
    ):
        raise FormatError("the new size must be a known multiple of the old")
    return ops.upsampling2d(x, [m // n for n, m in zip(old, new, strict=True)])


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "AvgPool": partial(_pool, "avg"),
    "BatchToSpaceND": partial(_blocks, "batch_to_space"),
    "BiasAdd": _bias_add,
    "ConcatV2": _concat,
    "Conv2D": _conv,
    "Conv2DBackpropInput": _conv_transpose,
    "DepthwiseConv2dNative": _depthwise,
    **dict.fromkeys(("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3"), _batch_norm),
    "LeakyRelu": _leaky_relu,
    "MaxPool": partial(_pool, "max"),
    "MirrorPad": _mirror_pad,
    "Neg": lambda ops, x: -x,
    "ResizeNearestNeighbor": _nearest,
    "Rsqrt": partial(_rounded_once, lambda ops, x: 1 / ops.sqrt(x)),
    "SpaceToBatchND": partial(_blocks, "space_to_batch"),
    "Square": lambda ops, x: x * x,
    "SquaredDifference": partial(_rounded_once, lambda ops, x, y: (x - y) ** 2),
    "Squeeze": _squeeze,
}
