"""Rules of the random ops."""

from typing import Any

import numpy as np

from opreg.dtypes import fit


def just_below(limit: float, dtype: Any) -> float:
    """Return the largest float of a dtype that is below the limit."""
    nearest = fit(limit, dtype)
    with np.errstate(all="ignore"):
        return float(
            nearest if float(nearest) < limit else np.nextafter(nearest, fit(-np.inf, dtype))
        )
