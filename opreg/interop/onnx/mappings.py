"""The ONNX ops that are not one of ours. Parameters are named for ONNX's attributes.

Where an attribute became an input in a later version, one parameter takes either.
"""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from opreg.errors import FormatError
from opreg.graph.node import Node
from opreg.interop.importing import MappingOps, require_support
from opreg.interop.onnx import arithmetic_mappings as arithmetic
from opreg.interop.onnx import index_mappings as indexing
from opreg.interop.onnx import quantised_mappings as quantised
from opreg.interop.onnx import random_mappings as random
from opreg.interop.onnx import recurrent_mappings as recurrent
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


def _old_softmax(op: str, ops: MappingOps, x: Node, *, axis: int = 1) -> Any:
    """Before version 13, it works on all the axes from `axis` on as one."""
    if axis == -1 or (x.shape and axis == len(x.shape) - 1):
        return ops[op](x, -1)
    return ops.reshape(ops[op](ops.flatten(x, axis), -1), ops.shape_of(x))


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
    value = value if value is None else ops.scalar(value)
    known = ops.known(pairs)
    if known is not None and np.min(known, initial=0) >= 0:
        return ops.pad(x, pairs, value, mode, axes=axes)
    starts, ends = (ops.gather(ops.minimum(pairs, 0), np.array(end), 1) for end in (0, 1))
    crop = partial(ops.slice, starts=-starts, ends=ops.where(ends, ends, _END), axes=axes)
    extend = partial(ops.pad, paddings=ops.maximum(pairs, 0), value=value, mode=mode, axes=axes)
    # A constant may itself be cropped again, but the other modes copy only what is left.
    return crop(extend(x)) if mode == "constant" else extend(crop(x))


def _squeeze(ops: MappingOps, x: Node, axes: Any = None) -> Any:
    return ops.squeeze(x, "none" if isinstance(axes, tuple) and not axes else axes)


def _blocks(
    ours: str, pytorchs: str, ops: MappingOps, x: Node, *, blocksize: int, mode: str = "DCR"
) -> Any:
    require_support(mode=(mode, "DCR", "CRD"))
    if mode == "CRD":
        return getattr(ops, pytorchs)(x, blocksize)
    return getattr(ops, ours)(x, blocksize, "NCHW")


def _expand(ops: MappingOps, x: Node, shape: Node) -> Any:
    """Selecting broadcasts both ways, as Expand does."""
    return ops.where(ops.broadcast_to(True, shape), x, x)


def _range(ops: MappingOps, *bounds: Node, stash_type: int = 1) -> Any:
    return ops.range(*map(ops.scalar, bounds))


def _scan(
    op: str, ops: MappingOps, x: Node, axis: Node, *, exclusive: int = 0, reverse: int = 0
) -> Any:
    return ops[op](x, bool(exclusive), bool(reverse), ops.scalar(axis))


def _shift(ops: MappingOps, x: Node, y: Node, *, direction: str) -> Any:
    require_support(direction=(direction, "LEFT", "RIGHT"))
    return (ops.shift_bits if direction == "LEFT" else ops.rshift_bits)(x, y)


def _is_inf(ops: MappingOps, x: Node, *, detect_negative: int = 1, detect_positive: int = 1) -> Any:
    return ops.isinf(x) & ops.where(x < 0, bool(detect_negative), bool(detect_positive))


def _upsample(ops: MappingOps, x: Node, scales: Any, *, mode: str = "nearest") -> Any:
    """Add an Upsample, or a Resize of version 10. The converter gives these other coordinates."""
    resize = partial(ops.resize, mode=mode, coordinates="asymmetric")
    if mode != "nearest" or not isinstance(scales, Node):
        return resize(x, scales=scales, rounding="floor")
    smaller = resize(x, scales=ops.minimum(scales, 1), rounding="ceil")
    return resize(smaller, scales=ops.maximum(scales, 1), rounding="floor")


# The ops whose older forms need no converting.
ANY_VERSION = {"Constant", "Resize", "Upsample"}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "ArgMax": partial(indexing.arg_extreme, "argmax"),
    "ArgMin": partial(indexing.arg_extreme, "argmin"),
    "AveragePool": partial(windows.pool, "avg"),
    "BatchNormalization": arithmetic.batch_norm,
    "BitCast": lambda ops, x, to: ops.bitcast(x, dtype_of(to)),
    "BitShift": _shift,
    "Cast": _cast,
    "CastLike": lambda ops, x, like, saturate=1, round_mode="up": ops.to(x, like.dtype),
    "Clip": _clip,
    "Col2Im": windows.col2im,
    "Compress": indexing.compress,
    "Constant": _constant,
    "ConstantOfShape": _filled,
    "Conv": windows.conv,
    "ConvInteger": quantised.conv_integer,
    "ConvTranspose": windows.conv_transpose,
    "CumProd": partial(_scan, "cumprod"),
    "CumSum": partial(_scan, "cumsum"),
    "DepthToSpace": partial(_blocks, "depth_to_space", "pixel_shuffle"),
    "DequantizeLinear": quantised.dequantize,
    "Dropout": random.dropout,
    "Expand": _expand,
    "EyeLike": indexing.eye_like,
    "GRU": partial(recurrent.layer, "GRU"),
    "Gemm": arithmetic.gemm,
    "GlobalAveragePool": lambda ops, x: ops.global_pool(x, "avg", keep_dims=True),
    "GlobalLpPool": lambda ops, x, p=2: ops.global_pool(x, "pnorm", pnorm=p, keep_dims=True),
    "GlobalMaxPool": lambda ops, x: ops.global_pool(x, "max", keep_dims=True),
    "GridSample": windows.grid_sample,
    "Hardmax": partial(_old_softmax, "ismax"),
    "Identity": lambda ops, x: x,
    "InstanceNormalization": arithmetic.instance_norm,
    "IsInf": _is_inf,
    "LRN": arithmetic.lrn,
    "LSTM": partial(recurrent.layer, "LSTM"),
    "LayerNormalization": arithmetic.layer_norm,
    "LogSoftmax": partial(_old_softmax, "log_softmax"),
    "LpNormalization": arithmetic.lp_normalization,
    "LpPool": partial(windows.pool, "pnorm"),
    "MatMulInteger": quantised.matmul_integer,
    "Max": lambda ops, *arrays: reduce(ops.maximum, arrays),
    "MaxPool": partial(windows.pool, "max"),
    "Mean": arithmetic.mean,
    "Min": lambda ops, *arrays: reduce(ops.minimum, arrays),
    "Mod": lambda ops, x, y, fmod=0: (ops.fmod if fmod else ops.floormod)(x, y),
    "Neg": lambda ops, x: -x,
    "NonMaxSuppression": indexing.suppress,
    "NonZero": lambda ops, x: ops.Where(x).T,
    "OneHot": indexing.one_hot,
    "Pad": _pad,
    "Pow": arithmetic.power,
    "QLinearConv": quantised.conv,
    "QLinearMatMul": quantised.matmul,
    "QuantizeLinear": quantised.quantize,
    "RNN": partial(recurrent.layer, "RNN"),
    "RandomNormal": partial(random.random, "normal"),
    "RandomNormalLike": partial(random.random, "normal"),
    "RandomUniform": partial(random.random, "uniform"),
    "RandomUniformLike": partial(random.random, "uniform"),
    "Range": _range,
    "ReduceL1": partial(arithmetic.reduction, "norm1"),
    "ReduceL2": partial(arithmetic.reduction, "norm2"),
    "ReduceLogSumExp": partial(arithmetic.reduction, "logsumexp"),
    "ReduceMax": partial(arithmetic.reduction, "max"),
    "ReduceMean": partial(arithmetic.reduction, "mean"),
    "ReduceMin": partial(arithmetic.reduction, "min"),
    "ReduceProd": partial(arithmetic.reduction, "prod"),
    "ReduceSum": partial(arithmetic.reduction, "sum"),
    "Reshape": lambda ops, x, shape, allowzero=0: ops.reshape(x, shape, not allowzero),
    "Resize": _upsample,
    "STFT": windows.stft,
    "ScatterElements": indexing.scatter_elements,
    "ScatterND": indexing.scatter_nd,
    "Shape": _shape,
    "Size": lambda ops, x: ops.reduce_prod(ops.shape_of(x)),
    "Softmax": partial(_old_softmax, "softmax"),
    "SpaceToDepth": partial(_blocks, "space_to_depth", "pixel_unshuffle"),
    "Split": indexing.split,
    "Squeeze": _squeeze,
    "Sum": partial(arithmetic.mean, divides=False),
    "TopK": indexing.top_k,
    "Trilu": indexing.trilu,
    "Unique": indexing.unique,
    "Upsample": _upsample,
}
