"""Reads a frozen TensorFlow graph. It needs the `tensorflow` extra, but not TensorFlow."""

from opreg.errors import needing_extra

with needing_extra("tensorflow"):
    from opreg.interop.tensorflow.importer import load

__all__ = ["load"]
