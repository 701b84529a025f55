"""The ONNX ops that are not one of ours. Parameters are named for ONNX's attributes.

Where an attribute became an input in a later version, one parameter takes either.
"""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from opreg.errors import FormatError
from opreg.graph.node import Node
from opreg.interop.importing import MappingOps, require_support, unit_axes
from opreg.interop.onnx import arithmetic_mappings as arithmetic
from opreg.interop.onnx import window_mappings as windows
from opreg.interop.onnx.protos import dtype_of

_END = 2**63 - 1
_CONSTANTS = {"value": None, **dict.fromkeys(("value_int", "value_ints"), "int64")}
_CONSTANTS |= dict.fromkeys(("value_float", "value_floats"), "float32")


def _constant(ops: MappingOps, **given: Any) -> Any:
    if len(given) != 1 or not given.keys() <= _CONSTANTS.keys():
        raise FormatError(f"it must have one attribute, of {', '.join(_CONSTANTS)}")
    ((kind, value),) = given.items()
    return ops.constant(np.asarray(value, _CONSTANTS[kind]))


def _filled(ops: MappingOps, shape: Node, *, value: Any = None) -> Any:
    if value is not None and np.size(value) != 1:
        raise FormatError("its value must be one number")
    return ops.broadcast_to(np.float32(0) if value is None else np.reshape(value, ()), shape)


def _shape(ops: MappingOps, x: Node, *, start: int = 0, end: int = _END) -> Any:
    shape = ops.shape_of(x)
    return shape if (start, end) == (0, _END) else ops.slice(shape, [start], [end])


def _cast(ops: MappingOps, x: Node, *, to: int, saturate: int = 1, round_mode: str = "up") -> Any:
    """The last two attributes are only for 8-bit floats."""
    return ops.to(x, dtype_of(to))


def _clip(ops: MappingOps, x: Node, low: Node | None = None, high: Node | None = None) -> Any:
    x = x if low is None else ops.maximum(x, low)
    return x if high is None else ops.minimum(x, high)


def _arg_max(
    ops: MappingOps, x: Node, *, axis: int = 0, keepdims: int = 1, select_last_index: int = 0
) -> Any:
    if not select_last_index:
        return ops.argmax(x, axis, bool(keepdims))
    from_end = ops.argmax(ops.slice(x, [-1], [-_END], [axis], -1), axis, bool(keepdims))
    return ops.gather(ops.shape_of(x), np.array(axis), from_end=True) - 1 - from_end


def _old_softmax(op: str, ops: MappingOps, x: Node, *, axis: int = 1) -> Any:
    """Before version 13, it works on all the axes from `axis` on as one."""
    if axis == -1 or (x.shape and axis == len(x.shape) - 1):
        return getattr(ops, op)(x)
    return ops.reshape(getattr(ops, op)(ops.flatten(x, axis)), ops.shape_of(x))


def _pad(
    ops: MappingOps,
    x: Node,
    pads: Node,
    value: Any = None,
    axes: Any = None,
    *,
    mode: str = "constant",
) -> Any:
    require_support(mode=(mode, "constant", "reflect", "edge", "wrap"))
    pairs = ops.permute(ops.reshape(pads, [2, -1]))
    value = value if value is None or value.shape == () else ops.reshape(value, [])
    known = ops.known(pairs)
    if known is not None and np.min(known, initial=0) >= 0:
        return ops.pad(x, pairs, value, mode, axes=axes)
    starts, ends = (ops.gather(ops.minimum(pairs, 0), np.array(end), 1) for end in (0, 1))
    crop = partial(ops.slice, starts=-starts, ends=ops.where(ends, ends, _END), axes=axes)
    extend = partial(ops.pad, paddings=ops.maximum(pairs, 0), value=value, mode=mode, axes=axes)
    # A constant may itself be cropped again, but the other modes copy only what is left.
    return crop(extend(x)) if mode == "constant" else extend(crop(x))


def _squeeze(ops: MappingOps, x: Node, axes: Any = None) -> Any:
    if axes is None:
        return ops.squeeze(x, unit_axes(x))
    return ops.squeeze(x, axes if isinstance(axes, Node) or axes else "none")


def _blocks(
    ours: str, pytorchs: str, ops: MappingOps, x: Node, *, blocksize: int, mode: str = "DCR"
) -> Any:
    require_support(mode=(mode, "DCR", "CRD"))
    if mode == "CRD":
        return getattr(ops, pytorchs)(x, blocksize)
    return getattr(ops, ours)(x, blocksize, "NCHW")


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "ArgMax": _arg_max,
    "AveragePool": partial(windows.pool, "avg"),
    "BatchNormalization": arithmetic.batch_norm,
    "Cast": _cast,
    "Clip": _clip,
    "Col2Im": windows.col2im,
    "Constant": _constant,
    "ConstantOfShape": _filled,
    "Conv": windows.conv,
    "ConvTranspose": windows.conv_transpose,
    "DepthToSpace": partial(_blocks, "depth_to_space", "pixel_shuffle"),
    # Selecting broadcasts both ways, as Expand does.
    "Expand": lambda ops, x, shape: ops.where(ops.broadcast_to(True, shape), x, x),
    "Gemm": arithmetic.gemm,
    "GlobalAveragePool": lambda ops, x: ops.global_pool(x, "avg", keep_dims=True),
    "GlobalLpPool": lambda ops, x, p=2: ops.global_pool(x, "pnorm", pnorm=p, keep_dims=True),
    "GlobalMaxPool": lambda ops, x: ops.global_pool(x, "max", keep_dims=True),
    "Identity": lambda ops, x: x,
    "LayerNormalization": arithmetic.layer_norm,
    "LogSoftmax": partial(_old_softmax, "log_softmax"),
    "LpPool": partial(windows.pool, "pnorm"),
    "Max": lambda ops, *arrays: reduce(ops.maximum, arrays),
    "MaxPool": partial(windows.pool, "max"),
    "Min": lambda ops, *arrays: reduce(ops.minimum, arrays),
    "Neg": lambda ops, x: -x,
    "Pad": _pad,
    "Pow": arithmetic.power,
    "ReduceL1": partial(arithmetic.reduction, "norm1"),
    "ReduceL2": partial(arithmetic.reduction, "norm2"),
    "ReduceMax": partial(arithmetic.reduction, "max"),
    "ReduceMean": partial(arithmetic.reduction, "mean"),
    "ReduceMin": partial(arithmetic.reduction, "min"),
    "ReduceSum": partial(arithmetic.reduction, "sum"),
    "Reshape": lambda ops, x, shape, allowzero=0: ops.reshape(x, shape, not allowzero),
    "Shape": _shape,
    "Softmax": partial(_old_softmax, "softmax"),
    "SpaceToDepth": partial(_blocks, "space_to_depth", "pixel_unshuffle"),
    "Squeeze": _squeeze,
}
