"""ONNX's ops on quantised tensors. Parameters are named for its attributes."""

from typing import Any

import numpy as np

from opreg.errors import DTypeError
from opreg.graph.node import Node
from opreg.interop.importing import MappingOps
from opreg.interop.onnx import window_mappings as windows
from opreg.interop.onnx.protos import dtype_of


def quantize(
    ops: MappingOps,
    x: Node,
    scale: Node,
    zero: Any = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: int = 0,
    precision: int = 0,
    saturate: int = 1,
) -> Any:
    """Add a QuantizeLinear. The last attribute is only for 8-bit floats."""
    if zero is None:
        zero = np.zeros((), dtype_of(output_dtype) if output_dtype else np.uint8)
    if output_dtype and dtype_of(output_dtype) != zero.dtype:
        raise DTypeError(f"output_dtype must be that of the zero point, {zero.dtype}")
    scale = ops.to(scale, dtype_of(precision)) if precision else scale
    scale = ops.to(scale, "float64") if scale.dtype == "int32" else scale
    return ops.quantize(x, scale, zero, axis, block_size)


def dequantize(
    ops: MappingOps,
    x: Node,
    scale: Node,
    zero: Any = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: int = 0,
) -> Any:
    """Add a DequantizeLinear."""
    scale = ops.to(scale, dtype_of(output_dtype)) if output_dtype else scale
    zero = np.zeros((), x.dtype) if zero is None else zero
    return ops.dequantize(x, scale, zero, axis, block_size)


def _by_rows(ops: MappingOps, values: Node) -> Any:
    """A vector for a left operand has a value for each row."""
    return ops.unsqueeze(values, [1]) if values.rank == 1 and values.shape != (1,) else values


def _centred(ops: MappingOps, x: Node, zero: Node | None) -> Any:
    return ops.to(x, "int32") if zero is None else ops.to(x, "int32") - ops.to(zero, "int32")


def matmul_integer(
    ops: MappingOps, a: Node, b: Node, a_zero: Node | None = None, b_zero: Node | None = None
) -> Any:
    """Add a MatMulInteger."""
    rows = None if a_zero is None else _by_rows(ops, a_zero)
    return ops.matmul_integer(a, b, rows, b_zero)


def _rescaled(ops: MappingOps, sums: Node, scale: Node, y_scale: Node, y_zero: Node) -> Any:
    steps = ops.to(sums, "float64") * ops.to(scale / y_scale, "float64")
    return ops.quantize(steps, np.ones(()), y_zero)


def matmul(ops: MappingOps, *operands: Node) -> Any:
    """Add a QLinearMatMul."""
    a, a_scale, a_zero, b, b_scale, b_zero, *for_y = operands
    sums = matmul_integer(ops, a, b, a_zero, b_zero)
    return _rescaled(ops, sums, _by_rows(ops, a_scale) * b_scale, *for_y)


def _along_first(ops: MappingOps, values: Node, rank: Node) -> Any:
    """Return one value, or a vector, shaped to lie along the first of so many axes."""
    return ops.reshape(values, ops.concat([[-1], ops.broadcast_to(np.int64(1), rank - 1)], 0))


def conv_integer(
    ops: MappingOps,
    x: Node,
    w: Node,
    x_zero: Node | None = None,
    w_zero: Node | None = None,
    **attributes: Any,
) -> Any:
    """Add a ConvInteger. A float64 holds every sum exactly."""
    rank = ops.shape_of(ops.shape_of(w))
    w = _centred(ops, w, None if w_zero is None else _along_first(ops, w_zero, rank))
    floats = (ops.to(each, "float64") for each in (_centred(ops, x, x_zero), w))
    return ops.to(ops.rint(windows.conv(ops, *floats, **attributes)), "int32")


def conv(ops: MappingOps, *operands: Node, **attributes: Any) -> Any:
    """Add a QLinearConv."""
    x, x_scale, x_zero, w, w_scale, w_zero, y_scale, y_zero, *bias = operands
    sums = conv_integer(ops, x, w, x_zero, w_zero, **attributes)
    rank = ops.shape_of(ops.shape_of(w)) - 1
    sums = sums + _along_first(ops, bias[0], rank) if bias else sums
    return _rescaled(ops, sums, x_scale * _along_first(ops, w_scale, rank), y_scale, y_zero)
