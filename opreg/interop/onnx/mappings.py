"""The ONNX ops that are not one of ours. Parameters are named for ONNX's attributes.

Where an attribute became an input in a later version, one parameter takes either.
"""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from opreg.dtypes import arithmetic, is_float
from opreg.errors import FormatError, ShapeError
from opreg.graph.node import Node
from opreg.interop.importing import Ops, require_support, unit_axes
from opreg.interop.onnx import window_mappings as windows
from opreg.interop.onnx.protos import dtype_of

_END = 2**63 - 1
_CONSTANTS = {"value": None, **dict.fromkeys(("value_int", "value_ints"), "int64")}
_CONSTANTS |= dict.fromkeys(("value_float", "value_floats"), "float32")


def _constant(ops: Ops, **given: Any) -> Any:
    if len(given) != 1 or not given.keys() <= _CONSTANTS.keys():
        raise FormatError(f"it must have one attribute, of {', '.join(_CONSTANTS)}")
    ((kind, value),) = given.items()
    return ops.constant(np.asarray(value, _CONSTANTS[kind]))


def _filled(ops: Ops, shape: Node, *, value: Any = None) -> Any:
    if value is not None and np.size(value) != 1:
        raise FormatError("its value must be one number")
    return ops.broadcast_to(np.float32(0) if value is None else np.reshape(value, ()), shape)


def _shape(ops: Ops, x: Node, *, start: int = 0, end: int = _END) -> Any:
    shape = ops.shape_of(x)
    return shape if (start, end) == (0, _END) else ops.slice(shape, [start], [end])


def _cast(ops: Ops, x: Node, *, to: int, saturate: int = 1, round_mode: str = "up") -> Any:
    """The last two attributes are only for 8-bit floats."""
    return ops.to(x, dtype_of(to))


def _power(ops: Ops, x: Node, y: Node) -> Any:
    if is_float(x.dtype) or x.dtype == y.dtype:
        return ops.Pow(x, y)
    wide = "float64" if is_float(y.dtype) else "int64"
    return ops.to(ops.Pow(ops.to(x, wide), ops.to(y, wide)), x.dtype)


def _clip(ops: Ops, x: Node, low: Node | None = None, high: Node | None = None) -> Any:
    x = x if low is None else ops.maximum(x, low)
    return x if high is None else ops.minimum(x, high)


def _reduction(
    op: str, ops: Ops, x: Node, axes: Any = (), *, keepdims: int = 1, noop_with_empty_axes: int = 0
) -> Any:
    count = (axes.shape and axes.shape[0]) if isinstance(axes, Node) else len(axes)
    if count == 0:
        axes = "none" if noop_with_empty_axes else None
    elif not noop_with_empty_axes and count != () and not isinstance(count, int):
        raise FormatError("the number of axes must be known, since none would mean all")
    if is_float(x.dtype) or op in ("sum", "max", "min"):
        return getattr(ops, f"reduce_{op}")(x, axes, bool(keepdims))
    if op == "norm1":
        return ops.reduce_sum(ops.abs(x), axes, bool(keepdims))
    return ops.to(getattr(ops, f"reduce_{op}")(ops.to(x, "float64"), axes, bool(keepdims)), x.dtype)


def _arg_max(
    ops: Ops, x: Node, *, axis: int = 0, keepdims: int = 1, select_last_index: int = 0
) -> Any:
    if not select_last_index:
        return ops.argmax(x, axis, bool(keepdims))
    from_end = ops.argmax(ops.slice(x, [-1], [-_END], [axis], -1), axis, bool(keepdims))
    return ops.gather(ops.shape_of(x), np.array(axis), from_end=True) - 1 - from_end


def _old_softmax(op: str, ops: Ops, x: Node, *, axis: int = 1) -> Any:
    """Before version 13, it works on all the axes from `axis` on as one."""
    if axis == -1 or (x.shape and axis == len(x.shape) - 1):
        return getattr(ops, op)(x)
    return ops.reshape(getattr(ops, op)(ops.flatten(x, axis)), ops.shape_of(x))


def _gemm(
    ops: Ops,
    a: Node,
    b: Node,
    c: Node | None = None,
    *,
    alpha: float = 1,
    beta: float = 1,
    transA: int = 0,
    transB: int = 0,
) -> Any:
    def times(x: Node, factor: float) -> Any:
        return x if factor == 1 else x * (int(factor) if factor % 1 == 0 else factor)

    y = times(ops.matmul(a, b, bool(transA), bool(transB), broadcast_batch=True), alpha)
    if c is None or beta == 0:
        return y
    total = y + times(c, beta)
    if y.shape is not None and total.shape is not None:
        grew = (
            m == 1 and isinstance(n, int) and n != 1
            for m, n in zip(y.shape, total.shape, strict=False)
        )
        if len(total.shape) > len(y.shape) or any(grew):
            raise ShapeError(f"{c!r} must broadcast to the product, {y!r}")
    return total


def _batch_norm(
    ops: Ops,
    x: Node,
    *parameters: Node,
    epsilon: float = 1e-5,
    momentum: float = 0.9,
    training_mode: int = 0,
) -> Any:
    wide = ops.to(x, arithmetic(x.dtype))
    gamma, beta, mean, variance = (ops.to(parameter, wide.dtype) for parameter in parameters)
    running = []
    if training_mode:
        rows = ops.permute(ops.reshape(wide, [0, 0, -1], True), [0, 2, 1])
        own_mean = ops.reduce_mean(rows, [0, 1])
        own = own_mean, ops.reduce_mean((rows - own_mean) ** 2, [0, 1])
        pairs = zip((mean, variance), own, parameters[2:], strict=True)
        running = [ops.to(a * momentum + b * (1 - momentum), like.dtype) for a, b, like in pairs]
        mean, variance = own
    y = ops.batchnorm(wide, mean, variance, epsilon, gamma, beta, axes=1)
    return ops.to(y, x.dtype), *running


def _layer_norm(
    ops: Ops,
    x: Node,
    scale: Node,
    bias: Node | None = None,
    *,
    output_count: int,
    axis: int = -1,
    epsilon: float = 1e-5,
    stash_type: int = 1,
) -> Any:
    if axis >= 0 and x.shape is None:
        raise FormatError("with an axis counted from the front, the rank must be known")
    axes = range(axis, 0 if axis < 0 else len(x.shape or ()))
    if not axes:
        raise ShapeError(f"{x!r} has no axis {axis}")
    # Where the last size is not yet known, a vector of more than one cannot be meant to broadcast.
    vector = scale.shape is not None and len(scale.shape) == 1 and scale.shape != (1,)
    if output_count == 1 and vector and (bias is None or bias.shape == scale.shape):
        return ops.layer_norm(x, scale, bias, axes, False, epsilon)
    wide = ops.to(x, arithmetic(x.dtype))
    mean = ops.reduce_mean(wide, axes, True)
    centred = wide - mean
    inverse = 1 / ops.sqrt(ops.reduce_mean(centred * centred, axes, True) + epsilon)
    y = ops.to(centred * inverse, x.dtype) * scale
    statistics = (
        ops.to(value, dtype_of(stash_type)) for value in (mean, inverse)[: output_count - 1]
    )
    return y if bias is None else y + bias, *statistics


def _pad(
    ops: Ops, x: Node, pads: Node, value: Any = None, axes: Any = None, *, mode: str = "constant"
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


def _squeeze(ops: Ops, x: Node, axes: Any = ()) -> Any:
    names_none = axes.shape == (0,) if isinstance(axes, Node) else not axes
    return ops.squeeze(x, unit_axes(x) if names_none else axes)


def _blocks(
    ours: str, pytorchs: str, ops: Ops, x: Node, *, blocksize: int, mode: str = "DCR"
) -> Any:
    require_support(mode=(mode, "DCR", "CRD"))
    if mode == "CRD":
        return getattr(ops, pytorchs)(x, blocksize)
    return getattr(ops, ours)(x, blocksize, "NCHW")


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "ArgMax": _arg_max,
    "AveragePool": partial(windows.pool, "avg"),
    "BatchNormalization": _batch_norm,
    "Cast": _cast,
    "Clip": _clip,
    "Col2Im": windows.col2im,
    "Constant": _constant,
    "ConstantOfShape": _filled,
    "Conv": windows.conv,
    "ConvTranspose": windows.conv_transpose,
    "DepthToSpace": partial(_blocks, "depth_to_space", "pixel_shuffle"),
    "Equal": lambda ops, x, y: ops.multiply(ops.greater_equal(x, y), ops.greater_equal(y, x)),
    # Selecting broadcasts both ways, as Expand does.
    "Expand": lambda ops, x, shape: ops.where(ops.broadcast_to(True, shape), x, x),
    "Gemm": _gemm,
    "GlobalAveragePool": lambda ops, x: ops.global_pool(x, "avg", keep_dims=True),
    "GlobalLpPool": lambda ops, x, p=2: ops.global_pool(x, "pnorm", pnorm=p, keep_dims=True),
    "GlobalMaxPool": lambda ops, x: ops.global_pool(x, "max", keep_dims=True),
    "Identity": lambda ops, x: x,
    "LayerNormalization": _layer_norm,
    "LogSoftmax": partial(_old_softmax, "log_softmax"),
    "LpPool": partial(windows.pool, "pnorm"),
    "Max": lambda ops, *arrays: reduce(ops.maximum, arrays),
    "MaxPool": partial(windows.pool, "max"),
    "Min": lambda ops, *arrays: reduce(ops.minimum, arrays),
    "Neg": lambda ops, x: -x,
    "Pad": _pad,
    "Pow": _power,
    "ReduceL1": partial(_reduction, "norm1"),
    "ReduceL2": partial(_reduction, "norm2"),
    "ReduceMax": partial(_reduction, "max"),
    "ReduceMean": partial(_reduction, "mean"),
    "ReduceMin": partial(_reduction, "min"),
    "ReduceSum": partial(_reduction, "sum"),
    "Reshape": lambda ops, x, shape, allowzero=0: ops.reshape(x, shape, not allowzero),
    "Shape": _shape,
    "Softmax": partial(_old_softmax, "softmax"),
    "SpaceToDepth": partial(_blocks, "space_to_depth", "pixel_unshuffle"),
    "Squeeze": _squeeze,
}
