"""Infers the types of a call's outputs as it is added to a program."""

from functools import lru_cache
from typing import Any, TypeAlias

from opreg.base.float_mode import in_standard_mode
from opreg.dtypes import DType
from opreg.program.call import Call
from opreg.shapes.sizes import trial
from opreg.shapes.symbolic import Symbols, UndecidedError, UnknownSizeError, sympy
from opreg.shapes.tensor_type import TensorType
from opreg.spec.inference import infer_dtypes, resolve_call
from opreg.spec.model import OpSpec
from opreg.spec.resolution import Resolved
from opreg.spec.tracer import Value

# A shape, or None for an unknown rank; and a dtype.
ValueType: TypeAlias = tuple[tuple[Any, ...] | None, DType]

_MOST_OPERATIONS = 24


def infer_outputs(call: Call) -> list[ValueType]:
    """Return the type of each output that the call has, or refuse it. Resolve it if it can be."""
    arguments = call.arguments | call.symbolic
    waits = any(isinstance(argument, Value) for argument in arguments.values())
    if not waits and all(x.shape is not None for x in call.reads()):
        given = tuple(None if x is None else (x.shape, x.dtype) for x in call.inputs)
        try:
            asked = call.op, given, (*arguments.items(),), repr(arguments)
            call.resolved, types = (_in_trial if trial.get() else _resolve)(*asked)
            if call.resolved.found:  # which are not the sizes that another call finds
                call.resolved, types = _resolve.__wrapped__(*asked)
            return [(tuple(map(_brief, dims)), dtype) for dims, dtype in types]
        except UnknownSizeError:
            pass
        except UndecidedError:
            if not call.symbolic:  # else the rule cannot take a symbol for this argument
                raise
    return [(None, dtype) for dtype in infer_dtypes(call.op, call.inputs, call.arguments)]


@lru_cache(maxsize=256)
def _resolve(spec: OpSpec, types: Any, arguments: Any, exact: str) -> tuple[Resolved, list[Any]]:
    """Inference is slow, and programs repeat themselves. `exact` tells 0.0 from -0.0."""
    symbols = Symbols()
    inputs = [given and TensorType(*given) for given in types]
    entered = {
        name: tuple(map(symbols.enter, value))
        if isinstance(value, tuple) and spec.arguments[name].kind in ("ints", "pair")
        else symbols.enter(value)
        if hasattr(value, "free_symbols")
        else value
        for name, value in arguments
    }
    resolved = in_standard_mode(resolve_call, spec, inputs, entered, symbols)
    return resolved, [([*map(symbols.leave, y.shape)], y.dtype) for y in resolved.outputs if y]


def _in_trial(spec: OpSpec, types: Any, arguments: Any, exact: str) -> tuple[Resolved, list[Any]]:
    memory, key = trial.get().memory, (spec, exact, *(x and (repr(x[0]), x[1]) for x in types))
    return memory.get(key) or memory.setdefault(  # type: ignore[no-any-return]
        key, _resolve.__wrapped__(spec, types, arguments, exact)
    )


def _brief(dim: Any) -> Any:
    """Return an unknown in place of a dim whose formula would otherwise grow with every op."""
    if isinstance(dim, int) or dim.is_Symbol:
        return dim
    too_long = dim.has(sympy().Piecewise) or dim.count_ops() > _MOST_OPERATIONS
    return TensorType([None if too_long else dim], "bool").shape[0]
