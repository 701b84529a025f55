"""Values for an input whose spec says, under `draw`, which it is meant to have."""

from typing import Any

import numpy as np

from opreg.dtypes import Array, is_float
from opreg.spec.binding import input_at
from opreg.spec.resolution import Resolved


def as_meant(resolved: Resolved, index: int, rng: np.random.Generator) -> Array | None:
    """Return such values for the input at this place, or None if the spec does not say."""
    draw, x = resolved.spec.draw.get(input_at(resolved.spec, index).name), resolved.inputs[index]
    if not (draw and draw.below and x):
        return None
    limit: Any = np.array(resolved.scope.evaluate(draw.below), float)
    if is_float(x.dtype):
        values = limit * rng.uniform(0.05, 0.95, x.shape)
    else:
        most = 2 if x.dtype == bool else min(np.iinfo(x.dtype).max, 2**53)
        values = np.minimum(limit, most) * rng.random(x.shape) // 1
    values = np.sort(values, None).reshape(x.shape) if draw.ascending else values
    return np.asarray(values).astype(x.dtype)


def with_a_stray(values: Array, rng: np.random.Generator) -> Array:
    """Return the integers with one that is just past the others, to see that both sides agree."""
    strays = [int(values.max()) + 1, *[-1] * (values.dtype.kind == "i")]
    values.flat[rng.integers(values.size)] = np.array(rng.choice(strays)).astype(values.dtype)
    return values
