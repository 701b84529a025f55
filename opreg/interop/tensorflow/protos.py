"""Turns TensorFlow's protocol buffers into Python and NumPy values."""

from pathlib import Path
from typing import Any

import numpy as np
from google.protobuf import text_format
from google.protobuf.message import DecodeError
from tensorboard.compat.proto import graph_pb2, types_pb2

from opreg.dtypes import Array, DType, as_dtype, is_float
from opreg.errors import DTypeError, FormatError

MAX_CONSTANT_BYTES = 2**31

# Each dtype's name in TensorFlow, and the field of a TensorProto that lists its values.
_DTYPES = {
    "DT_BOOL": ("bool", "bool_val"),
    "DT_HALF": ("float16", "half_val"),
    "DT_BFLOAT16": ("bfloat16", "half_val"),
    "DT_FLOAT": ("float32", "float_val"),
    "DT_DOUBLE": ("float64", "double_val"),
    **{
        f"DT_{name.upper()}": (name, "int_val")
        for name in ("int8", "int16", "int32", "uint8", "uint16")
    },
    **{f"DT_{name.upper()}": (name, f"{name}_val") for name in ("int64", "uint32", "uint64")},
}


def read_graph_def(path: Path) -> Any:
    """Return the GraphDef in a binary or text file."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise FormatError(f"cannot read the file: {error.strerror}") from None
    try:
        graph = graph_pb2.GraphDef.FromString(content)
    except DecodeError:
        graph = graph_pb2.GraphDef()
    try:
        if not graph.node:
            text_format.Parse(content.decode("utf-8-sig"), graph)
    except (UnicodeDecodeError, text_format.ParseError, RecursionError) as error:
        reason = f" ({str(error)[:200]})" if isinstance(error, text_format.ParseError) else ""
        raise FormatError(
            f"not a whole GraphDef, binary or text{reason}; a SavedModel must be frozen first"
        ) from None
    if not graph.node:
        raise FormatError("it has no nodes")
    return graph


def _dtype_entry(code: int) -> tuple[str, str]:
    name = types_pb2.DataType.Name(code) if code in types_pb2.DataType.values() else str(code)
    if name not in _DTYPES:
        raise DTypeError(f"the dtype {name} is not supported")
    return _DTYPES[name]


def dtype_of(code: int) -> DType:
    """Return the dtype for one of TensorFlow's codes."""
    return as_dtype(_dtype_entry(code)[0])


def shape_of(proto: Any) -> list[int | None] | None:
    """Return a shape with None for each unknown dim, or None if the rank is unknown."""
    return (
        None if proto.unknown_rank else [None if dim.size == -1 else dim.size for dim in proto.dim]
    )


def array_of(tensor: Any) -> Array:
    """Return a TensorProto's values. A list that is too short goes on with its last, or with 0."""
    dtype, shape = dtype_of(tensor.dtype), [dim.size for dim in tensor.tensor_shape.dim]
    size = int(np.prod(shape, dtype=object))
    if min(shape, default=0) < 0 or max(size, *shape, 0) * dtype.itemsize > MAX_CONSTANT_BYTES:
        raise FormatError(
            f"a constant must be a fixed shape of up to 2 GiB, but it is {dtype}{shape}"
        )
    listed = getattr(tensor, _dtype_entry(tensor.dtype)[1])
    if len(listed) > size or len(tensor.tensor_content) not in (0, size * dtype.itemsize):
        raise FormatError(f"its data does not fit its type, {dtype}{shape}")
    try:
        if tensor.tensor_content:
            return np.frombuffer(tensor.tensor_content, dtype.newbyteorder("<")).reshape(shape)
        values = np.array(
            list(listed) or [0], np.uint16 if dtype.itemsize == 2 and is_float(dtype) else dtype
        ).view(dtype)
        return np.pad(values, (0, max(size - values.size, 0)), "edge")[:size].reshape(shape)
    except (OverflowError, ValueError) as error:
        raise FormatError(f"its data does not fit its type, {dtype}{shape}: {error}") from None


def value_of(attribute: Any) -> Any:
    """Return an attribute as a plain value; a type becomes a dtype."""
    match attribute.WhichOneof("value"):
        case "b" | "i" | "f" as field:
            return getattr(attribute, field)
        case "s":
            return attribute.s.decode(errors="replace")
        case "type":
            return dtype_of(attribute.type)
        case "list" if [field.name for field, _ in attribute.list.ListFields()] in ([], ["i"]):
            return tuple(attribute.list.i)
        case "list" if attribute.list.f:
            return tuple(attribute.list.f)
        case "list" if attribute.list.type:
            return tuple(map(dtype_of, attribute.list.type))
        case other:
            raise FormatError(f"an attribute of kind {other} is not supported")
