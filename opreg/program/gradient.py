"""Applies a spec's gradient rules to one call."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from opreg.dtypes import is_float
from opreg.errors import ShapeError, SpecError, about
from opreg.program.rules import RuleTracer, narrow_dtype
from opreg.shapes.dims import equal, show_shape
from opreg.spec.binding import input_at, name_inputs
from opreg.spec.model import OpSpec
from opreg.spec.resolution import Resolved
from opreg.spec.tensors import Input
from opreg.spec.trace import Place, operands_of
from opreg.spec.tracer import Tracer, Value


def filled(tracer: Tracer, like: Value, with_ones: bool) -> Any:
    """Return ones or zeros in a value's type. Selecting needs no shape, and keeps NaN out."""
    return tracer.ops.where(False, like, with_ones)


def require_gradient(spec: OpSpec, declared: Input) -> None:
    """Refuse an input for which the spec has no rule."""
    if declared.name not in spec.gradient and not (spec.body or declared.shape_only):
        raise SpecError(f"{spec.name} has no gradient for its input {declared.name}")


def input_gradient(
    outer: Tracer,
    resolved: Resolved,
    declared: Input,
    inputs: Sequence[Any],
    outputs: Sequence[Any],
    output_gradients: Sequence[Any],
) -> Any:
    """Return one input's gradient in that input's dtype, a tuple if it is variadic, or None for 0.

    Outputs that the call does not have are left out of `outputs` and `output_gradients`.
    """
    if declared.shape_only:
        return None
    spec = resolved.spec
    require_gradient(spec, declared)
    if declared.name not in spec.gradient:
        wanted = [input_at(spec, at) is declared for at in range(len(inputs))]
        found = _through_body(outer, resolved, inputs, output_gradients, wanted)
        own = [dx for dx, flag in zip(found, wanted, strict=True) if flag]
        if not declared.variadic:
            return own[0]
        pairs = zip(inputs[len(spec.inputs) - 1 :], own, strict=True)
        return tuple(filled(outer, x, False) if dx is None else dx for x, dx in pairs)
    tracer = RuleTracer(outer, resolved, narrow_dtype(resolved))
    names = [output.name for output, t in zip(spec.outputs, resolved.outputs, strict=True) if t]
    absent = dict.fromkeys(output.name for output in spec.outputs)
    results, gradients = (
        absent | dict(zip(names, map(tracer.wrap, tensors), strict=True))
        for tensors in (outputs, output_gradients)
    )
    with about(f"{spec.name}: gradient.{declared.name}"):
        more = results | {"grad": SimpleNamespace(**gradients)}
        result = tracer.evaluate(spec.gradient[declared.name], inputs, more)
        if type(result) is int and result == 0:
            return None
        return _like(tracer, result, name_inputs(spec, resolved.inputs)[declared.name])


def input_gradients(
    outer: Tracer,
    resolved: Resolved,
    inputs: Sequence[Any],
    outputs: Sequence[Any],
    output_gradients: Sequence[Any],
    wanted: Sequence[Any],
) -> tuple[Any, ...]:
    """Return a gradient for each of a call's inputs; None if it is not wanted, or is 0."""
    spec = resolved.spec
    if not any(y and is_float(y.dtype) for y in resolved.outputs):
        return (None,) * len(wanted)
    declared_at = [input_at(spec, at) for at in range(len(wanted))]
    derived = [
        bool(flag and spec.body) and x.name not in spec.gradient and not x.shape_only
        for flag, x in zip(wanted, declared_at, strict=True)
    ]
    wanted = [flag and not by_body for flag, by_body in zip(wanted, derived, strict=True)]
    gradients: list[Any] = []
    for declared, flags in zip(
        resolved.spec.inputs, name_inputs(resolved.spec, wanted).values(), strict=True
    ):
        flags = flags if declared.variadic else (flags,)
        found = None
        if any(flags):
            found = input_gradient(outer, resolved, declared, inputs, outputs, output_gradients)
        results = found if isinstance(found, tuple) else (found,) * len(flags)
        gradients += [result if flag else None for result, flag in zip(results, flags, strict=True)]
    if any(derived):
        found = _through_body(outer, resolved, inputs, output_gradients, derived)
        gradients = [a if flag else b for a, b, flag in zip(found, gradients, derived, strict=True)]
    return tuple(gradients)


def _through_body(
    outer: Tracer,
    resolved: Resolved,
    inputs: Sequence[Any],
    output_gradients: Sequence[Any],
    wanted: Sequence[bool],
) -> list[Any]:
    """Apply the body's ops again, and then their gradients from the last to the first."""
    trace = resolved.trace
    values = trace.replay(inputs, lambda step, operands: step.on(outer, operands))
    floats = {at for at, t in enumerate(trace.types) if t and is_float(t.dtype)}
    active = {at for at, flag in enumerate(wanted) if flag} & floats
    for step in trace.steps:
        if any(type(x) is Place and x in active for x in step.operands):
            active.update(floats.intersection(step.results))
    totals: dict[int, Any] = {}

    def accumulate(places: Sequence[Any], shares: Sequence[Any]) -> None:
        for at, share in zip(places, shares, strict=True):
            if share is not None and at in active:
                totals[at] = outer.ops.add(totals[at], share) if at in totals else share

    accumulate(trace.results, output_gradients)
    with about(resolved.spec.name):
        for step in reversed(trace.steps):
            if not totals.keys().isdisjoint(step.results):
                outputs = [values[at] for at in step.results]
                seeds = [
                    totals.pop(at) if at in totals else filled(outer, values[at], False)
                    for at in step.results
                ]
                flags = [type(x) is Place and x in active for x in step.operands]
                operands = operands_of(step, values)
                shares = input_gradients(outer, step.resolved, operands, outputs, seeds, flags)
                accumulate(step.operands, shares)
    return [totals.get(at) for at in range(len(inputs))]


def _like(tracer: RuleTracer, result: Any, given: Any) -> Any:
    if isinstance(given, tuple) and isinstance(result, tuple) and len(result) == len(given):
        return tuple(_like(tracer, *pair) for pair in zip(result, given, strict=True))
    if not isinstance(result, Value) or isinstance(given, tuple):
        raise SpecError("it must give a tensor for each of the input's, or 0")
    if equal(result.shape, given.shape) is False:
        raise ShapeError(
            f"it has shape {show_shape(result.shape)}, but the input has {show_shape(given.shape)}"
        )
    return tracer.tensor_of(result, given.dtype)
