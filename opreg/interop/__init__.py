"""Bridges to other frameworks. Each is imported on first use, and needs the extra of its name."""

from importlib import import_module
from types import ModuleType


def __getattr__(name: str) -> ModuleType:
    if name not in ("dask", "jax", "onnx", "tensorflow", "torch"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")
