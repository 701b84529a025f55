"""Reads a model's file with each initializer apart, so that each can go once it has been copied.

A message keeps the memory of all its parts until the last is dropped, and protobuf cannot stream.
"""

from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path

from google.protobuf.message import DecodeError
from onnx import GraphProto, ModelProto, TensorProto

from opreg.errors import FormatError

# The wire types, and protobuf's own limit.
_VARINT, _SIZED, _FIXED, _MOST_BYTES = 0, 2, {1: 8, 5: 4}, 2**31
_GRAPH = ModelProto.GRAPH_FIELD_NUMBER << 3 | _SIZED
_INITIALIZER = GraphProto.INITIALIZER_FIELD_NUMBER << 3 | _SIZED


def read_model(path: Path) -> tuple[ModelProto, list[TensorProto]]:
    """Return the model without its initializers, and those without their external data."""
    try:
        with path.open("rb") as file:
            return _Reader(file).model()
    except OSError as error:
        raise FormatError(f"cannot read the file: {error.strerror}") from None
    except ValueError as error:
        raise FormatError(f"cannot read the file: {error}") from None
    except DecodeError:
        raise FormatError("not a whole ONNX model: it is cut short, or is something else") from None


class _Reader:
    def __init__(self, file: BufferedReader) -> None:
        self._file, self._at = file, 0

    def model(self) -> tuple[ModelProto, list[TensorProto]]:
        model, tensors = ModelProto(), []
        while self._file.peek(1):
            tag, head, size = self._field()
            if tag != _GRAPH:
                model.MergeFromString(head + self._take(size))
                continue
            for tag, head, content in self._fields(self._at + size):
                if tag == _INITIALIZER:
                    tensors.append(TensorProto.FromString(content))
                else:
                    model.graph.MergeFromString(head + content)
        return model, tensors

    def _fields(self, end: int) -> Iterator[tuple[int, bytes, bytes]]:
        while self._at < end:
            tag, head, size = self._field()
            if self._at + size > end:
                raise DecodeError
            yield tag, head, self._take(size)

    def _field(self) -> tuple[int, bytes, int]:
        """Return the next field's tag, its bytes so far, and how many more it has."""
        tag, head = self._varint()
        if tag & 7 in _FIXED:
            return tag, head, _FIXED[tag & 7]
        number, more = self._varint()
        return tag, head + more, 0 if tag & 7 == _VARINT else number

    def _varint(self) -> tuple[int, bytes]:
        taken = self._take(1)
        while taken[-1] & 0x80 and len(taken) < 10:
            taken += self._take(1)
        return sum((byte & 0x7F) << 7 * at for at, byte in enumerate(taken)), taken

    def _take(self, size: int) -> bytes:
        self._at += size
        if self._at > _MOST_BYTES or len(taken := self._file.read(size)) < size:
            raise DecodeError
        return taken
