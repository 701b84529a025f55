"""Declare an op once; build it, infer its shapes and run it on a C kernel."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from opreg import errors, interop, ops
from opreg.errors import OpError
from opreg.inference import infer
from opreg.paths import get_include
from opreg.registry import Registry, default_registry, load, register, register_kernel
from opreg.runtime.native import get_isa, get_num_threads, set_num_threads
from opreg.shapes.tensor_type import TensorType
from opreg.spec import OpSpec
from opreg.workspace import Workspace

if TYPE_CHECKING:
    from opreg import layers
    from opreg.builder import DynamicCustomOp
    from opreg.config import Conv2DConfig
    from opreg.eager import vjp
    from opreg.executor import Executor, execute
    from opreg.graph import Graph
    from opreg.runtime.prebuild import build_library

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
    "vjp",
]

# What calling an op does not need is imported on first use, from these modules.
_LATER = {
    "Conv2DConfig": "config",
    "DynamicCustomOp": "builder",
    "Executor": "executor",
    "Graph": "graph",
    "build_library": "runtime.prebuild",
    "execute": "executor",
    "graph": "graph",
    "layers": "layers",
    "vjp": "eager",
}


def __getattr__(name: str) -> Any:
    if name not in _LATER:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = import_module(f"{__name__}.{_LATER[name]}")
    return globals().setdefault(name, module if name == _LATER[name] else getattr(module, name))


def __dir__() -> list[str]:
    return [*globals().keys() | _LATER.keys()]
