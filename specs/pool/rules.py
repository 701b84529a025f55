"""Rules of the pooling ops."""

from typing import Any

import numpy as np


def lowest_finite(dtype: Any) -> float:
    """Return the most negative number that a float dtype holds."""
    return -(2.0**128 - 2.0**120) if dtype.name == "bfloat16" else float(np.finfo(dtype).min)
