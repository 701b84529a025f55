"""TensorFlow's ops on windows, blocks and images. Parameters are named for their attributes."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from opreg.errors import FormatError
from opreg.graph.node import Node
from opreg.interop.importing import MappingOps, require_support


def _spatial(name: str, values: Sequence[Any], data_format: str, elsewhere: Any = 1) -> list[Any]:
    """Return an attribute's values for the spatial axes."""
    by_axis = dict(zip(data_format, values, strict=False))
    if len(values) != len(data_format) or not by_axis.pop("N") == by_axis.pop("C") == elsewhere:
        raise FormatError(f"attribute {name}: {list(values)} is not supported")
    return [*by_axis.values()]


def _geometry(
    strides: Sequence[int],
    padding: str,
    explicit_paddings: Sequence[int] = (),
    data_format: str = "",
    dilations: Sequence[int] = (),
    use_cudnn_on_gpu: bool = True,
) -> dict[str, Any]:
    formats = ("NDHWC", "NCDHW") if len(strides) == 5 else ("NHWC", "NCHW")
    data_format = data_format or formats[0]
    require_support(
        data_format=(data_format, *formats), padding=(padding, "VALID", "SAME", "EXPLICIT")
    )
    pairs = list(zip(explicit_paddings[::2], explicit_paddings[1::2], strict=False))
    explicit = padding == "EXPLICIT"
    return {
        "stride": _spatial("strides", strides, data_format),
        "dilation": _spatial("dilations", dilations or [1] * len(strides), data_format),
        "padding": _spatial("explicit_paddings", pairs, data_format, (0, 0)) if explicit else 0,
        "padding_mode": "VALID" if explicit else padding,
        "data_format": data_format.replace("D", ""),
    }


def _groups(ops: MappingOps, image_shape: Node, w: Node, data_format: str) -> Any:
    """There are groups if the weights have fewer channels than the image."""
    axis = np.array(1 if data_format == "NCHW" else -1)
    channels = ops.gather(ops.to(image_shape, "int64"), axis, from_end=True)
    return ops.maximum(channels / ops.size_along(w, -2), 1)


def conv(ops: MappingOps, x: Node, w: Node, **attributes: Any) -> Any:
    """Add a Conv2D or a Conv3D."""
    geometry = _geometry(**attributes)
    convolve = partial(ops.conv, x, w, weights_format="YXIO", **geometry)
    groups = ops.computed(lambda: _groups(ops, ops.shape_of(x), w, geometry["data_format"]))
    return ops.shaped_like(convolve(groups=groups), lambda: convolve(groups=1))


def depthwise(ops: MappingOps, x: Node, w: Node, **attributes: Any) -> Any:
    """Add a DepthwiseConv2dNative."""
    geometry = _geometry(**attributes)
    if pairs := geometry.pop("padding"):
        x = ops.pad(x, pairs, axes=[geometry["data_format"].index(axis) for axis in "HW"])
    return ops.depthwise_conv2d(x, w, **geometry)


def conv_transpose(ops: MappingOps, shape: Node, w: Node, g: Node, **attributes: Any) -> Any:
    """Add a convolution's adjoint. The shape is the result's, or only its height and width."""
    geometry = _geometry(**attributes)
    spread = partial(ops.conv_transpose, g, w, weights_format="YXIO", **geometry)
    if shape.shape == (2,):
        return spread(output_size=shape)
    first = geometry["data_format"].index("H")
    y = spread(
        groups=ops.computed(lambda: _groups(ops, shape, w, geometry["data_format"])),
        output_size=ops.slice(shape, [first], [first + len(geometry["stride"])]),
    )
    # This refuses a batch, or channels, that the other inputs cannot make.
    return ops.shaped_like(ops.reshape(y, shape), lambda: ops.broadcast_to(True, shape))


def pool(kind: str, ops: MappingOps, x: Node, *, ksize: Sequence[int], **attributes: Any) -> Any:
    """Add a MaxPool or an AvgPool, over two axes or three."""
    geometry = _geometry(**attributes)
    layout = geometry["data_format"].replace("H", "DH" if len(geometry["stride"]) == 3 else "H")
    return ops.pool(x, kind, _spatial("ksize", ksize, layout), **geometry)


def _block_of(ops: MappingOps, block_shape: Node) -> list[int]:
    block = ops.known(block_shape)
    if not isinstance(block, list) or block_shape.rank != 1 or min(block, default=0) < 1:
        raise FormatError("the block must be a constant list of sizes")
    return block


def _regrouped(
    ops: MappingOps, x: Node, shape: Sequence[Any], order: list[int], new: Sequence[Any]
) -> Any:
    """Return x with its first axes split into this shape, reordered, and joined into new sizes."""
    rest = ops.slice(ops.shape_of(x), [len(new)], [2**62])
    flat = ops.size_along(ops.flatten(x, len(new)), 1)
    moved = ops.permute(ops.reshape(x, ops.stack([*shape, flat])), [*order, len(order)])
    return ops.reshape(moved, ops.concat([ops.stack(new), rest], 0))


def space_to_batch(ops: MappingOps, x: Node, block_shape: Node, paddings: Node) -> Any:
    """Add a SpaceToBatchND."""
    block = _block_of(ops, block_shape)
    if x.rank == 4 and block == block[:1] * 2:
        return ops.space_to_batch(x, block[0], paddings)
    count = len(block)
    x = ops.pad(x, paddings, axes=range(1, count + 1))
    batch = ops.size_along(x, 0)
    sizes = [ops.size_along(x, axis) // n for axis, n in enumerate(block, 1)]
    pairs = (size for pair in zip(sizes, block, strict=True) for size in pair)
    order = [*range(2, 2 * count + 1, 2), 0, *range(1, 2 * count, 2)]
    return _regrouped(ops, x, [batch, *pairs], order, [batch * math.prod(block), *sizes])


def batch_to_space(ops: MappingOps, x: Node, block_shape: Node, crops: Node) -> Any:
    """Add a BatchToSpaceND."""
    block = _block_of(ops, block_shape)
    if x.rank == 4 and block == block[:1] * 2:
        return ops.batch_to_space(x, block[0], crops)
    count, batch = len(block), ops.size_along(x, 0) // math.prod(block)
    sizes = [ops.size_along(x, axis) for axis in range(1, count + 1)]
    order = [count, *(at for axis in range(count) for at in (count + 1 + axis, axis))]
    wide = [size * n for size, n in zip(sizes, block, strict=True)]
    y = _regrouped(ops, x, [*block, batch, *sizes], order, [batch, *wide])
    before, after = (ops.gather(ops.to(crops, "int64"), np.array(end), 1) for end in (0, 1))
    return ops.slice(y, before, ops.stack(wide) - after, range(1, count + 1))


def resize(
    mode: str,
    ops: MappingOps,
    x: Node,
    size: Node,
    *,
    align_corners: bool = False,
    half_pixel_centers: bool = False,
) -> Any:
    """Add a ResizeBilinear or a ResizeBicubic, which give float32 whatever they are given."""
    x = ops.to(x, "float32")
    if mode == "linear":
        return ops.resize_bilinear(x, size, align_corners, half_pixel_centers)
    if half_pixel_centers:
        return ops.resize(x, size, axes=[1, 2], mode=mode, cubic_a=-0.5, exclude_outside=True)
    coordinates = "align_corners" if align_corners else "asymmetric"
    return ops.resize(x, size, axes=[1, 2], mode=mode, coordinates=coordinates)
