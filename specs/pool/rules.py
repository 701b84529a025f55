"""Rules of the pooling ops."""

from typing import Any

import numpy as np


def lowest_finite(dtype: Any) -> float:
    """Return the most negative number that a float dtype holds."""
    return float(np.finfo(dtype).min)
