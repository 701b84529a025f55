"""Tells from its twin whether an op only moves floats, and so has no excuse to round them."""

from enum import IntEnum
from functools import lru_cache
from typing import Any

import numpy as np

from opreg.dtypes import BY_NAME, is_float
from opreg.spec.dtype_rules import input_dtypes
from opreg.spec.model import OpSpec
from opreg.testing.call import Call
from opreg.testing.data import magnitudes
from opreg.testing.formula import Twin
from opreg.testing.search import search
from opreg.testing.strategies import Wanted, calls_of, main_input

_CALLS = 30


class Movement(IntEnum):
    """What an op does with floats. To SELECT is to pick by value, as a maximum does."""

    COPIES = 0
    SELECTS = 1
    COMPUTES = 2


@lru_cache(maxsize=256)
def movement_of(spec: OpSpec) -> Movement:
    """Return the most that the op does in any of some calls."""
    if spec.kernel and spec.kernel.by_width:
        return Movement.COPIES
    dtype = next(filter(is_float, input_dtypes(spec, main_input(spec))), None)
    seen: set[Movement] = set()

    def computes(call: Call) -> bool:
        seen.update(_movements(Twin(call)))
        return Movement.COMPUTES in seen

    if spec.twin and dtype:
        search(calls_of(spec, Wanted(dtype, max_size=2000)), computes, _CALLS, 0, shrink=False)
    return max(seen, default=Movement.COMPUTES)


def _movements(twin: Twin) -> set[Movement]:
    """Try floats that are all unlike, the same ones nudged, and others."""
    rng = np.random.default_rng(0)
    first, other = (
        {at: magnitudes(twin.inputs[at].shape, BY_NAME["float64"], rng) for at in twin.floats}
        for _ in range(2)
    )
    nudged = {at: np.asarray(x * (1 + 1e-9)) for at, x in first.items()}
    try:
        (sources, values), (_, nudged_values), (other_sources, _) = (
            _trace(twin, floats) for floats in (first, nudged, other)
        )
    except Exception:
        return set()
    if values.shape != nudged_values.shape:
        return set()
    if ((sources < 0) & (abs(values - nudged_values) > 0)).any():
        return {Movement.COMPUTES}
    if (sources < 0).all():
        return set()
    return {Movement.COPIES if np.array_equal(sources, other_sources) else Movement.SELECTS}


def _trace(twin: Twin, floats: dict[int, Any]) -> tuple[Any, Any]:
    """Return where among the floats each float of the result is, or -1; and the result's floats."""
    results = twin([floats.get(at, x) for at, x in enumerate(twin.inputs)])
    values = np.concatenate([y.ravel() for y in results if is_float(y.dtype)], dtype=float)
    given = np.concatenate([x.ravel() for x in floats.values()]).tolist()
    places = {value: place for place, value in enumerate(given)}
    return np.array([places.get(value, -1) for value in values.tolist()]), np.nan_to_num(values)
