"""Infers the types of an op's outputs as a graph is built."""

from functools import lru_cache
from typing import Any, TypeAlias

from opreg.dtypes import DType
from opreg.errors import about
from opreg.graph.node import Node, Operation
from opreg.inference import resolve_call
from opreg.shapes.symbolic import Symbols, UndecidedError, sympy
from opreg.shapes.tensor_type import TensorType
from opreg.spec.dtype_rules import resolve_dtypes
from opreg.spec.model import OpSpec
from opreg.spec.resolution import Resolved
from opreg.spec.scope import Scope

# A shape, or None for an unknown rank; and a dtype.
NodeType: TypeAlias = tuple[tuple[Any, ...] | None, DType]

_MOST_OPERATIONS = 24


def resolve_statically(spec: OpSpec, operation: Operation) -> tuple[Resolved, Symbols] | None:
    """Check the call on what is known so far. Return None if a rank or an argument is not."""
    arguments = operation.arguments | operation.symbolic
    nodes = [node for node in operation.inputs if node is not None]
    if any(node.shape is None for node in nodes) or any(
        isinstance(a, Node) for a in arguments.values()
    ):
        return None
    types = tuple(None if node is None else (node.shape, node.dtype) for node in operation.inputs)
    try:
        return _resolve(spec, types, tuple(arguments.items()), repr(arguments))
    except UndecidedError:
        if operation.symbolic:
            return None  # the rule cannot take a symbol for this argument
        raise


@lru_cache(maxsize=1024)
def _resolve(spec: OpSpec, types: Any, arguments: Any, exact: str) -> tuple[Resolved, Symbols]:
    """Symbolic inference is slow, and graphs repeat themselves. `exact` tells 0.0 from -0.0."""
    symbols = Symbols()
    inputs = [given and TensorType(*given) for given in types]
    entered = {
        name: tuple(map(symbols.enter, value))
        if isinstance(value, tuple) and spec.arguments[name].kind == "ints"
        else value
        for name, value in arguments
    }
    return resolve_call(spec, inputs, entered, symbols), symbols


def output_types(spec: OpSpec, operation: Operation) -> list[NodeType]:
    """Return the type of each output that the call has, or refuse the call."""
    if known := resolve_statically(spec, operation):
        resolved, symbols = known
        tensors = filter(None, resolved.outputs)
        return [(tuple(_brief(symbols.leave(dim)) for dim in t.shape), t.dtype) for t in tensors]
    with about(spec.name):
        given = [None if node is None else node.dtype for node in operation.inputs]
        dtypes = resolve_dtypes(Scope(spec, operation.arguments), given)
    return [(None, dtype) for dtype in dtypes if dtype is not None]


def _brief(dim: Any) -> Any:
    """Return an unknown in place of a dim whose formula would otherwise grow with every op."""
    if isinstance(dim, int) or dim.is_Symbol:
        return dim
    too_long = dim.has(sympy().Piecewise) or dim.count_ops() > _MOST_OPERATIONS
    return TensorType([None if too_long else dim], "bool").shape[0]
