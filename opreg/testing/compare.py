"""Finds where two results differ, and says so."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opreg.dtypes import Array
from opreg.errors import CheckError

# By item size: the relative error allowed, and the absolute one in last places of the inputs.
_TOLERANCES = {2: (4e-3, 2), 4: (1e-4, 32), 8: (1e-9, 32)}


class Failure(CheckError):
    """One check failed. `check` is its name."""

    def __init__(self, check: str, message: str) -> None:
        super().__init__(message)
        self.check = check

    def __reduce__(self) -> tuple[Any, ...]:
        return Failure, (self.check, str(self))


def first_place(wrong: Any) -> tuple[int, ...]:
    """Return the index of the first true element."""
    return tuple(map(int, np.unravel_index(np.argmax(wrong), np.shape(wrong))))


def difference(
    name: str, found: Array, expected: Array, inputs: Sequence[Any] = (), terms: int = 1
) -> str | None:
    """Describe the first difference. Floats may differ by rounding if `inputs` give a scale.

    `terms` is how many are summed in a result, where that is more than the inputs' sizes show.
    """
    if found.dtype.kind != "f":
        wrong = found != expected
    elif inputs:
        relative, last_places = _TOLERANCES[found.itemsize]
        absolute = (
            last_places * float(np.finfo(found.dtype).eps) * _scale(inputs, found.size, terms)
        )
        wrong = ~np.isclose(found.astype(float), expected.astype(float), relative, absolute, True)
    else:
        wrong = (found != expected) & ~(np.isnan(found) & np.isnan(expected))
    if not wrong.any():
        return None
    place = first_place(wrong)
    return (
        f"{name}{list(place)} is {found[place]} instead of {expected[place]}"
        f" ({np.count_nonzero(wrong)} of {found.size} elements differ)"
    )


def _scale(inputs: Sequence[Any], outputs: int, least_terms: int) -> float:
    """Return the size of the terms that may cancel in a result, grown by how many there are."""
    arrays = [array.astype(float) for array in inputs if array is not None and array.size]
    peaks = [np.abs(array[np.isfinite(array)]).max(initial=0) for array in arrays]
    terms = max([array.size / max(outputs, 1) for array in arrays] + [least_terms, 1])
    scale = max(peaks[0], min(max(peaks), 16)) if peaks else 0
    if 16 < max(peaks, default=0) <= 1000:
        scale = max(peaks) ** 2  # the large floats that are drawn, which may be multiplied
    return float(scale * np.sqrt(terms))
