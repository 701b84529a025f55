"""What the checker derives from a body: the dtypes that it takes, and what it should give."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, product
from types import SimpleNamespace
from typing import Any

import numpy as np

from opreg.backends.key import with_absent
from opreg.backends.python import call_by_name
from opreg.dtypes import BY_NAME, Array, DType, is_among, is_float
from opreg.errors import DTypeError, OpError
from opreg.program.planner import plan_for
from opreg.spec.binding import accept_arguments
from opreg.spec.dtype_rules import input_dtypes
from opreg.spec.inference import infer_dtypes
from opreg.spec.model import OpSpec
from opreg.spec.python_file import function_in
from opreg.spec.resolution import Resolved
from opreg.spec.trace import Step

# Changes a float that a step takes or gives, given the step and that tensor's dtype.
Rounding = Callable[[Array, Step, DType], Array]


@lru_cache(maxsize=1024)
def open_dtypes(spec: OpSpec, main: DType) -> dict[str, DType] | None:
    """Return dtypes that a body takes for the inputs with no type, as many as can be this one."""
    names = [x.name for x in spec.inputs if x.type is None]
    stated = {x.name: input_dtypes(spec, x) for x in spec.inputs if x.type}
    typed = {
        name: main if is_among(main, allowed) else allowed[0] for name, allowed in stated.items()
    }
    for count in range(min(len(names) + bool(typed), 4) if names else 0):
        for others, dtypes in product(
            combinations(names, count), product(("bool", "int64"), repeat=count)
        ):
            chosen = dict.fromkeys(names, main) | {
                n: BY_NAME[d] for n, d in zip(others, dtypes, strict=True)
            }
            if _takes(spec, typed | chosen):
                return chosen
    return None if names else {}


def _takes(spec: OpSpec, dtypes: dict[str, DType]) -> bool:
    operands = [SimpleNamespace(shape=None, dtype=dtypes[x.name]) for x in spec.inputs]
    usual = {"flag": True, "text": ""}
    required = {n: usual.get(a.kind, 1) for n, a in spec.arguments.items() if a.required}
    try:
        infer_dtypes(spec, operands, accept_arguments(spec, required))
    except OpError as error:
        return not isinstance(error, DTypeError)
    return True


def steps_within(resolved: Resolved) -> Iterator[Step]:
    """Yield the steps of a body, and of each body that `by_twins` goes into."""
    for step in resolved.trace.steps:
        yield step
        if step.resolved.spec.body and not step.resolved.spec.twin:
            yield from steps_within(step.resolved)


def is_smooth(resolved: Resolved) -> bool:
    """Return whether finite differences can see the gradient: no step hides or rounds it."""
    for step in (step for step in steps_within(resolved) if not step.is_implicit):
        spec, floats = (
            step.resolved.spec,
            [y.dtype for y in step.resolved.outputs if y and is_float(y.dtype)],
        )
        rounds = spec.traits.computes == "astype" or not (spec.twin or spec.body)
        if spec.tolerance.surrogate_gradient or (rounds and any(d != "float64" for d in floats)):
            return False
    return True


def by_twins(
    resolved: Resolved, inputs: Sequence[Any], rounding: Rounding | None = None
) -> list[Any]:
    """Return a body's outputs from its ops' twins, each on its own, on floats as wide as given."""

    def take(step: Step, operands: list[Any]) -> Sequence[Any]:
        inner, spec = step.resolved, step.resolved.spec
        dtypes = [y.dtype for y in inner.outputs if y]
        given: list[Any] = [
            x if x is None else _converted(x, inner.converted_dtype(at))
            for at, x in enumerate(operands)
        ]
        if rounding and not (spec.kernel and (spec.kernel.is_element or spec.kernel.by_width)):
            # A sum errs by some places of its terms, which may be far more than of its result.
            pairs: Any = zip(given, inner.inputs, strict=True)
            given = [rounding(x, step, t.dtype) if t and is_float(t.dtype) else x for x, t in pairs]
            if spec.traits.computes == "mean" and not is_float(given[0].dtype):
                given[0] = rounding(given[0].astype(float), step, dtypes[0])
        results: Sequence[Any]
        if step.is_implicit:
            results = given
        elif spec.twin:
            results = call_by_name(function_in(spec.twin, spec.name), inner, given)
            # No body reads a saved output, which a twin may leave out.
            results += (0,) * (len(dtypes) - len(results))
        elif spec.body:
            return by_twins(inner, given, rounding)
        else:
            own = with_absent(
                x and np.array(v, x.dtype) for x, v in zip(inner.inputs, operands, strict=True)
            )
            results = plan_for(spec, own, step.arguments).run(own)
        arrays = map(_converted, results, dtypes)
        return [
            rounding(y, step, d) if rounding and is_float(d) else y
            for y, d in zip(arrays, dtypes, strict=True)
        ]

    values = resolved.trace.replay(inputs, take)
    return [values[place] for place in resolved.trace.results]


def _converted(values: Any, dtype: DType) -> Array:
    array = np.asarray(values)
    if not is_float(dtype):
        return array.astype(dtype)
    return array if array.dtype == np.longdouble else array.astype(float)
