"""Reads, runs and writes ONNX models. It needs the `onnx` extra, but not ONNX Runtime."""

from opreg.errors import needing_extra

with needing_extra("onnx"):
    from opreg.interop.onnx.backend import Backend
    from opreg.interop.onnx.export.models import save
    from opreg.interop.onnx.importer import load

__all__ = ["Backend", "load", "save"]
