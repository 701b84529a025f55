"""Declare an op once; build it, infer its shapes and run it on a C kernel."""

from opreg import errors, interop, layers, ops
from opreg.builder import DynamicCustomOp
from opreg.config import Conv2DConfig
from opreg.eager import vjp
from opreg.errors import OpError
from opreg.executor import Executor, execute
from opreg.graph import Graph
from opreg.inference import infer
from opreg.paths import get_include
from opreg.registry import Registry, default_registry, load, register, register_kernel
from opreg.runtime.native import get_isa, get_num_threads, set_num_threads
from opreg.runtime.prebuild import build_library
from opreg.shapes.tensor_type import TensorType
from opreg.spec import OpSpec
from opreg.workspace import Workspace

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
