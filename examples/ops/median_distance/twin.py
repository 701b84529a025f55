"""The op in NumPy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def median_distance(dx: NDArray[Any], dy: NDArray[Any], N: int) -> NDArray[Any]:
    """Return the middle one of the sorted lengths."""
    return np.sort(np.hypot(dx, dy))[..., (N - 1) // 2]
