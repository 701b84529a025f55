"""Makes the Python function for an op.

Its source is written from the spec, as `dataclasses` writes an `__init__`, so that a repeated call
binds its arguments and finds its plan without a loop. Only names go into that source, and a name
is a checked identifier that cannot begin with the `_` of the template's own.
"""

import marshal
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any

import numpy as np

from opreg.call_key import ABSENT, MARSHAL_VERSION, is_plain, plan_key, with_absent
from opreg.dtypes import NAMES
from opreg.errors import ArgumentTypeError, OpError, reword
from opreg.operands import as_operands
from opreg.planner import plan_for, plans
from opreg.runtime.plan import Arrays, Plan
from opreg.signature import docstring, signature
from opreg.spec.binding import accept_arguments, check_input_count, spread_inputs
from opreg.spec.model import OpSpec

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
        _plan, _inputs = _check(({inputs},), ({arguments}), _surplus, _unknown)
    if out is None:
        return _plan.run(_inputs){pick}
    return _plan.run_into(_inputs, {outputs}){pick}
"""

_MISSING: Any = object()
# Dtypes cannot be marshalled, so the common spellings are swapped for names.
_DTYPE_NAMES: dict[Any, str] = NAMES | {dtype.type: name for dtype, name in NAMES.items()}


@lru_cache(maxsize=1024)
def make_function(spec: OpSpec) -> Callable[..., Any]:
    """Return a function with the op's own signature and docstring."""
    public = signature(spec)
    parameters = [name for name in public.parameters if name != "out"]
    namespace: dict[str, Any] = {
        "_ABSENT": ABSENT,
        "_Exception": Exception,
        "_as_tuple": lambda out: tuple(out) if isinstance(out, tuple | list) else (out,),
        "_check": partial(_check_call, spec),
        "_dtype_names": _DTYPE_NAMES,
        "_dumps": marshal.dumps,
        "_flatten": partial(_flatten, spec),
        "_plan_key": plan_key,
        "_ndarray": np.ndarray,
        "_operands": partial(as_operands, spec),
        "_plans": plans,
        "_spec": spec,
        "_type": type,
    }
    exec(_source(spec, parameters), namespace)
    function: Any = namespace["_function"]
    # Every parameter has a default, so that a missing one is reported as an OpError.
    defaults = {name: _MISSING if a.required else a.default for name, a in spec.arguments.items()}
    function.__defaults__ = tuple(map(defaults.get, parameters))
    function.__name__ = function.__qualname__ = spec.name
    function.__module__ = "opreg.ops"
    function.__doc__ = docstring(spec)
    function.__signature__ = public
    return function  # type: ignore[no-any-return]


def _source(spec: OpSpec, parameters: list[str]) -> str:
    not_arrays, operands, layouts = [], [], []
    for given in spec.inputs:
        x = given.name
        not_arrays.append(f"_type({x}) is not _ndarray" + f" and {x} is not None" * given.optional)
        operands.append(f"_ABSENT if {x} is None else {x}" if given.optional else x)
        unless_absent = f"None if {x} is None else " * given.optional
        layouts += [f"{unless_absent}{x}.{part}" for part in ("shape", "strides", "dtype")]
    inputs = ", ".join(given.name for given in spec.inputs)
    keyed = "".join(
        f"_dtype_names.get({name}, {name}), " if argument.kind == "dtype" else f"{name}, "
        for name, argument in spec.arguments.items()
    )
    single = len(spec.outputs) == 1
    no_arguments = repr(marshal.dumps((), MARSHAL_VERSION))
    arguments_key = f"_dumps(({keyed}), {MARSHAL_VERSION})" if keyed else no_arguments
    # This is `plan_key`, written out.
    key = f"_spec, {arguments_key}, {', '.join(layouts)}"
    if spec.inputs[-1].variadic:
        not_arrays, operands = ["False"], [f"*_flatten(({inputs},))"]
        key = f"_plan_key(_spec, {arguments_key}, _inputs)"
    return _TEMPLATE.format(
        parameters=", ".join(parameters),
        not_arrays=" or ".join(not_arrays),
        inputs=inputs,
        operands=", ".join(operands),
        key=key,
        arguments="".join(f"{name}, " for name in spec.arguments),
        outputs="(out,)" if single else "_as_tuple(out)",
        pick="[0]" if single else "",
    )


def _flatten(spec: OpSpec, inputs: tuple[Any, ...]) -> Arrays:
    """Return one array for each input, and for each item of a variadic one."""
    flat = spread_inputs(spec, inputs)
    return with_absent(as_operands(spec, check_input_count(spec, flat)))


def _check_call(
    spec: OpSpec,
    inputs: tuple[Any, ...],
    values: tuple[Any, ...],
    surplus: tuple[Any, ...],
    unknown: Mapping[str, Any],
) -> tuple[Plan, Arrays]:
    """Take the long way, for a call that is new, oddly spelled or wrong."""
    named = {n: v for n, v in zip(spec.arguments, values, strict=True) if v is not _MISSING}
    try:
        if surplus:
            raise ArgumentTypeError(f"too many arguments: {len(surplus)} more than it takes")
        operands = _flatten(spec, inputs)
        arguments = accept_arguments(spec, {**named, **unknown})
    except OpError as error:
        reword(error, spec.name)
        raise
    spelled = tuple(
        arguments[name] if argument.kind == "dtype" else named[name]
        for name, argument in spec.arguments.items()
    )
    alias = marshal.dumps(spelled, MARSHAL_VERSION) if is_plain(spelled) else None
    return plan_for(spec, operands, arguments, alias), operands
