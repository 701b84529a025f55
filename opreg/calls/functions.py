"""Makes the Python function for an op.

Its source is written from the spec, as `dataclasses` writes an `__init__`, so that a repeated call
binds its arguments and finds its plan without a loop. Only names go into that source, and a name
is a checked identifier that cannot begin with the `_` of the template's own.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from opreg.backends.interface import Arrays, Plan
from opreg.backends.key import ABSENT, KEY_NAMES, exact, is_plain, key_source, with_absent
from opreg.errors import ArgumentTypeError, about
from opreg.program.planner import plan_for, plans
from opreg.shapes.symbolic import is_size
from opreg.spec.binding import bind, by_parameters, parameters, spread_inputs
from opreg.spec.body import function_makers
from opreg.spec.model import OpSpec
from opreg.spec.operands import as_operands
from opreg.spec.signature import docstring, signature
from opreg.spec.tracer import Tracer, Value
from opreg.spec.tracing import running

_TEMPLATE = """
def _function({parameters}, *_surplus, out=None, **_unknown):
    try:
        if {not_arrays}:
            {inputs}, = _operands(({inputs},))
        _inputs = ({operands},)
        _plan = _plans[{key}]
    except _Exception:
        _plan = None
    if _plan is None or _surplus or _unknown:
        _given = ({parameters}, *_surplus)
        if _tracer := _tracer_of(_given):
            return _trace(_tracer, _given, _unknown, out)
        _plan, _inputs = _check(_given, _unknown)
    if out is None:
        return _plan.run(_inputs){pick}
    return _plan.run_into(_inputs, {outputs}){pick}
"""

_MISSING: Any = object()


@lru_cache(maxsize=1024)
def make_function(spec: OpSpec) -> Callable[..., Any]:
    """Return a function with the op's own signature and docstring."""
    namespace: dict[str, Any] = KEY_NAMES | {
        "_ABSENT": ABSENT,
        "_Exception": Exception,
        "_as_tuple": lambda out: tuple(out) if isinstance(out, tuple | list) else (out,),
        "_check": partial(_check_call, spec),
        "_flatten": partial(_flatten, spec),
        "_ndarray": np.ndarray,
        "_operands": partial(_operands, spec),
        "_trace": partial(_trace_call, spec),
        "_tracer_of": _tracer_of,
        "_plans": plans,
        "_spec": spec,
        "_type": type,
    }
    exec(_source(spec), namespace)
    function: Any = namespace["_function"]
    # Every parameter has a default, so that a missing one is reported as an OpError.
    defaults = {name: _MISSING if a.required else a.default for name, a in spec.arguments.items()}
    function.__defaults__ = tuple(map(defaults.get, parameters(spec)))
    function.__name__ = function.__qualname__ = spec.name
    function._spec = spec
    function.__module__ = "opreg.ops"
    function.__doc__ = docstring(spec)
    function.__signature__ = signature(spec)
    return function  # type: ignore[no-any-return]


function_makers.append(make_function)


def _source(spec: OpSpec) -> str:
    not_arrays, operands = [], []
    for given in spec.inputs:
        x = given.name
        not_arrays.append(f"_type({x}) is not _ndarray" + f" and {x} is not None" * given.optional)
        operands.append(f"_ABSENT if {x} is None else {x}" if given.optional else x)
    inputs = ", ".join(given.name for given in spec.inputs)
    if spec.inputs[-1].variadic:
        not_arrays, operands = ["False"], [f"*_flatten(({inputs},))"]
    single = len(spec.outputs) == 1
    return _TEMPLATE.format(
        parameters=", ".join(parameters(spec)),
        not_arrays=" or ".join(not_arrays),
        inputs=inputs,
        operands=", ".join(operands),
        key=key_source(spec),
        outputs="(out,)" if single else "_as_tuple(out)",
        pick="[0]" if single else "",
    )


def _flatten(spec: OpSpec, inputs: tuple[Any, ...]) -> Arrays:
    """Return one array for each input, and for each item of a variadic one."""
    return with_absent(_operands(spec, spread_inputs(spec, inputs)))


def _operands(spec: OpSpec, inputs: Sequence[Any]) -> tuple[Any, ...]:
    """Return the inputs as arrays, or fail if the call may be one to trace."""
    if running.get():
        raise LookupError
    return as_operands(spec, inputs)


def _tracer_of(values: Sequence[Any]) -> Tracer | None:
    """Return the tracer of any traced value; or in a body that body's, unless there are arrays."""
    items = [x for value in values for x in (value if type(value) in (list, tuple) else [value])]
    for x in items:
        if isinstance(x, Value):
            return x._tracer
    has_data = any(isinstance(x, np.ndarray) for x in items) and not any(map(is_size, items))
    return None if has_data or not running.get() else running.get()[-1]


def _trace_call(
    spec: OpSpec, tracer: Tracer, values: Sequence[Any], unknown: Mapping[str, Any], out: Any
) -> Any:
    with about(spec.name):
        if out is not None:
            raise ArgumentTypeError("out= is for arrays, but this call is traced")
        by_parameters(spec, values, unknown)
    named = {n: v for n, v in zip(parameters(spec), values, strict=True) if v is not _MISSING}
    return tracer.apply(tracer.meant_by(spec), **named, **unknown)


def _check_call(
    spec: OpSpec, values: tuple[Any, ...], unknown: Mapping[str, Any]
) -> tuple[Plan, Arrays]:
    """Take the long way, for a call that is new, oddly spelled or wrong."""
    with about(spec.name):
        inputs, named = by_parameters(spec, values, unknown)
        inputs, arguments = bind(
            spec, inputs, {n: v for n, v in named.items() if v is not _MISSING}
        )
        operands = with_absent(as_operands(spec, inputs))
    spelled = tuple(
        arguments[name] if argument.kind == "dtype" else named[name]
        for name, argument in spec.arguments.items()
    )
    alias = exact(spelled) if is_plain(spelled) else None
    return plan_for(spec, operands, arguments, alias), operands
