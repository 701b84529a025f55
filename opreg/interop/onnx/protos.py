"""Turns ONNX's protocol buffers into Python and NumPy values."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import onnx
from onnx import AttributeProto, TensorProto

from opreg.dtypes import CODES, Array, DType, bfloat16
from opreg.errors import FormatError, OpError

_DTYPES: dict[int, DType] = {
    onnx.helper.np_dtype_to_tensor_dtype(dtype): dtype for dtype in (bfloat16(), *CODES)
}


@contextmanager
def blaming_the_model() -> Iterator[None]:
    """Turn the many errors that the onnx package has for a bad model into one."""
    try:
        yield
    except (OpError, MemoryError):
        raise
    except Exception as error:
        raise FormatError(str(error).partition("\n\n==>")[0].strip()[:500]) from error


def check_text(message: Any) -> None:
    """Refuse names that are not UTF-8, which protobuf hands over as bytes."""
    for field in message.DESCRIPTOR.fields:
        is_text = field.type == field.TYPE_STRING
        if (is_text and field.name != "doc_string") or field.type == field.TYPE_MESSAGE:
            value = getattr(message, field.name)
            repeated = isinstance(value, Sequence) and not isinstance(value, str | bytes)
            for item in value if repeated else [value] * message.HasField(field.name):
                if not is_text:
                    check_text(item)
                elif isinstance(item, bytes):
                    raise FormatError(f"not a whole ONNX model: {item!r:.80} is not UTF-8")


def dtype_of(code: int) -> DType:
    """Return the dtype for one of ONNX's codes."""
    if code not in _DTYPES:
        name = TensorProto.DataType.Name(code) if code in TensorProto.DataType.values() else code
        raise FormatError(f"the dtype {name} is not supported")
    return _DTYPES[code]


def type_of(declared: onnx.TypeProto) -> tuple[list[int | str | None] | None, DType]:
    """Return a tensor's dims and its dtype."""
    if (kind := declared.WhichOneof("value")) != "tensor_type":
        raise FormatError(f"{'a ' + kind if kind else 'a value with no type'} is not supported")
    return dims_of(declared), dtype_of(declared.tensor_type.elem_type)


def dims_of(declared: onnx.TypeProto) -> list[int | str | None] | None:
    """Return a tensor's dims, or None for an unknown rank."""
    tensor = declared.tensor_type
    return [*map(_dim, tensor.shape.dim)] if tensor.HasField("shape") else None


def _dim(dim: onnx.TensorShapeProto.Dimension) -> int | str | None:
    if dim.HasField("dim_value"):
        return dim.dim_value if dim.dim_value >= 0 else None
    # Exporters write "?" or "None" for dims that need not be equal.
    name = dim.dim_param
    return name if name.isidentifier() and name[0] != "_" and name != "None" else None


def array_of(tensor: TensorProto, folder: Path | None) -> Array:
    """Return a tensor's values. onnx refuses external data that lies outside the folder."""
    dtype_of(tensor.data_type)
    if min(tensor.dims, default=0) < 0:
        raise FormatError(f"it has a negative size: {list(tensor.dims)}")
    with blaming_the_model():
        if onnx.external_data_helper.uses_external_data(tensor):
            if folder is None:
                raise FormatError("its data is in another file; give the model's path")
            # A copy, so that the model does not come to hold all of the data too.
            tensor = TensorProto.FromString(tensor.SerializeToString())
        return onnx.numpy_helper.to_array(tensor, str(folder or ""))


def value_of(attribute: AttributeProto, folder: Path | None) -> Any:
    """Return an attribute as a plain value, or an array."""
    kind = AttributeProto.AttributeType.Name(attribute.type)
    if kind not in ("INT", "INTS", "FLOAT", "FLOATS", "STRING", "STRINGS", "TENSOR"):
        raise FormatError(f"an attribute of kind {kind} is not supported")
    with blaming_the_model():
        value = onnx.helper.get_attribute_value(attribute)
    if kind == "TENSOR":
        return array_of(value, folder)
    if kind == "STRING":
        return value.decode(errors="replace")
    if kind == "STRINGS":
        return tuple(item.decode(errors="replace") for item in value)
    return tuple(value) if isinstance(value, list) else value
