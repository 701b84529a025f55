"""Applies a spec's gradient rules to one call.

`outputs` and `seeds` have an item for each output that the call has. A seed is that output's
gradient, or None if it has none; an output may be None if no rule reads it.
"""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from opreg.dtypes import is_float
from opreg.errors import ShapeError, SpecError, about
from opreg.program.rules import RuleTracer, narrow_dtype
from opreg.shapes.dims import equal, show_shape
from opreg.spec.binding import input_at, name_inputs, spread_inputs
from opreg.spec.fields import names_in
from opreg.spec.model import OpSpec
from opreg.spec.resolution import Resolved
from opreg.spec.trace import Place, Step
from opreg.spec.tracer import Tracer, Value

READS_SAVED = "its gradient reads a saved output, and so cannot be differentiated"


def filled(tracer: Tracer, like: Value, with_ones: bool) -> Any:
    """Return ones or zeros in a value's type. Selecting needs no shape, and keeps NaN out."""
    return tracer.ops.where(False, like, with_ones)


def like_output(tracer: Tracer, described: Any, y: Any, with_ones: bool) -> Any:
    """Return ones or zeros in the type of an output, which may itself be None."""
    if y is None:
        return tracer.ops.broadcast_to(np.array(with_ones, described.dtype), described.shape)
    return filled(tracer, y, with_ones)


def gradient_groups(
    spec: OpSpec, wanted: Sequence[Any], seeded: Sequence[bool]
) -> dict[str | None, list[int]]:
    """Return the places of the wanted inputs by the key of their rule, or None for the body's."""
    if any(seeded[len(seeded[spec.shown]) :]):
        raise SpecError(f"{spec.name}: {READS_SAVED}")
    groups: dict[str | None, list[int]] = {}
    for at, flag in enumerate(wanted):
        if flag and not (declared := input_at(spec, at)).shape_only:
            if declared.name not in spec.gradient_keys and not spec.body:
                raise SpecError(f"{spec.name} has no gradient for its input {declared.name}")
            groups.setdefault(spec.gradient_keys.get(declared.name), []).append(at)
    return groups


def input_gradients(
    outer: Tracer,
    resolved: Resolved,
    inputs: Sequence[Any],
    outputs: Sequence[Any],
    seeds: Sequence[Any],
    wanted: Sequence[Any],
) -> tuple[Any, ...]:
    """Return a gradient for each of a call's inputs, in its dtype; None if unwanted, or if 0."""
    gradients: dict[int, Any] = {}
    found: Sequence[Any]
    pairs = zip(seeds, resolved.named.values(), strict=True)
    seeded = [seed is not None and is_float(y.dtype) for seed, y in pairs]
    groups = gradient_groups(resolved.spec, wanted, seeded) if any(seeded) else {}
    for key, places in groups.items():
        if key is None:
            found = _through_body(outer, resolved, inputs, seeds, places)
        else:
            sized = resolved.sized({**resolved.sizes_in(seeds), **resolved.sizes_in(outputs)})
            with about(f"{resolved.spec.name}: gradient.{key}"):
                found = _by_rule(outer, sized, key, inputs, outputs, seeds)
        gradients |= {at: found[at] for at in places}
    return tuple(map(gradients.get, range(len(wanted))))


def _by_rule(
    outer: Tracer,
    resolved: Resolved,
    key: str,
    inputs: Sequence[Any],
    outputs: Sequence[Any],
    seeds: Sequence[Any],
) -> Sequence[Any]:
    spec, tracer = resolved.spec, RuleTracer(outer, resolved, narrow_dtype(resolved))
    filled_in = list(seeds)
    for at, y in enumerate([*resolved.named.values()][spec.shown]):
        if seeds[at] is None:
            filled_in[at] = like_output(outer, y, outputs[at], False)
    results, gradients = (
        _by_name(resolved, tracer.wrap((*each,))) for each in (outputs, filled_in)
    )
    more = results | {"grad": SimpleNamespace(**gradients)}
    result = tracer.evaluate(spec.gradient[key], inputs, more)
    names, given = names_in(key), name_inputs(spec, resolved.inputs)
    if len(names) == 1 or _is_zero(result):
        result = (result,) * len(names)
    if isinstance(result, tuple) and len(result) < len(names):
        names = [name for name in names if given[name]]
    if not isinstance(result, tuple) or len(result) != len(names):
        raise SpecError(f"it must give {len(names)} gradients, one for each of {', '.join(names)}")
    by_input = dict(zip(names, result, strict=True))
    return spread_inputs(
        spec, [_like(tracer, by_input.get(name, 0), x) for name, x in given.items()]
    )


def _by_name(resolved: Resolved, tensors: Sequence[Any]) -> dict[str, Any]:
    """Return each declared output: None if it is absent, and a tuple if it has a count."""
    named: dict[str, Any] = {y.name: () if y.count else None for y in resolved.spec.outputs}
    for declared, tensor in zip(resolved.present, tensors, strict=True):
        named[declared.name] = (*named[declared.name], tensor) if declared.count else tensor
    return named


def _through_body(
    outer: Tracer,
    resolved: Resolved,
    inputs: Sequence[Any],
    seeds: Sequence[Any],
    wanted: Sequence[int],
) -> list[Any]:
    """Apply the body's ops again, and then their gradients from the last to the first."""
    trace, taken = resolved.trace, []
    if not trace.is_pure:
        raise SpecError(
            f"{resolved.spec.name}: its body calls an impure op, which a derived gradient would"
            " call again; give it a gradient rule"
        )

    def take(step: Step, operands: list[Any]) -> Sequence[Any]:
        taken.append((step, operands))
        return step.on(outer, operands)

    values = trace.replay(inputs, take)
    floats = {at for at, t in enumerate(trace.types) if t and is_float(t.dtype)}
    active = floats.intersection(wanted)
    for step in trace.steps:
        if any(type(x) is Place and x in active for x in step.operands):
            active.update(floats.intersection(step.results))
    totals: dict[int, Any] = {}

    def accumulate(places: Sequence[Any], shares: Sequence[Any]) -> None:
        for at, share in zip(places, shares, strict=True):
            if share is not None and at in active:
                totals[at] = outer.ops.add(totals[at], share) if at in totals else share

    accumulate(trace.results, seeds)
    with about(resolved.spec.name):
        for step, operands in reversed(taken):
            if not totals.keys().isdisjoint(step.results):
                outputs = [values[at] for at in step.results]
                own = [totals.pop(at, None) for at in step.results]
                flags = [type(x) is Place and x in active for x in step.operands]
                shares = input_gradients(outer, step.resolved, operands, outputs, own, flags)
                accumulate(step.operands, shares)
    return [totals.get(at) for at in range(len(inputs))]


def _is_zero(result: Any) -> bool:
    return type(result) is int and result == 0


def _like(tracer: RuleTracer, result: Any, given: Any) -> Any:
    if given is None or _is_zero(result):
        return (None,) * len(given) if isinstance(given, tuple) else None
    if isinstance(given, tuple) and isinstance(result, tuple) and len(result) == len(given):
        return tuple(_like(tracer, *pair) for pair in zip(result, given, strict=True))
    if not isinstance(result, Value) or isinstance(given, tuple):
        raise SpecError("it must give a tensor for each of the input's, or 0")
    if equal(result.shape, given.shape) is False:
        raise ShapeError(
            f"it has shape {show_shape(result.shape)}, but the input has {show_shape(given.shape)}"
        )
    return tracer.tensor_of(result, given.dtype)
