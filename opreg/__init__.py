"""Declare an op once; build it, infer its shapes and run it on a C kernel."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from opreg import errors, interop, ops
from opreg.base.moved import MOVED as _MOVED
from opreg.base.paths import get_include
from opreg.base.workspace import Workspace
from opreg.errors import OpError
from opreg.shapes.tensor_type import TensorType
from opreg.spec import OpSpec
from opreg.spec.registry import Registry, default_registry, load, register, register_kernel

if TYPE_CHECKING:
    from opreg import layers, training
    from opreg.backends.cpu.native import get_isa, get_num_threads, set_num_threads
    from opreg.backends.cpu.prebuild import build_library
    from opreg.calls.builder import DynamicCustomOp
    from opreg.calls.config import Conv2DConfig
    from opreg.calls.defining import define
    from opreg.calls.eager import vjp
    from opreg.calls.executor import Executor, execute
    from opreg.graph import Graph
    from opreg.spec.inference import infer

__version__ = "0.1.0"

__all__ = [
    "Conv2DConfig",
    "DynamicCustomOp",
    "Executor",
    "Graph",
    "OpError",
    "OpSpec",
    "Registry",
    "TensorType",
    "Workspace",
    "build_library",
    "default_registry",
    "define",
    "errors",
    "execute",
    "get_include",
    "get_isa",
    "get_num_threads",
    "infer",
    "interop",
    "layers",
    "load",
    "ops",
    "register",
    "register_kernel",
    "set_num_threads",
    "training",
    "vjp",
]

# What declaring an op does not need is imported on first use, from these modules.
_LATER = {
    "Conv2DConfig": "calls.config",
    "DynamicCustomOp": "calls.builder",
    "Executor": "calls.executor",
    "Graph": "graph",
    "build_library": "backends.cpu.prebuild",
    "define": "calls.defining",
    "execute": "calls.executor",
    "get_isa": "backends.cpu.native",
    "get_num_threads": "backends.cpu.native",
    "graph": "graph",
    "infer": "spec.inference",
    "layers": "layers",
    "set_num_threads": "backends.cpu.native",
    "training": "training",
    "vjp": "calls.eager",
}


def __getattr__(name: str) -> Any:
    if f"{__name__}.{name}" in _MOVED:
        return import_module(f"{__name__}.{name}")
    if name not in _LATER:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = import_module(f"{__name__}.{_LATER[name]}")
    return globals().setdefault(name, module if name == _LATER[name] else getattr(module, name))


def __dir__() -> list[str]:
    return [*globals().keys() | _LATER.keys()]
