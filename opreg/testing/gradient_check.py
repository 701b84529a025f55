"""Checks a spec's gradient rules against finite differences of its kernel."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from opreg.call_key import with_absent
from opreg.dtypes import Array, DType
from opreg.eager import EagerBackend
from opreg.errors import DataError, OpError
from opreg.gradient import input_gradient
from opreg.registry import Registry
from opreg.spec.binding import input_at, input_name
from opreg.testing.call import Call
from opreg.testing.compare import Failure
from opreg.testing.kernel_checks import plan_of

# By item size: the step, and the relative error allowed.
_PRECISION = {8: (1e-6, 1e-4), 4: (2**-8, 2e-2)}
# The most elements of one input to nudge.
_ELEMENTS = 40


def smooth_call(call: Call, dtype: DType, signed: bool, scale: int) -> Call:
    """Return the call with floats of one dtype that keep clear of 0 and of each other.

    There most ops are differentiable. Without signs they are also in the domain of log and sqrt.
    """
    rng = np.random.default_rng(0)
    floats = [x for x in call.inputs if x is not None and x.dtype.kind == "f"]
    total = sum(x.size for x in floats)
    values = rng.permutation(np.linspace(0.35, 2.05, total).round(3) * scale)
    values *= rng.choice([-1, 1] if signed else [1], total)
    parts = iter(np.split(values.astype(dtype), np.cumsum([x.size for x in floats])))
    inputs = (
        next(parts).reshape(x.shape) if any(x is f for f in floats) else x for x in call.inputs
    )
    return replace(call, inputs=tuple(inputs))


def check_gradient(call: Call, dtype: DType, registry: Registry | None) -> set[str]:
    """Raise a Failure if a gradient is wrong, and return the inputs whose gradient was tested."""
    inputs = with_absent(call.inputs)
    plan = plan_of(call)
    try:
        outputs = plan.run(inputs)
    except DataError:
        return set()
    floats = [output for output in outputs if output.dtype.kind == "f"]
    if not floats or any(y.dtype != dtype or not (abs(y) < 1e4).all() for y in floats):
        return set()
    rng = np.random.default_rng(1)
    seeds = [
        np.asarray(rng.uniform(0.5, 1.5, y.shape) * (y.dtype.kind == "f"), y.dtype) for y in outputs
    ]
    backend, tested = EagerBackend(call.spec, registry), set()
    for index, array in enumerate(call.inputs):
        declared = input_at(call.spec, index)
        if array is None or array.dtype.kind != "f" or declared.name not in call.spec.gradient:
            continue
        try:
            gradient = input_gradient(backend, plan.resolved, declared, call.inputs, outputs, seeds)
        except OpError as error:
            raise Failure("gradient", str(error)) from error
        if isinstance(gradient, tuple):
            gradient = gradient[index - len(call.spec.inputs) + 1]
        step, tolerance = _PRECISION[dtype.itemsize]
        noise = 16 * np.finfo(dtype).eps * max(abs(y).max(initial=1) for y in floats) / step
        for flat in sorted(rng.permutation(array.size)[:_ELEMENTS]):
            place = tuple(map(int, np.unravel_index(flat, array.shape)))
            slopes = []
            for change in (step, -step):
                nudged = array.copy()
                nudged[place] += change
                moved = plan.run((*inputs[:index], nudged, *inputs[index + 1 :]))
                slopes.append(_weighted_change(moved, outputs, seeds) / change)
            numeric = sum(slopes) / 2
            allowed = tolerance * abs(numeric) + noise
            if not abs(slopes[0] - slopes[1]) <= 4 * allowed:
                continue  # a kink, where there is no gradient to agree with
            tested.add(declared.name)
            analytic = 0.0 if gradient is None else float(gradient[place])
            if not abs(analytic - numeric) <= 2 * allowed:
                name = f"{input_name(call.spec, index)}{list(place)}"
                raise Failure(
                    "gradient",
                    f"gradient.{declared.name} gives {analytic:.6g} for {name}, but finite"
                    f" differences give {numeric:.6g}",
                )
    return tested


def _weighted_change(
    moved: Sequence[Array], outputs: Sequence[Array], seeds: Sequence[Array]
) -> float:
    triples = zip(moved, outputs, seeds, strict=True)
    with np.errstate(all="ignore"):
        return sum(float(((a.astype(float) - b) * seed).sum()) for a, b, seed in triples)
