"""Forward mode, derived from the gradient rules: a gradient is linear in its seeds."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from opreg.dtypes import is_float
from opreg.errors import SpecError
from opreg.program.backward import backward_of, gradient_dtypes
from opreg.program.gradient import input_gradients, like_output
from opreg.spec.resolution import Resolved, resolve
from opreg.spec.trace import Place, Step
from opreg.spec.tracer import Tracer


def output_tangents(
    tracer: Tracer,
    resolved: Resolved,
    inputs: Sequence[Any],
    outputs: Sequence[Any],
    tangents: Sequence[Any],
) -> list[Any]:
    """Return each output's tangent, given each input's. None stands for 0, and for an integer's.

    An output may be None if no rule reads it.
    """
    spec, types = resolved.spec, [*resolved.named.values()]
    moving = [at for at, tangent in enumerate(tangents) if tangent is not None]
    if not moving or not any(is_float(y.dtype) for y in types):
        return [None] * len(types)
    if spec.body and not spec.gradient:
        return _through_body(tracer, resolved, inputs, tangents)
    is_diagonal = spec.independent == "all" and len(types) == 1
    if not (is_diagonal and all(inputs[at].shape == types[0].shape for at in moving)):
        return _transposed(tracer, resolved, inputs, outputs, tangents)
    # This needs no gradient of what the rule calls.
    dtype, shares = types[0].dtype, []
    for at in moving:
        wanted, seed = [k == at for k in range(len(inputs))], tangents[at]._as(dtype)
        shares.append(input_gradients(tracer, resolved, inputs, outputs, [seed], wanted)[at])
    shares = [share._as(dtype) for share in shares if share is not None]
    return [reduce(tracer.ops.add, shares) if shares else None]


def _transposed(
    tracer: Tracer,
    resolved: Resolved,
    inputs: Sequence[Any],
    outputs: Sequence[Any],
    tangents: Sequence[Any],
) -> list[Any]:
    """Take the gradient of the gradient by its seeds: ones, as a rule may treat 0 apart."""
    types = [*resolved.named.values()]
    seeds = [
        like_output(tracer, t, y, True) if is_float(t.dtype) and not declared.saved else None
        for t, y, declared in zip(types, outputs, resolved.present, strict=True)
    ]
    dtypes = gradient_dtypes([x and x.dtype for x in resolved.inputs], [*map(_is_there, tangents)])
    if not (backward := backward_of(resolved, tracer.vocabulary_of(resolved.spec), dtypes, seeds)):
        return [None] * len(types)
    operands = backward.inputs(inputs, outputs, seeds)
    places = backward.inputs([None] * len(inputs), [None] * len(types), range(len(types)))
    given = [tangent for tangent in tangents if tangent is not None]
    with backward.speaking_of_the_op():
        described = [None if x is None else tracer.type_of(x) for x in operands]
        call = resolve(backward.spec, described, resolved.scope.given)
        wanted = [*map(_is_there, places)]
        found = input_gradients(tracer, call, operands, [None] * len(given), given, wanted)
    return [*map(dict(zip(places, found, strict=True)).get, range(len(types)))]


def _is_there(value: Any) -> bool:
    return value is not None


def _through_body(
    tracer: Tracer, resolved: Resolved, inputs: Sequence[Any], tangents: Sequence[Any]
) -> list[Any]:
    if not resolved.trace.is_pure:
        raise SpecError(
            f"{resolved.spec.name}: its body calls an impure op, which a derived tangent would"
            " call again; give it a gradient rule"
        )
    moved = list(tangents)

    def take(step: Step, operands: list[Any]) -> Sequence[Any]:
        own = [moved[x] if type(x) is Place else None for x in step.operands]
        outputs = step.on(tracer, operands)
        moved.extend(output_tangents(tracer, step.resolved, operands, outputs, own))
        return outputs

    resolved.trace.replay(inputs, take)
    return [moved[at] for at in resolved.trace.results]
