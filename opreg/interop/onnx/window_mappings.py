"""ONNX's ops on sliding windows. Parameters are named for its attributes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opreg.dtypes import is_float
from opreg.errors import ArgumentError, FormatError, ShapeError
from opreg.graph.node import Node
from opreg.interop.importing import MappingOps, require_support

_MODES = {"NOTSET": "VALID", "VALID": "VALID", "SAME_UPPER": "SAME", "SAME_LOWER": "SAME_LOWER"}


def _geometry(
    auto_pad: str = "NOTSET", pads: Sequence[int] = (), strides: Any = (), dilations: Any = ()
) -> dict[str, Any]:
    require_support(auto_pad=(auto_pad, *_MODES))
    if len(pads) % 2 or min(pads, default=0) < 0:
        raise ArgumentError(f"pads must be two sizes for each axis, but they are {list(pads)}")
    half = len(pads) // 2 if auto_pad == "NOTSET" else 0
    return {
        "stride": strides or 1,
        "padding": list(zip(pads[:half], pads[half:], strict=False)) or 0,
        "dilation": dilations or 1,
        "padding_mode": _MODES[auto_pad],
    }


def _check_taps(w: Node, kernel_shape: Sequence[int]) -> None:
    taps = w.shape and w.shape[2:]
    if kernel_shape and taps and all(isinstance(n, int) for n in taps) and taps != kernel_shape:
        raise ShapeError(f"kernel_shape is {list(kernel_shape)}, but the weights are {w!r}")


def conv(
    ops: MappingOps,
    x: Node,
    w: Node,
    bias: Any = None,
    *,
    group: int = 1,
    kernel_shape: Any = (),
    **rest: Any,
) -> Any:
    """Add a Conv."""
    _check_taps(w, kernel_shape)
    return ops.conv(x, w, bias, groups=group, **_geometry(**rest))


def conv_transpose(
    ops: MappingOps,
    x: Node,
    w: Node,
    bias: Any = None,
    *,
    group: int = 1,
    kernel_shape: Any = (),
    output_padding: Any = 0,
    output_shape: Any = None,
    **rest: Any,
) -> Any:
    """Add a ConvTranspose. Given a shape, it splits the padding as SAME does."""
    _check_taps(w, kernel_shape)
    geometry = _geometry(**rest)
    if output_shape and geometry["padding_mode"] == "VALID":
        geometry["padding_mode"] = "SAME_LOWER"
    sizes = {"output_padding": output_padding, "output_size": output_shape or None}
    return ops.conv_transpose(x, w, bias, groups=group, **sizes, **geometry)


def pool(
    kind: str,
    ops: MappingOps,
    x: Node,
    *,
    kernel_shape: Any,
    ceil_mode: int = 0,
    count_include_pad: int = 0,
    p: int = 2,
    storage_order: int = 0,
    **rest: Any,
) -> Any:
    """Add a MaxPool, AveragePool or LpPool. `storage_order` is only for MaxPool's indices."""
    overhangs = bool(ceil_mode) and rest.get("auto_pad", "NOTSET") == "NOTSET"
    if overhangs and count_include_pad and "pads" not in rest and max(rest.get("strides", [1])) > 1:
        raise FormatError(
            "without pads, ONNX's reference counts the taps that ceil_mode adds and ONNX Runtime"
            " does not; give pads, even of 0, to leave them out"
        )
    y = ops.pool(
        x if is_float(x.dtype) else ops.to(x, "float32"),
        kind,
        kernel_shape,
        ceil_mode=overhangs,
        count_padding=bool(count_include_pad),
        pnorm=p,
        **_geometry(**rest),
    )
    return ops.to(y, x.dtype)


def col2im(ops: MappingOps, x: Node, image: Node, block: Node, **attributes: Any) -> Any:
    """Add a Col2Im: ours on the padded image, with one or three axes brought to two."""
    if image.shape not in ((1,), (2,), (3,)):
        raise FormatError("it must be known to have 1 to 3 spatial axes")
    (rank,), geometry = image.shape, _geometry(**attributes)
    try:
        stride, dilation = (np.broadcast_to(geometry[key], rank) for key in ("stride", "dilation"))
        before, after = np.broadcast_to(geometry["padding"], (rank, 2)).T
    except ValueError:
        raise ArgumentError(f"strides, dilations and pads must be for {rank} axes") from None

    def part(vector: Any, start: int, end: int) -> Any:
        return ops.slice(vector, [start], [end])

    def shaped(tensor: Any, *sizes: Any) -> Any:
        return ops.reshape(tensor, ops.concat([[0], *sizes], 0), True)

    def along_first(col: Any, rest: Any) -> Any:
        col = shaped(col, channels, part(block, 0, 1), [1], part(counts, 0, 1), rest)
        size = ops.concat([part(padded, 0, 1), rest], 0)
        return ops.col2im(col, [stride[0], 1], 0, size, [dilation[0], 1])

    padded = image + (before + after)
    counts = (padded - (block - 1) * dilation - 1) / stride + 1
    channels = part(ops.shape_of(x), 1, 2)
    for axis in range(rank):
        channels = channels / part(block, axis, axis + 1)
    col = shaped(x, channels, block, counts)
    if rank == 1:
        y = along_first(col, [1])
    elif rank == 2:
        y = ops.col2im(col, stride, 0, padded, dilation)
    else:
        col = ops.permute(*ops.widened(col), [0, 1, 2, 5, 3, 4, 6, 7])
        col = shaped(col, [-1], part(block, 1, 3), part(counts, 1, 3))
        planes = ops.col2im(col, stride[1:], 0, part(padded, 1, 3), dilation[1:])
        y = ops.to(along_first(planes, part(padded, 1, 2) * part(padded, 2, 3)), x.dtype)
    y = y if rank == 2 else shaped(y, channels, padded)
    return ops.slice(y, before, image + before, range(2, 2 + rank)) if any(before + after) else y


def stft(
    ops: MappingOps,
    signal: Node,
    step: Node,
    window: Node | None = None,
    length: Node | None = None,
    *,
    onesided: int = 1,
) -> Any:
    """Add an STFT, of each whole frame. PyTorch leaves out a real signal's last axis."""
    signal = ops.reshape(signal, [0, 0, -1], True)
    size = (
        ops.scalar(length)
        if length is not None
        else ops.size_along(*(signal, 1) if window is None else (window, 0))
    )
    size, step = ops.to(size, "int64"), ops.to(ops.scalar(step), "int64")
    starts = ops.range(0, ops.size_along(signal, 1) - size + 1, step)
    frames = ops.gather(signal, ops.unsqueeze(starts, [1]) + ops.range(size), 1)
    frames = frames if window is None else frames * ops.unsqueeze(window, [1])
    return ops.dft(frames, one_sided=bool(onesided))


def grid_sample(
    ops: MappingOps,
    x: Node,
    grid: Node,
    *,
    mode: str = "linear",
    padding_mode: str = "zeros",
    align_corners: int = 0,
) -> Any:
    """Add a GridSample. Before version 20 its modes were bilinear and bicubic."""
    return ops.grid_sample(x, grid, mode.removeprefix("bi"), padding_mode, bool(align_corners))
