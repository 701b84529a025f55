"""Applies a spec's gradient rules to one call."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from opreg.dtypes import arithmetic, is_float
from opreg.errors import ShapeError, SpecError, about
from opreg.program.rules import RuleTracer
from opreg.program.tracer import Tracer, Value
from opreg.shapes.dims import equal, show_shape
from opreg.spec.binding import name_inputs
from opreg.spec.model import OpSpec
from opreg.spec.resolution import Resolved
from opreg.spec.tensors import Input


def filled(tracer: Tracer, like: Value, with_ones: bool) -> Any:
    """Return ones or zeros in a value's type. Selecting needs no shape, and keeps NaN out."""
    return tracer.ops.where(False, like, with_ones)


def require_gradient(spec: OpSpec, declared: Input) -> None:
    """Refuse an input for which the spec has no rule."""
    if declared.name not in spec.gradient:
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
    dtypes = (t.dtype for t in (*resolved.outputs, *resolved.inputs) if t)
    tracer = RuleTracer(outer, resolved, next((d for d in dtypes if arithmetic(d) != d), None))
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
    gradients: list[Any] = []
    any_floats = any(y and is_float(y.dtype) for y in resolved.outputs)
    for declared, flags in zip(
        resolved.spec.inputs, name_inputs(resolved.spec, wanted).values(), strict=True
    ):
        flags = flags if declared.variadic else (flags,)
        found = None
        if any(flags) and any_floats:
            found = input_gradient(outer, resolved, declared, inputs, outputs, output_gradients)
        results = found if isinstance(found, tuple) else (found,) * len(flags)
        gradients += [result if flag else None for result, flag in zip(results, flags, strict=True)]
    return tuple(gradients)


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
