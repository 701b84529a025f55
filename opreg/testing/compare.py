"""Finds where two results differ, and says so."""

from typing import Any

import numpy as np

from opreg.dtypes import Array
from opreg.errors import CheckError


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


def differs(found: Any, expected: Any) -> Any:
    """Return where they are not equal. Here NaN equals NaN."""
    with np.errstate(invalid="ignore"):  # bfloat16 warns of comparing a NaN
        return (found != expected) & ((found == found) | (expected == expected))


def difference(
    name: str, found: Array, expected: Array, wrong: Any = None, allowed: Any = None
) -> str | None:
    """Describe the first element that is wrong, which by default is any that differs."""
    if np.shape(found) != np.shape(expected):
        return f"{name} has shape {list(found.shape)} instead of {list(expected.shape)}"
    wrong = differs(found, expected) if wrong is None else wrong
    if not wrong.any():
        return None
    place = first_place(wrong)
    margin = f" ± {allowed[place]:.2g}" if allowed is not None and allowed[place] else ""
    return (
        f"{name}{list(place)} is {found[place]!s} instead of {expected[place]!s}{margin}"
        f" ({np.count_nonzero(wrong)} of {found.size} elements differ)"
    )
