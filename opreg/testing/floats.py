"""What the checker needs to know of a float dtype, bfloat16 included."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np

from opreg.dtypes import Array, DType, arithmetic, is_float

# How many units in the last place a right kernel may lose, beside what the op itself amplifies.
FEW = 4
# Magnitudes are drawn from 1 / USUAL to USUAL, unless the full range is asked for.
USUAL = 1e4


class Limits(NamedTuple):
    """The step after 1, the least positive value, the least normal one, and the greatest."""

    eps: float
    least: float
    normal: float
    greatest: float


def limits(dtype: DType) -> Limits:
    """Return a float dtype's."""
    info: Any = ml_dtypes.finfo(dtype)  # type: ignore[no-untyped-call]
    return Limits(*map(float, (info.eps, info.smallest_subnormal, info.smallest_normal, info.max)))


def ulp(values: Any, dtype: DType) -> Any:
    """Return at least the step between a dtype's values there, and at most twice that."""
    info = limits(dtype)
    return np.maximum(info.eps * abs(values), info.least)


def coarsest(dtypes: Iterable[DType]) -> DType:
    """Return the float dtype that has the fewest digits, or float64 if there is none."""
    return max(filter(is_float, dtypes), key=lambda d: limits(d).eps, default=np.dtype(float))


def widened(array: Any) -> Any:
    """Return a copy with floats in float64."""
    return array if array is None else array.astype(float if is_float(array.dtype) else array.dtype)


def peak(array: Array) -> float:
    """Return the greatest finite magnitude, or 1 if that is more."""
    sizes = abs(array.astype(float))
    return float(np.max(sizes, where=np.isfinite(sizes), initial=1))


def underflow(inputs: Iterable[Array | None], dtype: DType, full_range: bool) -> float:
    """Return what is lost when a step underflows, and is then multiplied by every input."""
    info = limits(arithmetic(dtype))
    peaks = [min(peak(x), USUAL) for x in inputs if x is not None and is_float(x.dtype)]
    return (FEW * info.least if full_range else info.normal) * float(np.prod(sorted(peaks)[-3:]))
