"""Makes the Python function for an op.

Its source is written from the spec, as `dataclasses` writes an `__init__`, so that a repeated call
binds its arguments and finds its plan without a loop. Only names go into that source, and a name
is a checked identifier that cannot begin with the `_` of the template's own.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from math import inf
from typing import Any

import numpy as np

from opreg.backends.interface import Arrays, Plan
from opreg.backends.key import ABSENT, KEY_NAMES, exact, is_plain, key_source, with_absent
from opreg.dtypes import INT64_MAX, INT64_MIN
from opreg.errors import ArgumentTypeError, about
from opreg.program.changing import NUMBERS, changes_of
from opreg.program.planner import plan_for, plans
from opreg.shapes.symbolic import is_size
from opreg.spec.arguments import Argument, plain
from opreg.spec.binding import bind, by_parameters, parameters, spread_inputs
from opreg.spec.body import function_makers
from opreg.spec.model import OpSpec
from opreg.spec.operands import as_operands
from opreg.spec.signature import docstring, signature
from opreg.spec.tracer import Tracer, Value
from opreg.spec.tracing import running

_TEMPLATE = """
def _function({parameters}*_surplus, out=None, **_unknown):
    try:
        if {not_arrays}:
            [{inputs}] = _operands(({inputs}))
        _inputs = ({operands})
{find}
    except _Exception:
        _plan = None
    if _plan is None or _surplus or _unknown:
        _given = ({parameters}*_surplus,)
        if _tracer := _tracer_of(_spec, _given):
            return _trace(_tracer, _given, _unknown, out)
        _plan, _inputs = _check(_given, _unknown)
    if out is None:
        return _plan.run(_inputs){pick}
    return _plan.run_into(_inputs, {outputs}){pick}
"""
_FIND = "        _plan = _plans[{key}]"
# The values of the changing arguments follow the inputs, and are no part of the key.
_FIND_OPEN = """\
{plain}
        if {usual}:
            _plan = _plans[{open_key}]
            _inputs += ({values})
        else:
            _plan = _plans[{key}]"""

_MISSING: Any = object()


@lru_cache(maxsize=1024)
def make_function(spec: OpSpec, whole: bool = False) -> Callable[..., Any]:
    """Return a function with the op's own signature and docstring.

    A `whole` one always returns a tuple, with the saved outputs too.
    """
    changing: tuple[str, ...] = ()

    def check(values: tuple[Any, ...], unknown: Mapping[str, Any]) -> tuple[Plan, Arrays]:
        """Also write the function anew, if more or fewer of its arguments are now changing."""
        nonlocal changing
        planned = _check_call(spec, values, unknown)
        if (names := changes_of(spec).names) != changing:
            exec(_source(spec, whole, names), namespace)
            function.__code__, changing = namespace["_function"].__code__, names
        return planned

    namespace: dict[str, Any] = KEY_NAMES | {
        **{f"_{kind}": number for kind, number in NUMBERS.items()},
        "_ABSENT": ABSENT,
        "_Exception": Exception,
        "_as_tuple": lambda out: tuple(out) if isinstance(out, tuple | list) else (out,),
        "_check": check,
        "_flatten": partial(_flatten, spec),
        "_ndarray": np.ndarray,
        "_operands": partial(_operands, spec),
        "_trace": partial(_trace_call, spec),
        "_tracer_of": _tracer_of,
        "_plain": plain,
        "_plans": plans,
        "_running": running.get,
        "_spec": spec,
        "_type": type,
    }
    exec(_source(spec, whole), namespace)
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


def _source(spec: OpSpec, whole: bool, changing: Sequence[str] = ()) -> str:
    not_arrays, operands = [], []
    for given in spec.inputs:
        x = given.name
        not_arrays.append(f"_type({x}) is not _ndarray" + f" and {x} is not None" * given.optional)
        operands.append(f"_ABSENT if {x} is None else {x}" if given.optional else x)
    inputs = _listed(given.name for given in spec.inputs)
    if spec.is_variadic:
        not_arrays, operands = ["False"], [f"*_flatten(({inputs}))"]
    elif not (spec.inputs and spec.pure):
        not_arrays.append("_running()")  # where `_operands` has it traced
    find = (_FIND_OPEN if changing else _FIND).format(
        key=key_source(spec),
        open_key=key_source(spec, changing),
        values=_listed(changing),
        plain="\n".join(
            f"        if _type({n}) is not _{spec.arguments[n].kind}: {n} = _plain({n})"
            for n in changing
        ),
        usual=" and ".join(_is_usual(spec.arguments[name]) for name in changing),
    )
    single = not (whole or spec.gives_tuple)
    return _TEMPLATE.format(
        parameters=_listed(parameters(spec)),
        not_arrays=" or ".join(not_arrays),
        inputs=inputs,
        operands=_listed(operands),
        find=find,
        outputs="(out,)" if single else "_as_tuple(out)",
        pick="[0]" if single else f"[:{spec.shown.stop}]" * bool(spec.shown.stop and not whole),
    )


def _listed(items: Iterable[str]) -> str:
    return "".join(f"{item}, " for item in items)


def _is_usual(argument: Argument) -> str:
    """Return Python for whether a value has the type that an open plan takes, and is in range."""
    name, low, high = argument.name, argument.min, argument.max
    if argument.kind == "int":
        low, high = (
            max(INT64_MIN, -inf if low is None else low),
            min(INT64_MAX, inf if high is None else high),
        )
    bounds = [(sign, n) for sign, n in ((">=", low), ("<=", high)) if n is not None]
    checks = (f" and {name} {sign} {repr(n).replace('inf', '1e999')}" for sign, n in bounds)
    return f"_type({name}) is _{argument.kind}{''.join(checks)}"


def _flatten(spec: OpSpec, inputs: tuple[Any, ...]) -> Arrays:
    """Return one array for each input, and for each item of a variadic one."""
    if {*map(type, spread := spread_inputs(spec, inputs))} == {np.ndarray} and not running.get():
        return tuple(spread)
    return with_absent(_operands(spec, spread))


def _operands(spec: OpSpec, inputs: Sequence[Any]) -> tuple[Any, ...]:
    """Return the inputs as arrays, or fail if the call may be one to trace."""
    if running.get():
        raise LookupError
    return as_operands(spec, inputs)


def _tracer_of(spec: OpSpec, values: Sequence[Any]) -> Tracer | None:
    """Return the tracer of any traced value; or in a body that body's, unless it is a constant."""
    items = [x for value in values for x in (value if type(value) in (list, tuple) else [value])]
    for x in items:
        if isinstance(x, Value):
            return x._tracer
    has_data = any(isinstance(x, np.ndarray) for x in items) and not any(map(is_size, items))
    return (
        None if (has_data and spec.pure and spec.inputs) or not running.get() else running.get()[-1]
    )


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


class OnArrays(Tracer):
    """Runs each op as it is applied."""

    def outputs_of(self, spec: OpSpec, /, *values: Any, **named: Any) -> Any:
        """Run an op."""
        return make_function(spec, True)(*values, **named)
